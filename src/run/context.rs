//! The threads, progress and cancellation of one call.
//!
//! The calling thread runs the algorithm and takes its share of each parallel loop, so the
//! callback is always on the thread where R and MATLAB allow it. Work is cut into items that do
//! not depend on the number of threads, so neither do the results.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, Thread, ThreadId};
use std::time::{Duration, Instant};

use super::pool::{Pool, SPIN_TIME};
use super::{Error, ErrorKind, Result, system};

const MAX_THREADS: usize = 256;
const CALLBACK_INTERVAL: Duration = Duration::from_millis(50);

/// Where a long call has got to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// What the call is doing, in a word or two.
    pub stage: &'static str,
    /// The share of this stage that is done, from 0 to 1.
    pub fraction: f64,
}

type Callback<'a> = Box<dyn FnMut(Progress) -> ControlFlow<()> + Send + 'a>;

struct Observer<'a> {
    callback: Callback<'a>,
    latest: Progress,
    last_call: Option<Instant>,
}

/// The threads and the progress callback that a call may use. Threads start on first need.
#[derive(Default)]
pub struct Run<'a> {
    threads: usize,
    pool: OnceLock<Option<Pool>>,
    in_parallel: AtomicBool,
    cancelled: AtomicBool,
    observer: Option<(ThreadId, Mutex<Observer<'a>>)>,
}

impl<'a> Run<'a> {
    /// Uses the default number of threads, and reports to no one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses at most this many threads, the caller's included; 0 means the default: one a core, or
    /// `OMP_NUM_THREADS` if that is fewer.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The most threads that the caller or the environment allows, if either sets a limit.
    pub fn thread_limit(&self) -> Option<usize> {
        (self.threads > 0).then_some(self.threads).or_else(system::thread_limit)
    }

    /// Calls `callback` on this thread, at each stage and about 20 times a second. `Break` cancels.
    pub fn with_progress(
        self,
        callback: impl FnMut(Progress) -> ControlFlow<()> + Send + 'a,
    ) -> Self {
        let latest = Progress { stage: "starting", fraction: 0.0 };
        let observer = Observer { callback: Box::new(callback), latest, last_call: None };
        Self { observer: Some((thread::current().id(), Mutex::new(observer))), ..self }
    }

