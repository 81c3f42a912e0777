//! The default ranking: picks that rebuild the data, show every group, and pass over junk.
//!
//! Picks are made one at a time from the [`Pool`]. With D a candidate's distance to the nearest
//! pick and r its core distance, the next pick has the greatest
//!
//! ```text
//! (fall in the reconstruction error) · (D − r/2)^p
//! ```
//!
//! where p is 1.25, or less when one pick can remove much of the error that is left. Once the picks
//! span the data, it has the greatest fall in the sum of distances to the nearest pick.
//! Three rules say who may compete:
//!
//! 1. While a separate group has no pick, only such groups do, those behind the widest gaps first.
//! 2. Isolated samples get no larger a share of the picks than they have of the data, but for
//!    one that stands far out.
//! 3. No candidate does whose D is under a quarter of the largest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use faer::MatRef;

use super::linkage::Linkage;
use super::pool::{Pool, shorten};
use super::residual::Residuals;
use crate::run::{Result, Run};
use crate::select::coverage::greedy::{coarse, gain};
use crate::select::coverage::{Distinct, fill_distinct};
use crate::select::outliers::{self, MIN_GROUP, SEPARATION};
use crate::select::solver::Problem;
use crate::space::Samples;

/// The pool's table grows as the square of the picks. Later ones only lower the sum of distances.
const MAX_POOLED_PICKS: usize = 1024;
/// The exponent p, and the most that it may be times the share of the error that a pick can remove.
/// That bounds the share of the error that is given up for a farther pick.
const EXPONENT: f64 = 1.25;
const MAX_PRICE: f64 = 0.06;
/// At least this share of the links between candidates may be gaps between groups. The rest are not.
const GAP_SHARE: f64 = 0.1;
/// A distance or a gap below this share of the largest distance to a pick can wait.
const MIN_SHARE: f32 = 0.25;
/// Without `k`, a group is worth one more pick if its gap is this share of that distance.
const MIN_GAP_SHARE: f32 = 0.05;
/// A lone sample may be a kind of its own if it is this many times as far as any typical one.
const STANDS_OUT: f32 = 2.0;
/// Isolated samples are no junk, but the sparse part of the data, if they are this share of it...
const SPARSE_PART: f64 = 0.1;
/// ...and lie this many times as far from the picks as any other sample does.
const SPARSE_DISTANCE: f32 = 10.0;
/// The picks span the data once no candidate would rebuild this share of its variance.
const NEGLIGIBLE_GAIN: f64 = 1e-6;
/// Scores within this share of each other tie, as the table has only four digits.
const TIE: f64 = 1e-3;

/// The picks that follow the `included` ones: `wanted` of them, or as many as the support has and
/// enough to show every group. There are fewer if only copies of picks are left.
pub(in crate::select) fn pick(
    members: &Samples,
    problem: &Problem,
    support: &[usize],
    scatter: MatRef<f64>,
    included: &[usize],
    wanted: Option<usize>,
    run: &Run,
) -> Result<Vec<usize>> {
    let Problem { weights, candidates, originals, .. } = problem;
    let distinct = Distinct::new(originals, Some(weights), candidates, included)?;
    if wanted == Some(0) || !distinct.open.contains(&true) {
        return Ok(Vec::new());
    }
    let count = wanted.unwrap_or_else(|| {
        let mut leaders: Vec<usize> = support.iter().map(|&row| distinct.leaders[row]).collect();
        leaders.sort_unstable();
        leaders.dedup();
        leaders.len().max(usize::from(included.is_empty()))
    });
    let pooled = count.min(MAX_POOLED_PICKS);
    run.progress("ranking", 0.0)?;
    let pool = Pool::new(members, &distinct, support, included, pooled, run)?;
    let residuals = Residuals::new(&pool.members, &problem.features, scatter, run)?;
    let most_groups = wanted.unwrap_or(pool.members.len() / MIN_GROUP);
    let mut greedy = Greedy::new(&pool, residuals, most_groups, run)?;
    while greedy.picks.len() < pool.members.len().min(MAX_POOLED_PICKS)
        && (greedy.picks.len() < pooled || wanted.is_none() && greedy.lacks_a_group())
    {
        run.progress("ranking", greedy.picks.len() as f64 / pooled as f64)?;
        greedy.step(run)?;
    }

    let mut picks = included.to_vec();
    picks.extend(greedy.picks.iter().map(|&at| pool.members[at]));
    if count > MAX_POOLED_PICKS {
        let outliers = outliers::rejected(&outliers::scores(members, run)?);
        let typical: Vec<bool> =
            candidates.iter().zip(outliers).map(|(&c, out)| c && !out).collect();
        for allowed in [&typical, candidates] {
            fill_distinct(
                members,
                Some(weights),
                allowed,
                &mut picks,
                included.len() + count,
                run,
            )?;
        }
    }
    Ok(picks.split_off(included.len()))
}

