//! Keeps the library's code in memory from its first call on.
//!
//! Rust leaves a destructor with each thread that calls it, and R and Python leave one with each
//! handle. If `dlclose` unmapped the code, they would later jump to nothing.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};

/// Pins whichever shared object holds this code. In a program's own file there is nothing to do.
pub(super) fn stay_loaded() {
    // Not a `Once`: whoever waited for it might hold the loader's lock.
    static IS_PINNED: AtomicBool = AtomicBool::new(false);
    if IS_PINNED.load(Ordering::Relaxed) {
        return;
    }
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    let mut object = MaybeUninit::uninit();
    // SAFETY: `dladdr` fills `object` unless it returns 0, and the name in it lasts while this code
    // is loaded. With these flags `dlopen` loads nothing, and so runs no other code.
    unsafe {
        if libc::dladdr((&raw const IS_PINNED).cast(), object.as_mut_ptr()) != 0
            && libc::dlopen(object.assume_init().dli_fname, flags).is_null()
        {
            libc::dlerror(); // Clears the failure, which is not the host's.
        }
    }
    IS_PINNED.store(true, Ordering::Relaxed);
}
