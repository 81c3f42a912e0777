//! The C interface: the only code that sees raw pointers. It holds no numerics.
//!
//! `include/repsel.h` is generated from these files, so the comments on exports address a C
//! caller. Its opening, in `cbindgen.toml`, states the rules on ownership, NULL and threads that
//! every `unsafe` block here relies on. A handle arrives as an `Option` of a reference or a `Box`,
//! which has a pointer's layout; only arrays and strings arrive as raw pointers.

// Types carry their C names, and the header states the caller's duties once for all functions.
#![allow(non_camel_case_types, clippy::missing_safety_doc)]

mod assign;
mod bags;
mod blocks;
mod deduplicate;
mod frame;
mod graph;
mod guard;
mod matrix;
mod options;
mod pointers;
mod prototypes;
mod report;
#[cfg(any(unix, windows))]
mod resident;
mod select;
mod status;
mod summary;
mod video;

use libc::c_char;

/// The library's version, as "major.minor.patch". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
