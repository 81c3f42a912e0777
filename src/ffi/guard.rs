//! The panic guard around every export that can fail.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, Once};
use std::thread;

use super::status::{self, repsel_status};
use crate::run::{Error, ErrorKind, Result, WORKER_NAME, memory};

static CALLS_IN_PROCESS: AtomicUsize = AtomicUsize::new(0);
/// Where the latest silenced panic began; its payload holds the text alone.
static PANIC_PLACE: Mutex<String> = Mutex::new(String::new());

thread_local! {
    static IN_CALL: Cell<bool> = const { Cell::new(false) };
}

/// Runs the body of an export, and turns an error or a panic into a status and a message.
pub(super) fn guard(body: impl FnOnce() -> Result<()>) -> repsel_status {
    #[cfg(any(unix, windows))]
    super::resident::stay_loaded();
    silence_guarded_panics();
    memory::check_next_request();
    let was_in_call = IN_CALL.replace(true);
    CALLS_IN_PROCESS.fetch_add(1, Ordering::Relaxed);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    CALLS_IN_PROCESS.fetch_sub(1, Ordering::Relaxed);
    IN_CALL.set(was_in_call);
    match outcome.unwrap_or_else(|payload| Err(internal_error(&*payload))) {
        Ok(()) => repsel_status::REPSEL_OK,
        Err(error) => status::record(error),
    }
}

/// Rust prints a panic before it can be caught. A Rust host shares the hook that does so, so
/// panics outside a guarded call still go to the hook that was there.
fn silence_guarded_panics() {
    static INSTALL: Once = Once::new();
    if thread::panicking() {
        return; // The hook cannot be changed now.
    }
    INSTALL.call_once(|| {
        let host_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !is_guarded() {
                host_hook(info);
            } else if let (Some(location), Ok(mut place)) = (info.location(), PANIC_PLACE.lock()) {
                *place = location.to_string();
            }
        }));
    });
}

fn is_guarded() -> bool {
    let is_worker = || thread::current().name() == Some(WORKER_NAME);
    IN_CALL.get() || (CALLS_IN_PROCESS.load(Ordering::Relaxed) > 0 && is_worker())
}

fn internal_error(payload: &(dyn Any + Send)) -> Error {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let cause = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    let place = PANIC_PLACE.lock().map(|place| place.clone()).unwrap_or_default();
    Error::new(ErrorKind::Internal, format!("a fault in repsel at {place}: {cause}"))
}
