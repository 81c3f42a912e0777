//! The second pass: chosen frames, upright and at full size.
//!
//! Where the container has an index, FFmpeg seeks to the intra frame before each and picks it by its
//! time. Otherwise, or if that misses one, it decodes from the start and counts frames.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, ensure};
use repsel::Run;

use super::Video;
use super::ffmpeg::Input;
use super::picture::Picture;

const INDEXED_CONTAINERS: [&str; 2] = ["mov,mp4", "matroska"];
/// Starting FFmpeg again takes about as long as decoding this many frames.
const RESTART_FRAMES: usize = 16;
/// A filter that names more frames would not fit on a Windows command line.
const MAX_GROUP: usize = 1000;
const SQUARE_PIXELS: &str = "scale='iw*max(sar,1)':'ih/min(sar,1)',format=rgb24";

/// How one run of FFmpeg finds its frames.
struct Search {
    input_options: Vec<String>,
    filters: String,
}

impl Video {
    /// What `take` makes of each of the frames at these rising indices. If it is called again for
    /// an index, the earlier picture was the wrong one.
    pub(super) fn stills<T: Send>(
        &self,
        indices: &[usize],
        run: &Run,
        take: impl Fn(usize, Picture) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let done = AtomicUsize::new(0);
        let take = |index, picture| {
            let fraction = done.fetch_add(1, Ordering::Relaxed) as f64 / indices.len() as f64;
            run.progress("writing pictures", fraction)?;
            take(index, picture)
        };
        let (groups, mut found) = (self.seek_groups(indices), BTreeMap::new());
        // The groups differ in length, so each may take a core that the others leave idle.
        let threads = (self.threads() / groups.len().max(1) + 1).min(self.threads());
        let input = Input { threads, ..self.input.clone() };
        let seek = |&group: &&[usize]| Ok(extract(&input, &self.by_time(group), group, &take));
        for stills in run.map(&groups, seek)? {
            // Whatever made a seek fail, counting either avoids it or reports it.
            found.extend(stills.unwrap_or_default());
        }
        let missed: Vec<usize> =
            indices.iter().copied().filter(|i| !found.contains_key(i)).collect();
        for group in missed.chunks(MAX_GROUP) {
            found.extend(extract(&self.input, &by_count(group), group, &take)?);
        }
        Ok(found.into_values().collect())
    }

    /// The frames, in groups that are quicker to decode through than to seek between. There are none
    /// if the file cannot be searched by time.
    fn seek_groups<'a>(&self, indices: &'a [usize]) -> Vec<&'a [usize]> {
        let is_indexed = INDEXED_CONTAINERS.iter().any(|name| self.container.starts_with(name));
        if !is_indexed || !self.frames.is_sorted_by(|a, b| a.microseconds < b.microseconds) {
            return Vec::new();
        }
        let is_near = |&a: &usize, &b: &usize| self.intra_before(b) <= a + RESTART_FRAMES;
        indices.chunk_by(is_near).flat_map(|near| near.chunks(MAX_GROUP)).collect()
    }

    fn by_time(&self, group: &[usize]) -> Search {
        let times: Vec<i64> = group.iter().map(|&index| self.frames[index].microseconds).collect();
        let mut input_options = vec!["-copyts".into(), "-start_at_zero".into()];
        let intra = self.intra_before(group[0]);
        if intra > 0 {
            // A seek can be off by a few frames either way, so it aims between the two.
            let aim = self.frames[intra].microseconds.midpoint(times[0]);
            input_options.extend(["-noaccurate_seek".into(), "-ss".into(), format!("{aim}us")]);
        }
        let (end, wanted) = (times[times.len() - 1] + 1, is_any("pts", &times));
        Search {
            input_options,
            filters: format!("settb=AVTB,trim=end_pts={end},select='{wanted}'"),
        }
    }

    fn intra_before(&self, index: usize) -> usize {
        self.frames[..=index].iter().rposition(|frame| frame.is_intra).unwrap_or(0)
    }

    fn threads(&self) -> usize {
        match self.input.threads {
            0 => thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        }
    }
}

fn by_count(group: &[usize]) -> Search {
    let (end, wanted) = (group[group.len() - 1] + 1, is_any("n", group));
    // New filters, at a change of size, would count from 0 again.
    let input_options = vec!["-reinit_filter".into(), "0".into()];
    Search { input_options, filters: format!("trim=end_frame={end},select='{wanted}'") }
}

/// An expression that tests a variable against values. It is balanced, as FFmpeg limits its depth.
fn is_any(variable: &str, values: &[impl ToString]) -> String {
    match values.split_at(values.len() / 2) {
        ([], [value]) => format!("eq({variable},{})", value.to_string()),
        (left, right) => format!("({}+{})", is_any(variable, left), is_any(variable, right)),
    }
}

fn extract<T>(
    input: &Input,
    search: &Search,
    group: &[usize],
    take: &impl Fn(usize, Picture) -> Result<T>,
) -> Result<Vec<(usize, T)>> {
    let input_options: Vec<&str> = search.input_options.iter().map(String::as_str).collect();
    let filters = format!("{},{SQUARE_PIXELS}", search.filters);
    let mut stills = Vec::new();
    input.decode(
        &input_options,
        &["-vf", &filters, "-c:v", "ppm", "-f", "image2pipe"],
        |output, _| {
            group.iter().try_for_each(|&index| {
                ensure!(!output.fill_buf()?.is_empty(), "FFmpeg did not find frame {index} again");
                stills.push((index, take(index, Picture::read_ppm(output)?)?));
                Ok(())
            })
        },
    )?;
    Ok(stills)
}