    /// Records how far the call has got, and fails if it was cancelled.
    pub fn progress(&self, stage: &'static str, fraction: f64) -> Result<()> {
        let fraction = if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) };
        self.observe(Some(Progress { stage, fraction }))
    }

    /// Fails if the call was cancelled. Every loop that can take long calls this.
    pub fn check(&self) -> Result<()> {
        self.observe(None)
    }

    fn observe(&self, update: Option<Progress>) -> Result<()> {
        if let Some((caller, observer)) = &self.observer
            && *caller == thread::current().id()
            && !self.cancelled.load(Ordering::Relaxed)
        {
            let observer = &mut *observer.lock().unwrap_or_else(PoisonError::into_inner);
            let latest = update.unwrap_or(observer.latest);
            let due = latest.stage != observer.latest.stage
                || observer.last_call.is_none_or(|time| time.elapsed() >= CALLBACK_INTERVAL);
            observer.latest = latest;
            if due {
                self.cancelled.store((observer.callback)(latest).is_break(), Ordering::Relaxed);
                observer.last_call = Some(Instant::now());
            }
        }
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new(ErrorKind::Cancelled, "the call was cancelled")),
            false => Ok(()),
        }
    }

    /// Runs `task` on each item, in parallel. A single item, or a nested loop, stays on its thread.
    pub fn for_each<I>(&self, items: I, task: impl Fn(I::Item) -> Result<()> + Sync) -> Result<()>
    where
        I: IntoIterator<IntoIter: Send>,
    {
        self.for_each_with(items, || (), |(), item| task(item))
    }

    /// Like [`Run::for_each`], with scratch space that each thread makes once.
    pub fn for_each_with<I, S>(
        &self,
        items: I,
        scratch: impl Fn() -> S + Sync,
        task: impl Fn(&mut S, I::Item) -> Result<()> + Sync,
    ) -> Result<()>
    where
        I: IntoIterator<IntoIter: Send>,
    {
        let items = items.into_iter().enumerate();
        let count = items.size_hint().1.unwrap_or(usize::MAX);
        let queue = Mutex::new(items);
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let failure = Mutex::new(None::<(usize, Error)>);
        let failed = AtomicBool::new(false);
        self.on_threads(count, &|| {
            let mut space = None;
            while !failed.load(Ordering::Relaxed)
                && let Some((position, item)) = next()
            {
                let space = space.get_or_insert_with(&scratch);
                if let Err(error) = self.check().and_then(|()| task(space, item)) {
                    failed.store(true, Ordering::Relaxed);
                    // The earliest item's error wins, whichever thread met one first.
                    let mut first = failure.lock().unwrap_or_else(PoisonError::into_inner);
                    if first.as_ref().is_none_or(|(other, _)| position < *other) {
                        *first = Some((position, error));
                    }
                }
            }
        });
        match failure.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some((_, error)) => Err(error),
            None => Ok(()),
        }
    }

    /// The result of `task` for each item, in the items' order.
    pub fn map<I, T: Send>(
        &self,
        items: I,
        task: impl Fn(I::Item) -> Result<T> + Sync,
    ) -> Result<Vec<T>>
    where
        I: IntoIterator<IntoIter: ExactSizeIterator + Send>,
    {
        let items = items.into_iter();
        let mut results: Vec<Option<T>> = (0..items.len()).map(|_| None).collect();
        self.for_each(items.zip(&mut results), |(item, slot)| {
            *slot = Some(task(item)?);
            Ok(())
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// Runs `work`, with every loop in it kept to this thread if it `is_short`: starting a thread
    /// would take longer.
    pub fn alone_if<T>(&self, is_short: bool, work: impl FnOnce() -> T) -> T {
        let claimed = is_short && !self.in_parallel.swap(true, Ordering::Acquire);
        let result = work();
        self.in_parallel.fetch_and(!claimed, Ordering::Release);
        result
    }

    /// Runs `work` on this thread and on enough others for `items` items, and waits for them all.
    fn on_threads(&self, items: usize, work: &(dyn Fn() + Sync)) {
        let is_free = items > 1 && !self.in_parallel.load(Ordering::Relaxed);
        let Some(pool) = is_free.then(|| self.pool()).flatten() else { return work() };
        if self.in_parallel.swap(true, Ordering::Acquire) {
            return work();
        }
        let helpers = pool.workers.current_num_threads().min(items - 1);
        let working = AtomicUsize::new(helpers);
        let caller = thread::current();
        pool.workers.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| {
                    let _finished = Finished { working: &working, caller: &caller };
                    work();
                });
            }
            work();
            let idle_since = Instant::now();
            while working.load(Ordering::Acquire) > 0 {
                if idle_since.elapsed() < SPIN_TIME {
                    std::hint::spin_loop();
                } else {
                    // The workers see a cancellation at their next check and return its error.
                    let _ = self.check();
                    thread::park_timeout(CALLBACK_INTERVAL);
                }
            }
        });
        pool.stay_ready();
        self.in_parallel.store(false, Ordering::Release);
    }

    fn pool(&self) -> Option<&Pool> {
        let start = || {
            let threads = self.thread_limit().unwrap_or_else(system::cores);
            (threads > 1).then(|| Pool::start(threads.min(MAX_THREADS) - 1)).flatten()
        };
        self.pool.get_or_init(start).as_ref()
    }
}

/// Tells the caller that a worker is done, even if it panicked.
struct Finished<'a> {
    working: &'a AtomicUsize,
    caller: &'a Thread,
}

impl Drop for Finished<'_> {
    fn drop(&mut self) {
        self.working.fetch_sub(1, Ordering::Release);
        self.caller.unpark();
    }
}

/// Cuts `0..count` into consecutive ranges of `size`; the last may be shorter.
pub fn blocks(
    count: usize,
    size: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + Send {
    let size = size.max(1);
    (0..count).step_by(size).map(move |start| start..count.min(start.saturating_add(size)))
}
