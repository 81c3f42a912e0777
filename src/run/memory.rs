//! Refuses work that cannot fit, because a failed allocation would abort the host.
//!
//! Two things can run out. Linux lends memory that it does not have and later kills the process,
//! so a large request is compared with what is free. A cap (Windows' commit limit, `ulimit -v`,
//! or Linux told not to overcommit) fails the allocation itself, and also counts what each thread
//! reserves and never touches.

use std::cell::Cell;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};

use super::{Error, ErrorKind, Result, system};

/// Asking the system costs more than a request this small can risk.
const SMALL: f64 = 8e6;
/// Left over by every check, for the small allocations that follow it.
const SPARE: f64 = 32e6;
/// A thread's stack, and the heap that glibc maps for it at twice its final size.
const THREAD_SPACE: f64 = if cfg!(windows) { 4e6 } else { 140e6 };

thread_local! {
    /// Small requests add up. A thread's first is always checked.
    static UNCHECKED: Cell<f64> = const { Cell::new(SMALL) };
    static HAS_PRODUCT_SPACE: Cell<bool> = const { Cell::new(false) };
}

/// Fails unless an array of `T` with these dimensions fits in the memory that is free now.
pub fn ensure<T>(dimensions: &[usize], purpose: &str) -> Result<()> {
    let bytes = dimensions.iter().fold(size_of::<T>() as f64, |size, &side| size * side as f64);
    UNCHECKED.set(UNCHECKED.get() + bytes);
    if UNCHECKED.get() < SMALL {
        return Ok(());
    }
    let is_capped = system::limits_reservations();
    if is_capped {
        claim_product_space()?;
    }
    // A cap forgives nothing, and an array is often copied or converted once without asking.
    let needed = if is_capped { 2.0 * bytes } else { bytes } + SPARE;
    let fits = match bytes > SMALL {
        true => needed <= system::free_bytes() && can_reserve(needed),
        false => !is_capped || can_reserve(needed),
    };
    if !fits {
        return Err(too_large(purpose, needed));
    }
    UNCHECKED.set(0.0);
    Ok(())
}

/// Has this thread's next request checked, however small: the host may have taken the room since.
pub(crate) fn check_next_request() {
    UNCHECKED.set(SMALL);
}

/// A vector of `count` copies of `value`, if it fits.
pub fn filled<T: Clone>(value: T, count: usize, purpose: &str) -> Result<Vec<T>> {
    ensure::<T>(&[count], purpose)?;
    let values = vec![value; count];
    // Zeros are not written until they are used.
    prefer_large_pages(values.as_ptr(), count);
    Ok(values)
}

/// Asks Linux for large pages behind a big array that is not yet written, as NumPy does.
///
/// Faulting small pages in can take longer than computing what goes in them.
pub fn prefer_large_pages<T>(start: *const T, count: usize) {
    const LARGE_PAGE: usize = 1 << 21;
    let skipped = start.addr().next_multiple_of(LARGE_PAGE) - start.addr();
    let length = (count * size_of::<T>()).saturating_sub(skipped) / LARGE_PAGE * LARGE_PAGE;
    if length >= 2 * LARGE_PAGE {
        #[cfg(target_os = "linux")]
        // SAFETY: this advice changes no contents and no permissions, whatever the range.
        unsafe {
            libc::madvise(
                start.wrapping_byte_add(skipped).cast_mut().cast(),
                length,
                libc::MADV_HUGEPAGE,
            );
        }
    }
}

/// The most new threads, up to `wanted`, that leave two thirds of a cap for the work.
pub(super) fn threads_that_fit(wanted: usize) -> usize {
    let each = THREAD_SPACE + product_space();
    (1..=wanted).rfind(|&count| can_reserve(3.0 * count as f64 * each)).unwrap_or(0)
}

/// Whether a thread can start, and multiply, with no risk from a cap.
pub(crate) fn has_room_for_thread() -> bool {
    !system::limits_reservations() || threads_that_fit(1) == 1
}

/// Makes faer take now, while that can be refused, what it keeps for this thread's products.
pub(super) fn claim_product_space() -> Result<()> {
    if HAS_PRODUCT_SPACE.get() {
        return Ok(());
    }
    let needed = product_space() + SPARE;
    if !can_reserve(needed) {
        return Err(too_large("the working space of a thread", needed));
    }
    // A smaller product would use none.
    let (factor, mut product) = (Mat::<f64>::zeros(32, 32), Mat::<f64>::zeros(32, 32));
    matmul(product.as_mut(), Accum::Replace, factor.as_ref(), factor.as_ref(), 1.0, Par::Seq);
    HAS_PRODUCT_SPACE.set(true);
    Ok(())
}

/// faer has two buffers, each as large as all the third-level caches.
fn product_space() -> f64 {
    2.0 * system::cache_bytes()
}

fn can_reserve(bytes: f64) -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes as usize).is_ok();
    // An unused allocation may be optimised away and assumed to succeed.
    std::hint::black_box(&probe);
    reserved
}

fn too_large(purpose: &str, bytes: f64) -> Error {
    let size = match bytes < 1e9 {
        true => format!("{:.0} MB", bytes / 1e6),
        false => format!("{:.1} GB", bytes / 1e9),
    };
    Error::new(ErrorKind::TooLarge, format!("{purpose} needs {size}, more memory than is free"))
}
