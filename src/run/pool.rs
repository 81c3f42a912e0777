//! A thread pool that lives for one call.
//!
//! rayon's global pool hangs in a forked child and outlives an unloaded library, so it is never
//! used. This one joins its threads when dropped.

use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

pub(super) struct Pool {
    // Fields drop in order: the pool tells its threads to stop, then they are joined.
    pub(super) workers: ThreadPool,
    _threads: JoinOnDrop,
}

impl Pool {
    /// `None` if the system refuses the threads, which leaves the caller to work alone.
    pub(super) fn start(count: usize) -> Option<Self> {
        let mut threads = JoinOnDrop(Vec::new());
        let workers = ThreadPoolBuilder::new()
            .num_threads(count)
            .spawn_handler(|worker| {
                threads
                    .0
                    .push(thread::Builder::new().name("repsel".into()).spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .ok()?;
        Some(Self { workers, _threads: threads })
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
