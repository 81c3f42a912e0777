//! A `repsel_progress` callback that calls a Python function.
//!
//! cffi and ctypes make callbacks in writable, executable memory, which SELinux and hardened Macs
//! refuse. This one is compiled. It is handed Python's functions, so it links to no Python.

use std::ffi::{c_char, c_int, c_void};

type Object = *mut c_void;

/// Mirrors `_Context` in `_progress.py`. The functions belong to Python's stable ABI.
#[repr(C)]
pub struct Context {
    ensure_gil: unsafe extern "C" fn() -> c_int,
    release_gil: unsafe extern "C" fn(c_int),
    call_function: unsafe extern "C" fn(Object, *const c_char, ...) -> Object,
    release_object: unsafe extern "C" fn(Object),
    fetch_error: unsafe extern "C" fn(*mut Object, *mut Object, *mut Object),
    listener: Object,
    /// The type, value and traceback of what the listener raised.
    error: [Object; 3],
}

/// Calls `listener(stage, fraction)`. If that raises, keeps the exception and cancels the call.
///
/// # Safety
/// `context` must be filled in, with a live listener, and `stage` must be a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relay(
    context: &mut Context,
    stage: *const c_char,
    fraction: f64,
) -> c_int {
    // SAFETY: each function gets the arguments that Python documents, with the GIL held.
    unsafe {
        let gil = (context.ensure_gil)();
        let result = (context.call_function)(context.listener, c"sd".as_ptr(), stage, fraction);
        if result.is_null() {
            let [kind, value, traceback] = &mut context.error;
            (context.fetch_error)(kind, value, traceback);
        } else {
            (context.release_object)(result);
        }
        (context.release_gil)(gil);
        result.is_null().into()
    }
}
