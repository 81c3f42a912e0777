//! A call keeps within what its host allows: threads by the environment, and memory by a limit
//! that counts every reservation, as Windows' does. Both are set for the whole process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{env, thread};

use repsel::Run;

static ONE_TEST_AT_A_TIME: Mutex<()> = Mutex::new(());
static RESERVED: AtomicUsize = AtomicUsize::new(0);
static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);

/// Refuses to let `RESERVED` pass `LIMIT`.
struct Strict;

#[global_allocator]
static ALLOCATOR: Strict = Strict;

// SAFETY: every block comes from the system's allocator, and goes back to it.
unsafe impl GlobalAlloc for Strict {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let within =
            |held: usize| Some(held + layout.size()).filter(|&sum| sum <= LIMIT.load(Relaxed));
        match RESERVED.fetch_update(Relaxed, Relaxed, within) {
            // SAFETY: the caller's layout.
            Ok(_) => unsafe { System.alloc(layout) },
            Err(_) => std::ptr::null_mut(),
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        RESERVED.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the block is the system's, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// How many threads take part in a loop, with these values of OpenMP's two variables.
fn threads_used(asked: usize, variables: [&str; 2]) -> usize {
    for (name, value) in ["OMP_NUM_THREADS", "OMP_THREAD_LIMIT"].into_iter().zip(variables) {
        // SAFETY: no other test is running.
        unsafe { env::set_var(name, value) };
    }
    let threads = Run::new().with_threads(asked).map(0..100, |_| {
        thread::sleep(Duration::from_millis(2));
        Ok(thread::current().id())
    });
    HashSet::<_>::from_iter(threads.unwrap()).len()
}

#[test]
fn openmp_variables_lower_the_default_number_of_threads() {
    let _alone = ONE_TEST_AT_A_TIME.lock();
    for variables in [["1", ""], [" 1,4", ""], ["4", "1"]] {
        assert_eq!(threads_used(0, variables), 1, "{variables:?}");
    }
    assert!(threads_used(3, ["1", "1"]) > 1);
    let cores = thread::available_parallelism().unwrap().get();
    for ignored in ["", "0", "-1", "many", "100000"] {
        let used = threads_used(0, [ignored, ""]);
        assert!((cores.min(2)..=cores).contains(&used), "{ignored:?} gave {used} threads");
    }
}

/// Only on x86-64 does faer reserve a large buffer for each thread. Refused, it ends the process.
#[test]
#[cfg(all(target_arch = "x86_64", any(windows, target_os = "linux")))]
fn threads_are_cut_to_fit_a_limit_on_reservations() {
    use repsel::run::ErrorKind;

    let _alone = ONE_TEST_AT_A_TIME.lock();
    #[cfg(target_os = "linux")]
    {
        // Any cap, however high, tells the library that reservations count.
        let cap = libc::rlimit { rlim_cur: 1 << 46, rlim_max: 1 << 46 };
        // SAFETY: the call only reads `cap`. It fails where a lower cap is already in force.
        unsafe { libc::setrlimit(libc::RLIMIT_AS, &cap) };
    }
    let (rows, cols) = (600, 32);
    let values: Vec<f64> = (0..rows * cols).map(|at| ((at * at) as f64).sin()).collect();
    let x = repsel::Matrix::from_rows(&values, rows, cols).unwrap();
    let picks_within = |bytes: usize| {
        LIMIT.store(bytes, Relaxed);
        let select = || {
            repsel::select::select(x, Some(5), &Default::default(), &Run::new().with_threads(16))
        };
        // A new thread has no buffer yet.
        let found = thread::scope(|scope| scope.spawn(select).join().unwrap());
        LIMIT.store(usize::MAX, Relaxed);
        found.map(|found| found.indices).map_err(|error| error.kind())
    };
    let expected = picks_within(usize::MAX).unwrap();
    assert_eq!(picks_within(10_000_000), Err(ErrorKind::TooLarge));
    for megabytes in [50, 100, 200, 400, 800] {
        let found = picks_within(megabytes * 1_000_000);
        assert!(found == Err(ErrorKind::TooLarge) || found.as_ref() == Ok(&expected));
    }
    assert_eq!(picks_within(4_000_000_000), Ok(expected));
}
