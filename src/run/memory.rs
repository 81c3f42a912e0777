//! Refuses work that cannot fit, because a failed allocation would abort the host.

use super::{Error, ErrorKind, Result};

/// Asking the system costs more than a request this small can risk.
const ALWAYS_FITS: f64 = 8e6;

/// Fails unless an array of `T` with these dimensions fits in the memory that is free now.
pub fn ensure<T>(dimensions: &[usize], purpose: &str) -> Result<()> {
    let bytes = dimensions.iter().fold(size_of::<T>() as f64, |size, &side| size * side as f64);
    if bytes <= ALWAYS_FITS || (bytes <= free_bytes() && can_reserve(bytes as usize)) {
        return Ok(());
    }
    let size = match bytes < 1e9 {
        true => format!("{:.0} MB", bytes / 1e6),
        false => format!("{:.1} GB", bytes / 1e9),
    };
    Err(Error::new(
        ErrorKind::TooLarge,
        format!("{purpose} needs {size}, more memory than is free"),
    ))
}

/// A vector of `count` copies of `value`, if it fits.
pub fn filled<T: Clone>(value: T, count: usize, purpose: &str) -> Result<Vec<T>> {
    ensure::<T>(&[count], purpose)?;
    Ok(vec![value; count])
}

/// Asks Linux for large pages behind a big array that is not yet written, as NumPy does.
///
/// Faulting small pages in can take longer than computing what goes in them.
pub fn prefer_large_pages<T>(start: *const T, count: usize) {
    const LARGE_PAGE: usize = 1 << 21;
    let skipped = start.addr().next_multiple_of(LARGE_PAGE) - start.addr();
    let length = (count * size_of::<T>()).saturating_sub(skipped) / LARGE_PAGE * LARGE_PAGE;
    if length >= 2 * LARGE_PAGE {
        #[cfg(target_os = "linux")]
        // SAFETY: this advice changes no contents and no permissions, whatever the range.
        unsafe {
            libc::madvise(
                start.wrapping_byte_add(skipped).cast_mut().cast(),
                length,
                libc::MADV_HUGEPAGE,
            );
        }
    }
}

/// Catches a cap on address space.
fn can_reserve(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes).is_ok();
    // An unused allocation may be optimised away and assumed to succeed.
    std::hint::black_box(&probe);
    reserved
}

/// Linux lends memory that it does not have and later kills the process, so ask what is there.
fn free_bytes() -> f64 {
    let number = |path: &str, label: &str| -> Option<f64> {
        let text = std::fs::read_to_string(path).ok()?;
        let line = text.lines().find_map(|line| line.strip_prefix(label))?;
        line.split_whitespace().next()?.parse().ok()
    };
    let machine = number("/proc/meminfo", "MemAvailable:").map(|kilobytes| kilobytes * 1024.0);
    let container = number("/sys/fs/cgroup/memory.max", "")
        .map(|cap| cap - number("/sys/fs/cgroup/memory.stat", "anon ").unwrap_or(0.0));
    [machine, container].into_iter().flatten().fold(f64::INFINITY, f64::min)
}
