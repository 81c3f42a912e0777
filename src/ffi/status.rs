//! The status that every call returns, and the message that goes with a failure.

use std::cell::RefCell;
use std::ffi::CString;

use libc::c_char;

use crate::run::{Error, ErrorKind};

/// How a call ended. After any status but `REPSEL_OK` there is no result, and
/// `repsel_error_message` gives the cause.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum repsel_status {
    /// Success. A solve that hit its iteration limit succeeds too: see `repsel_report`.
    REPSEL_OK = 0,
    /// The data or an argument is wrong.
    REPSEL_INVALID_INPUT = 1,
    /// An option is unknown, of the wrong type or out of range.
    REPSEL_INVALID_OPTION = 2,
    /// Stored model bytes are damaged or come from a newer format.
    REPSEL_INVALID_MODEL = 3,
    /// The request is past a stated limit or does not fit in memory.
    REPSEL_TOO_LARGE = 4,
    /// The progress callback asked to stop.
    REPSEL_CANCELLED = 5,
    /// A fault in the library.
    REPSEL_INTERNAL = 6,
}

/// A thread's latest error, and its text as last handed out.
struct Failure {
    error: Error,
    text: CString,
}

thread_local! {
    static LATEST: RefCell<Option<Failure>> = const { RefCell::new(None) };
}

/// Keeps `error` for `repsel_error_message`.
pub(super) fn record(error: Error) -> repsel_status {
    let status = match error.kind() {
        ErrorKind::InvalidInput => repsel_status::REPSEL_INVALID_INPUT,
        ErrorKind::InvalidOption => repsel_status::REPSEL_INVALID_OPTION,
        ErrorKind::InvalidModel => repsel_status::REPSEL_INVALID_MODEL,
        ErrorKind::TooLarge => repsel_status::REPSEL_TOO_LARGE,
        ErrorKind::Cancelled => repsel_status::REPSEL_CANCELLED,
        ErrorKind::Internal => repsel_status::REPSEL_INTERNAL,
    };
    // A thread that is exiting has lost its storage, and gets the status alone.
    let _ = LATEST.try_with(|slot| slot.replace(Some(Failure { error, text: CString::default() })));
    status
}

/// The cause of this thread's latest failure, in UTF-8, or "" if there was none. Rows, columns
/// and other places are counted from `index_base`: 0 in C, 1 for MATLAB and R. The text lasts
/// until this thread next calls the library.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_error_message(index_base: usize) -> *const c_char {
    let render = |slot: &RefCell<Option<Failure>>| {
        let mut latest = slot.borrow_mut();
        let failure = latest.as_mut()?;
        failure.text = CString::new(failure.error.message(index_base).replace('\0', " ")).ok()?;
        Some(failure.text.as_ptr())
    };
    let too_late =
        c"the call failed, and came after this thread's storage was destroyed at its exit";
    LATEST.try_with(render).map_or(too_late.as_ptr(), |text| text.unwrap_or(c"".as_ptr()))
}