/// The state of the choice. Samples are positions in the pool.
struct Greedy<'a> {
    pool: &'a Pool,
    linkage: Linkage,
    residuals: Residuals,
    /// A smaller fall in the reconstruction error counts for nothing.
    least_gain: f64,
    /// No narrower gap parts two groups.
    least_gap: f32,
    picks: Vec<usize>,
    /// The candidates that are not yet picked, rising.
    open: Vec<usize>,
    /// Each candidate's D.
    nearest: Vec<f32>,
    /// The widest gap on each candidate's best path to a pick.
    gaps: Vec<f32>,
    /// The fall in the sum of distances that each would bring, when last measured. It never rises.
    bounds: Vec<u32>,
    isolated_picks: usize,
}

impl<'a> Greedy<'a> {
    fn new(pool: &'a Pool, residuals: Residuals, most_groups: usize, run: &Run) -> Result<Self> {
        let (count, linkage) =
            (pool.members.len(), Linkage::new(&pool.table, &pool.core_distances, run)?);
        let most_gaps = most_groups.max((GAP_SHARE * count as f64) as usize);
        Ok(Self {
            pool,
            least_gain: NEGLIGIBLE_GAIN * residuals.error(),
            least_gap: SEPARATION * linkage.longest_link_after(most_gaps, &pool.isolated),
            residuals,
            picks: Vec::new(),
            open: (0..count).collect(),
            nearest: pool.to_included.clone(),
            gaps: linkage.gaps(&pool.to_included),
            linkage,
            bounds: vec![u32::MAX; count],
            isolated_picks: 0,
        })
    }

    fn step(&mut self, run: &Run) -> Result<()> {
        let eligible = self.eligible();
        let pick =
            self.best_for_error(&eligible).unwrap_or_else(|| self.best_for_distances(&eligible));
        self.isolated_picks += usize::from(self.pool.isolated[pick] && !self.is_separate(pick));
        self.picks.push(pick);
        self.open.retain(|&at| at != pick);
        shorten(&mut self.nearest, self.pool.table.row(pick));
        self.gaps = self.linkage.gaps(&self.nearest);
        match self.residuals.gains()[pick] > self.least_gain {
            true => self.residuals.add_to_span(pick, run),
            false => Ok(()),
        }
    }

    /// Whether a candidate is in a group that a gap parts from every pick.
    fn is_separate(&self, at: usize) -> bool {
        self.gaps[at] > self.pool.spacings[at].max(self.least_gap) && self.gaps[at].is_finite()
    }

    /// The open candidates that are not isolated, or only because their whole group is loose.
    fn typical(&self) -> Vec<usize> {
        only(&self.open, |at| !self.pool.isolated[at] || self.is_separate(at))
    }

