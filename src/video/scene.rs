//! Near-duplicates among the stored frames of one scene.

use super::gauge::Gauge;
use super::store::Entry;
use crate::linalg::simd::{add_scaled, squared_distance};
use crate::run::{Result, Run};

/// SSDS sees one frame for all within this share of the pruning radius.
const VIEW_RADIUS: f64 = 0.1;

/// Frames are named by their positions in `entries`.
pub(super) struct Scene<'a> {
    pub(super) entries: &'a [Entry],
    pub(super) members: Vec<usize>,
    pub(super) gauge: Gauge,
    /// The caller's factor on the squared radius.
    pub(super) stretch: f64,
}

/// One stored frame, and the number of frames that look like it.
#[derive(Clone, Copy, Debug)]
pub(super) struct View {
    pub(super) entry: usize,
    pub(super) frames: usize,
}

impl Scene<'_> {
    /// The members that differ enough to be worth telling apart.
    pub(super) fn views(&self, run: &Run) -> Result<Vec<View>> {
        let mut views: Vec<View> = Vec::new();
        for &entry in &self.members {
            run.check()?;
            let frames = self.entries[entry].frames;
            match views.iter_mut().rfind(|view| self.are_within(VIEW_RADIUS, view.entry, entry)) {
                Some(view) => view.frames += frames,
                None => views.push(View { entry, frames }),
            }
        }
        Ok(views)
    }

    /// Prunes `ranked`, and moves each survivor to the most typical of the frames that it stands
    /// for: SSDS favours the extremes of a shot, which make poor pictures of it.
    pub(super) fn keyframes(&self, ranked: &[usize], run: &Run) -> Result<Vec<usize>> {
        let mut picks = self.prune(ranked, run)?;
        loop {
            let typical = self.typical(&picks, run)?;
            picks = self.prune(&typical, run)?;
            if picks.len() == typical.len() {
                return Ok(picks);
            }
        }
    }

    fn prune(&self, ranked: &[usize], run: &Run) -> Result<Vec<usize>> {
        let mut kept: Vec<usize> = Vec::new();
        for &entry in ranked {
            run.check()?;
            if !kept.iter().any(|&better| self.are_within(1.0, better, entry)) {
                kept.push(entry);
            }
        }
        Ok(kept)
    }

    /// For each pick, the member nearest to the mean of those that it stands for; largest first.
    fn typical(&self, picks: &[usize], run: &Run) -> Result<Vec<usize>> {
        let mut groups = vec![Vec::new(); picks.len()];
        for &member in &self.members {
            run.check()?;
            groups[nearest(self.entries, member, picks)].push(member);
        }
        // A pick that ties with an earlier one stands for nothing.
        groups.retain(|group| !group.is_empty());
        let frames = |group: &[usize]| group.iter().map(|&i| self.entries[i].frames).sum::<usize>();
        groups.sort_by_cached_key(|group| std::cmp::Reverse(frames(group)));
        let features = |entry: usize| &self.entries[entry].moment.look.features;
        let most_typical = |group: &Vec<usize>| {
            let (mut mean, total) = (vec![0.0; features(group[0]).len()], frames(group) as f64);
            for &member in group {
                add_scaled(&mut mean, self.entries[member].frames as f64 / total, features(member));
            }
            group[least(group.iter().map(|&member| squared_distance(&mean, features(member))))]
        };
        Ok(groups.iter().map(most_typical).collect())
    }

    fn are_within(&self, share: f64, a: usize, b: usize) -> bool {
        let (a, b) = (&self.entries[a], &self.entries[b]);
        let radius = self.gauge.radius(&a.moment.look, &b.moment.look);
        // What one step of the motion can span is no new picture, whatever the scale.
        let radius = radius.max(a.tolerance.max(b.tolerance));
        a.moment.look.distance(&b.moment.look) <= share * self.stretch * radius
    }
}

/// The position in `picks` of the one nearest to `entry`.
pub(super) fn nearest(entries: &[Entry], entry: usize, picks: &[usize]) -> usize {
    let look = &entries[entry].moment.look;
    least(picks.iter().map(|&pick| entries[pick].moment.look.distance(look)))
}

/// The position of the least value. Rounding must not settle a tie, so the earlier one wins.
fn least(values: impl Iterator<Item = f64>) -> usize {
    let (mut position, mut least) = (0, f64::INFINITY);
    for (other, value) in values.enumerate() {
        if value < least * (1.0 - 1e-6) {
            (position, least) = (other, value);
        }
    }
    position
}
