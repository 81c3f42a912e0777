//! Checks and conversions of the caller's pointers. `name` is always the argument's name.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr;

use libc::c_char;

use super::guard::guard;
use super::status::repsel_status;
use crate::run::{Error, Result};

fn null(name: &str) -> Error {
    Error::input(format!("{name} is NULL"))
}

/// A handle or struct that may not be NULL.
pub(super) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| null(name))
}

/// Stores a result where the caller asked for it. NULL means that it is not wanted.
pub(super) fn store<T>(out: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}

/// Points the caller at an array that lives as long as its handle.
pub(super) fn lend<T>(
    array: &[T],
    values: Option<&mut MaybeUninit<*const T>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> Result<()> {
    store(values, array.as_ptr());
    store(count, array.len());
    Ok(())
}

/// The whole body of an export that makes a handle: guarded, and `*out` is NULL on failure.
pub(super) fn create<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> repsel_status {
    guard(|| {
        let out = required(out, "out")?.write(ptr::null_mut());
        *out = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

/// The whole body of a `_free` export.
pub(super) fn free<T>(handle: Option<Box<T>>) {
    // NULL may come from a host that is unloading a library which it never used.
    if handle.is_some() {
        guard(|| {
            drop(handle);
            Ok(())
        });
    }
}

/// Fails unless `count` values can start at `start`.
fn check_array<T>(start: *const T, count: usize, name: &str) -> Result<()> {
    if start.is_null() {
        Err(null(name))
    } else if !start.is_aligned() {
        Err(Error::input(format!("{name} is not aligned to {} bytes", align_of::<T>())))
    } else if count.saturating_mul(size_of::<T>()) > isize::MAX as usize {
        Err(Error::input(format!("the size of {name} overflows")))
    } else {
        Ok(())
    }
}

/// The caller's array, which may be NULL if it is empty.
///
/// # Safety
/// Unless NULL, `start` points to `count` values that do not change during `'a`.
pub(super) unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(start, count, name)?;
    // SAFETY: the pointer is not NULL, aligned and of a possible size; the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// An array that the caller may leave out, as NULL with a count of 0.
///
/// # Safety
/// As for [`array`].
pub(super) unsafe fn optional_array<'a, T>(
    start: *const T,
    count: usize,
    name: &str,
) -> Result<Option<&'a [T]>> {
    // SAFETY: the caller vouches for it.
    let values = unsafe { array(start, count, name) }?;
    Ok((!start.is_null()).then_some(values))
}

/// The caller's array for results, zeroed. It must hold exactly `needed` values.
///
/// # Safety
/// Unless NULL, `start` points to `count` values that nothing else uses during `'a`.
pub(super) unsafe fn output<'a, T: Copy + Default>(
    start: *mut T,
    count: usize,
    needed: usize,
    name: &str,
) -> Result<&'a mut [T]> {
    if count != needed {
        return Err(Error::input(format!("{name} holds {count} values; it must hold {needed}")));
    }
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(start, count, name)?;
    // SAFETY: as in `array`. A slice may not hold unset values, so they are set first.
    unsafe {
        (0..count).for_each(|index| start.add(index).write(T::default()));
        Ok(std::slice::from_raw_parts_mut(start, count))
    }
}

/// The caller's string.
///
/// # Safety
/// Unless NULL, `start` points to a NUL-terminated string that does not change during `'a`.
pub(super) unsafe fn text<'a>(start: *const c_char, name: &str) -> Result<&'a str> {
    check_array(start, 1, name)?;
    // SAFETY: the pointer is not NULL; the caller vouches for the rest.
    let bytes = unsafe { CStr::from_ptr(start) };
    bytes.to_str().map_err(|_| Error::input(format!("{name} is not UTF-8")))
}