    /// The candidates in separate groups, behind a gap of this share of the largest D or more.
    fn separate(&self, typical: &[usize], share: f32) -> Vec<usize> {
        let least = share * largest(&self.nearest, typical);
        typical
            .iter()
            .copied()
            .filter(|&at| self.is_separate(at) && self.gaps[at] >= least)
            .collect()
    }

    fn lacks_a_group(&self) -> bool {
        !self.separate(&self.typical(), MIN_GAP_SHARE).is_empty()
    }

    /// The candidates that the three rules leave.
    fn eligible(&self) -> Vec<usize> {
        let typical = self.typical();
        let separate = self.separate(&typical, MIN_SHARE);
        if !separate.is_empty() {
            let widest = largest(&self.gaps, &separate);
            return only(&separate, |at| self.gaps[at] >= widest / 2.0);
        }
        let admitted = match self.isolated_bar() {
            Some(bar) => {
                let least = bar * largest(&self.nearest, &typical);
                only(&self.open, |at| {
                    self.nearest[at] > least || typical.binary_search(&at).is_ok()
                })
            }
            None => typical,
        };
        let least = MIN_SHARE * largest(&self.nearest, &admitted);
        only(&admitted, |at| self.nearest[at] >= least)
    }

    /// How far from the picks an isolated candidate must now be to compete, as a multiple of the
    /// farthest typical one; `None` if none may.
    fn isolated_bar(&self) -> Option<f32> {
        let share = self.pool.isolated_share;
        let are_few = self.pool.isolated.iter().filter(|&&is| is).count() < MIN_GROUP;
        if (self.isolated_picks + 1) as f64 <= share * (self.picks.len() + 1) as f64 {
            Some(0.0)
        } else if self.isolated_picks == 0 || are_few {
            Some(STANDS_OUT)
        } else {
            (share >= SPARSE_PART).then_some(SPARSE_DISTANCE)
        }
    }

    fn best_for_error(&self, eligible: &[usize]) -> Option<usize> {
        let gains = self.residuals.gains();
        let useful = || eligible.iter().copied().filter(|&at| gains[at] > self.least_gain);
        let best_gain = useful().map(|at| gains[at]).reduce(f64::max)?;
        let exponent = EXPONENT.min(MAX_PRICE * self.residuals.error().max(best_gain) / best_gain);
        let score = |at: usize| {
            let (distance, core) = (self.nearest[at], self.pool.core_distances[at]);
            let novelty = (distance - core / 2.0).max(distance / 16.0);
            gains[at] * if novelty.is_finite() { f64::from(novelty).powf(exponent) } else { 1.0 }
        };
        let scores: Vec<f64> = useful().map(score).collect();
        let best = scores.iter().copied().fold(0.0, f64::max);
        useful().zip(scores).find(|entry| entry.1 >= (1.0 - TIE) * best).map(|entry| entry.0)
    }

    /// Lazy greedy facility location: only the candidate with the best bound is measured again.
    fn best_for_distances(&mut self, eligible: &[usize]) -> usize {
        let mut queue: BinaryHeap<_> =
            eligible.iter().map(|&at| (self.bounds[at], Reverse(at))).collect();
        while let Some((_, Reverse(at))) = queue.pop() {
            self.bounds[at] =
                coarse(gain(self.pool.table.row(at), &self.nearest, &self.pool.masses));
            let entry = (self.bounds[at], Reverse(at));
            if queue.peek().is_none_or(|next| entry >= *next) {
                return at;
            }
            queue.push(entry);
        }
        unreachable!("some candidate is always eligible")
    }
}

fn largest(values: &[f32], among: &[usize]) -> f32 {
    among.iter().map(|&at| values[at]).fold(0.0, f32::max)
}

/// Those of `candidates` that pass a test, or all if none does.
fn only(candidates: &[usize], test: impl Fn(usize) -> bool) -> Vec<usize> {
    let passed: Vec<usize> = candidates.iter().copied().filter(|&at| test(at)).collect();
    if passed.is_empty() { candidates.to_vec() } else { passed }
}
