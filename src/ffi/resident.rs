//! Keeps the library's code in memory from its first call on.
//!
//! Rust leaves a destructor with each thread that calls it, and R and Python leave one with each
//! handle. If unloading unmapped the code, they would later jump to nothing.

use std::sync::atomic::{AtomicBool, Ordering};

use libc::c_void;

/// Pins whichever library holds this code. In a program's own file there is nothing to do.
pub(super) fn stay_loaded() {
    // Not a `Once`: whoever waited for it might hold the loader's lock.
    static IS_PINNED: AtomicBool = AtomicBool::new(false);
    if !IS_PINNED.load(Ordering::Relaxed) {
        pin_library_at((&raw const IS_PINNED).cast());
        IS_PINNED.store(true, Ordering::Relaxed);
    }
}

#[cfg(unix)]
fn pin_library_at(address: *const c_void) {
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    let mut object = std::mem::MaybeUninit::uninit();
    // SAFETY: `dladdr` fills `object` unless it returns 0, and the name in it lasts while this code
    // is loaded. With these flags `dlopen` loads nothing, and so runs no other code.
    unsafe {
        if libc::dladdr(address, object.as_mut_ptr()) != 0
            && libc::dlopen(object.assume_init().dli_fname, flags).is_null()
        {
            libc::dlerror(); // Clears the failure, which is not the host's.
        }
    }
}

#[cfg(windows)]
fn pin_library_at(address: *const c_void) {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
    }
    // SAFETY: with this flag the address is looked up and not read. Only the handle is written.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, address, &mut std::ptr::null_mut()) };
}
