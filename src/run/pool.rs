//! A thread pool that lives for one call.
//!
//! rayon's global pool hangs in a forked child and outlives an unloaded library, so it is never
//! used. This one joins its threads when dropped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder, Yield};

use super::{memory, system};

/// The name of every thread that the library starts.
pub(crate) const WORKER_NAME: &str = "repsel";
/// Waking a thread costs about as much as a short item, so one that is idle spins this long first.
pub(super) const SPIN_TIME: Duration = Duration::from_micros(500);

pub(super) struct Pool {
    // Fields drop in order: the pool tells its threads to stop, then they are joined.
    pub(super) workers: ThreadPool,
    _threads: JoinOnDrop,
    /// Whether a worker is spinning. Clearing it stops that.
    spinning: Arc<AtomicBool>,
}

impl Pool {
    /// `None` if the system refuses the threads, which leaves the caller to work alone.
    pub(super) fn start(count: usize) -> Option<Self> {
        let is_capped = system::limits_reservations();
        let count = if is_capped { memory::threads_that_fit(count) } else { count };
        if count == 0 {
            return None;
        }
        let mut threads = JoinOnDrop(Vec::new());
        let workers = ThreadPoolBuilder::new()
            .num_threads(count)
            .spawn_handler(|worker| {
                let builder = thread::Builder::new().name(WORKER_NAME.into());
                threads.0.push(builder.spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .ok()?;
        if is_capped
            && workers.broadcast(|_| memory::claim_product_space().is_ok()).contains(&false)
        {
            return None;
        }
        Some(Self { workers, _threads: threads, spinning: Arc::default() })
    }

    /// Keeps one worker awake through the short gaps between parallel loops.
    pub(super) fn stay_ready(&self) {
        if self.spinning.swap(true, Ordering::Relaxed) {
            return;
        }
        let spinning = Arc::clone(&self.spinning);
        self.workers.spawn(move || {
            let mut idle_since = Instant::now();
            while spinning.load(Ordering::Relaxed) && idle_since.elapsed() < SPIN_TIME {
                match rayon::yield_now() {
                    Some(Yield::Executed) => idle_since = Instant::now(),
                    _ => std::hint::spin_loop(),
                }
            }
            spinning.store(false, Ordering::Relaxed);
        });
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.spinning.store(false, Ordering::Relaxed);
    }
}

struct JoinOnDrop(Vec<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            // A task's panic has already reached the caller through its scope.
            let _ = thread.join();
        }
    }
}
