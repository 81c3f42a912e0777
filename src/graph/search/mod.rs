//! The search for nearest and farthest neighbours.

mod choices;

use choices::Choices;

use crate::data::Samples;
use crate::data::distances::{Ruler, keep_least, median_squared_distance};
use crate::run::{Result, Run, choice};

choice! {
    /// How neighbours are found.
    pub enum Search {
        /// Exact, unless there are too many samples for that.
        Auto = "auto",
        /// Exact at any size.
        Exact = "exact",
        /// Compares each sample with a fixed number of likely neighbours.
        Approximate = "approximate",
    }
}

pub(super) struct Request {
    pub counts: [usize; 2],
    #[allow(dead_code)]
    pub mutual_only: bool,
    pub median: bool,
    #[allow(dead_code)]
    pub method: Search,
}

pub(super) struct Found {
    pub choices: [Choices; 2],
    pub median: f64,
    pub approximate: bool,
}

pub(super) fn search(samples: &Samples, request: &Request, run: &Run) -> Result<Found> {
    let count = samples.count();
    let side = |wanted: usize, sign: f64| -> Result<Choices> {
        let mut choices = Choices::new(count, wanted.min(count - 1))?;
        let mut ruler = Ruler::new(samples);
        for i in (0..count).filter(|_| wanted > 0) {
            run.check()?;
            let others = (0..count).filter(|&j| j != i);
            let mut entries = others.map(|j| (sign * ruler.measure(i, j), j as u32)).collect();
            keep_least(&mut entries, choices.each);
            choices.set(i as u32, entries.iter().map(|entry| entry.1));
        }
        Ok(choices)
    };
    let choices = [side(request.counts[0], 1.0)?, side(request.counts[1], -1.0)?];
    let median = if request.median { median_squared_distance(samples, run)? } else { 0.0 };
    Ok(Found { choices, median, approximate: false })
}
