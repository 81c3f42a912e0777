//! What the operating system says about memory and cores. Where it says nothing, there is no limit.

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, thread};

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// The threads that OpenMP's variables allow, if they are fewer than the cores. joblib, Dask and
/// job schedulers share a machine among their processes in this way.
pub(super) fn thread_limit() -> Option<usize> {
    // A list has a number for each level of nesting, outermost first.
    let limit = |name| env::var(name).ok()?.split(',').next()?.trim().parse().ok();
    let limits = ["OMP_NUM_THREADS", "OMP_THREAD_LIMIT"].into_iter().filter_map(limit);
    limits.filter(|&limit| limit > 0).min().filter(|&limit| limit < cores())
}

/// The memory that can still be used, on this machine and in this process's control groups.
pub(super) fn free_bytes() -> f64 {
    let machine = number(Path::new("/proc/meminfo"), "MemAvailable:").unwrap_or(f64::INFINITY);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    free_in_groups(Path::new("/sys/fs/cgroup"), &groups).min(machine * 1024.0)
}

/// A job scheduler puts its limit on a group above the process's own, so every ancestor counts.
fn free_in_groups(mount: &Path, groups: &str) -> f64 {
    /// The first version writes "no limit" as a number above this.
    const UNLIMITED: f64 = 1e18;
    let free = |line: &str| {
        let (controller, group) = line.split_once(':')?.1.split_once(":/")?;
        // Cached files give way. Shared memory is counted among them, but does not.
        let (limit_file, usage_labels) = match controller {
            "" => ("memory.max", ["anon ", "shmem "]),
            "memory" => ("memory.limit_in_bytes", ["total_rss ", "total_shmem "]),
            _ => return None,
        };
        let free_in = |group: &Path| {
            let folder = mount.join(controller).join(group);
            let limit = number(&folder.join(limit_file), "").filter(|&limit| limit < UNLIMITED)?;
            let usage = |label| number(&folder.join("memory.stat"), label);
            Some(limit - usage_labels.into_iter().filter_map(usage).sum::<f64>())
        };
        Path::new(group).ancestors().filter_map(free_in).reduce(f64::min)
    };
    groups.lines().filter_map(free).fold(f64::INFINITY, f64::min)
}

/// Whether memory that is reserved, but never touched, counts against a limit.
pub(super) fn limits_reservations() -> bool {
    static IS_STRICT: LazyLock<bool> = LazyLock::new(|| never_overcommits(Path::new("/proc")));
    cfg!(windows) || *IS_STRICT || is_address_space_capped()
}

fn never_overcommits(proc: &Path) -> bool {
    number(&proc.join("sys/vm/overcommit_memory"), "") == Some(2.0)
}

/// Whether `ulimit -v` or `ulimit -d` is in force.
fn is_address_space_capped() -> bool {
    #[cfg(target_os = "linux")]
    return [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().any(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call writes only to `limit`, which outlives it.
        let status = unsafe { libc::getrlimit(resource, &mut limit) };
        status == 0 && limit.rlim_cur != libc::RLIM_INFINITY
    });
    #[cfg(not(target_os = "linux"))]
    false
}

/// The size of the third-level cache, as faer reckons it.
#[cfg(windows)]
pub(super) fn cache_bytes() -> f64 {
    let [_, second, third] = gemm_common::cache::CACHE_INFO.map(|cache| cache.cache_bytes);
    third.max(4 * second) as f64
}

/// The size of all the third-level caches together.
#[cfg(not(windows))]
pub(super) fn cache_bytes() -> f64 {
    static BYTES: LazyLock<f64> = LazyLock::new(|| {
        let cores = fs::read_dir("/sys/devices/system/cpu").into_iter().flatten().flatten();
        let caches = cores.filter_map(|core| {
            let folder = core.path().join("cache/index3");
            let sharers = fs::read_to_string(folder.join("shared_cpu_list")).ok()?;
            Some((sharers, number(&folder.join("size"), "")? * 1024.0))
        });
        caches.collect::<std::collections::HashMap<_, _>>().values().sum()
    });
    *BYTES
}

/// The whole number after `label` at the start of a line.
fn number(file: &Path, label: &str) -> Option<f64> {
    let text = fs::read_to_string(file).ok()?;
    let line = text.lines().find_map(|line| line.strip_prefix(label))?;
    line.trim_start().split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `read` finds in a folder that holds these files.
    fn with_files<T>(files: &[(&str, &str)], read: impl Fn(&Path) -> T) -> T {
        let name = format!("repsel-{}-{:?}", std::process::id(), thread::current().id());
        let folder = env::temp_dir().join(name);
        for (file, text) in files {
            fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
            fs::write(folder.join(file), text).unwrap();
        }
        let found = read(&folder);
        fs::remove_dir_all(folder).unwrap();
        found
    }

    #[test]
    fn the_tightest_group_of_either_version_sets_the_limit() {
        let files = [
            ("job/step/memory.max", "max\n"),
            ("job/memory.max", "900\n"),
            ("job/memory.stat", "anon_thp 5\nanon 100\n"),
            ("memory/job/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/memory.limit_in_bytes", "500\n"),
            ("memory/memory.stat", "rss 1\ntotal_rss 200\n"),
        ];
        let groups = ["0::/job/step\n", "4:memory:/job\n0::/\n", "1:cpu:/job\n"];
        let free = with_files(&files, |mount| groups.map(|groups| free_in_groups(mount, groups)));
        assert_eq!(free, [800.0, 300.0, f64::INFINITY]);
    }

    #[test]
    fn shared_memory_is_in_use_and_cached_files_are_free() {
        let files = [
            ("memory.max", "1000\n"),
            ("memory.stat", "anon 100\nfile 850\nshmem_thp 7\nshmem 600\n"),
            ("memory/memory.limit_in_bytes", "1000\n"),
            ("memory/memory.stat", "shmem 1\ntotal_cache 750\ntotal_rss 200\ntotal_shmem 400\n"),
        ];
        let groups = ["0::/\n", "4:memory:/\n"];
        let free = with_files(&files, |mount| groups.map(|groups| free_in_groups(mount, groups)));
        assert_eq!(free, [300.0, 400.0]);
    }

    #[test]
    fn only_strict_accounting_counts_reservations() {
        let is_strict = |mode| with_files(&[("sys/vm/overcommit_memory", mode)], never_overcommits);
        assert_eq!(["0\n", "1\n", "2\n"].map(is_strict), [false, false, true]);
    }
}
