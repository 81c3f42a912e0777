//! What the operating system says about memory. Where it says nothing, there is no limit.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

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
        let (limit_file, usage_label) = match controller {
            "" => ("memory.max", "anon "),
            "memory" => ("memory.limit_in_bytes", "total_rss "),
            _ => return None,
        };
        let free_in = |group: &Path| {
            let folder = mount.join(controller).join(group);
            let limit = number(&folder.join(limit_file), "").filter(|&limit| limit < UNLIMITED)?;
            Some(limit - number(&folder.join("memory.stat"), usage_label).unwrap_or(0.0))
        };
        Path::new(group).ancestors().filter_map(free_in).reduce(f64::min)
    };
    groups.lines().filter_map(free).fold(f64::INFINITY, f64::min)
}

/// Whether `ulimit -v` or `ulimit -d` is in force.
pub(super) fn is_address_space_capped() -> bool {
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

/// The size of all the third-level caches together.
pub(super) fn cache_bytes() -> f64 {
    static BYTES: LazyLock<f64> = LazyLock::new(|| {
        let cores = fs::read_dir("/sys/devices/system/cpu").into_iter().flatten().flatten();
        let caches = cores.filter_map(|core| {
            let folder = core.path().join("cache/index3");
            let sharers = fs::read_to_string(folder.join("shared_cpu_list")).ok()?;
            Some((sharers, number(&folder.join("size"), "")? * 1024.0))
        });
        caches.collect::<HashMap<_, _>>().values().sum()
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

    #[test]
    fn the_tightest_group_of_either_version_sets_the_limit() {
        let mount = std::env::temp_dir().join(format!("repsel-groups-{}", std::process::id()));
        for (file, text) in [
            ("job/step/memory.max", "max\n"),
            ("job/memory.max", "900\n"),
            ("job/memory.stat", "anon_thp 5\nanon 100\n"),
            ("memory/job/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/memory.limit_in_bytes", "500\n"),
            ("memory/memory.stat", "rss 1\ntotal_rss 200\n"),
        ] {
            fs::create_dir_all(mount.join(file).parent().unwrap()).unwrap();
            fs::write(mount.join(file), text).unwrap();
        }
        let free = ["0::/job/step\n", "4:memory:/job\n0::/\n", "1:cpu:/job\n"]
            .map(|groups| free_in_groups(&mount, groups));
        fs::remove_dir_all(mount).unwrap();
        assert_eq!(free, [800.0, 300.0, f64::INFINITY]);
    }
}
