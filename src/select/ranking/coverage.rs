//! The default ranking: picks that rebuild the data, show every group, and pass over junk.
//!
//! Picks are made one at a time from the [`Pool`]. With D a candidate's distance to the nearest
//! pick, the next pick has the greatest
//!
//! ```text
//! (fall in the reconstruction error) · D^p
//! ```
//!
//! where p is 1, or less when one pick can remove much of the error that is left. Once the picks
//! span the data, it has the greatest fall in the sum of distances to the nearest pick.
//! Three rules say who may compete:
//!
//! 1. While a separate group has no pick, only such groups do, those behind the widest gaps first.
//! 2. Isolated samples get no larger a share of the picks than they have of the data, unless
//!    just a few stand far out.
//! 3. No candidate does whose D is under a quarter of the largest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use faer::MatRef;

use super::linkage::Linkage;
use super::pool::Pool;
use super::residual::Residuals;
use super::voronoi::shorten;
use crate::linalg::simd::dot;
use crate::run::{Result, Run};
use crate::select::coverage::greedy::{coarse, gain};
use crate::select::coverage::{Distinct, fill_distinct};
use crate::select::outliers::{self, MIN_GROUP, SEPARATION};
use crate::select::solver::Problem;
use crate::space::Samples;

/// The pool's table grows as the square of the picks. Later ones show any groups that are left,
/// and then only lower the sum of distances.
const MAX_POOLED_PICKS: usize = 1024;
/// The most that p may be, times the share of the error that a pick can remove. That bounds the
/// share of the error that is given up for a farther pick.
const MAX_PRICE: f64 = 0.08;
/// At least this share of the links between candidates may be gaps between groups. The rest are not.
const GAP_SHARE: f64 = 0.1;
/// A distance or a gap below this share of the largest D can wait.
const MIN_SHARE: f32 = 0.25;
/// A lone sample may be a kind of its own if it is this many times as far as any typical one.
const STANDS_OUT: f32 = 2.0;
/// So may up to this share of the candidates, if they are as many times as far as their neighbours.
const RARE_SHARE: f64 = 0.02;
/// Isolated samples are no junk, but the sparse part of the data, if they are this share of it...
const SPARSE_PART: f64 = 0.1;
/// ...and lie this many times as far from the picks as any other sample does.
const SPARSE_DISTANCE: f32 = 10.0;
/// The picks span the data once no candidate would rebuild this share of its variance.
const NEGLIGIBLE_GAIN: f64 = 1e-6;
/// Scores within this share of each other tie, as the table has only four digits.
const TIE: f64 = 5e-4;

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
    while greedy.picks.len() < pool.members.len().min(wanted.unwrap_or(usize::MAX))
        && (greedy.picks.len() < pooled || !greedy.separate().is_empty())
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
    /// The candidates that are not yet picked, rising: those that are not isolated, and the others.
    typical: Vec<usize>,
    isolated: Vec<usize>,
    isolated_picks: usize,
    /// Each candidate's D.
    nearest: Vec<f32>,
    /// For a candidate in a separate group, the widest gap on its best path to a pick; otherwise 0.
    gaps: Vec<f32>,
    /// The fall in the sum of distances that each would bring, when last measured. It never rises.
    bounds: Vec<u32>,
}

impl<'a> Greedy<'a> {
    fn new(pool: &'a Pool, residuals: Residuals, most_groups: usize, run: &Run) -> Result<Self> {
        let count = pool.members.len();
        let linkage = Linkage::new(&pool.table, &pool.core_distances, run)?;
        let most_gaps = most_groups.max((GAP_SHARE * count as f64) as usize);
        let (isolated, typical) = (0..count).partition(|&at| pool.isolated[at]);
        let mut greedy = Self {
            pool,
            least_gain: NEGLIGIBLE_GAIN * residuals.error(),
            least_gap: SEPARATION * linkage.longest_link_after(most_gaps, &pool.isolated),
            linkage,
            residuals,
            picks: Vec::new(),
            typical,
            isolated,
            isolated_picks: 0,
            nearest: pool.to_included.clone(),
            gaps: vec![0.0; count],
            bounds: vec![u32::MAX; count],
        };
        if greedy.nearest[0].is_finite() {
            greedy.measure_gaps();
        }
        Ok(greedy)
    }

    fn step(&mut self, run: &Run) -> Result<()> {
        let eligible = self.eligible();
        let pick =
            self.best_for_error(&eligible).unwrap_or_else(|| self.best_for_distances(&eligible));
        self.isolated_picks += usize::from(self.pool.isolated[pick] && self.gaps[pick] == 0.0);
        self.typical.retain(|&at| at != pick);
        self.isolated.retain(|&at| at != pick);
        shorten(&mut self.nearest, self.pool.table.row(pick));
        // Gaps only narrow as picks are added.
        if self.picks.is_empty() || self.gaps.iter().any(|&gap| gap > 0.0) {
            self.measure_gaps();
        }
        self.picks.push(pick);
        match self.residuals.gains()[pick] > self.least_gain {
            true => self.residuals.add_to_span(pick, run),
            false => Ok(()),
        }
    }

    fn measure_gaps(&mut self) {
        self.gaps = self.linkage.gaps(&self.nearest);
        for (gap, spacing) in self.gaps.iter_mut().zip(&self.pool.spacings) {
            *gap = if *gap > spacing.max(self.least_gap) { *gap } else { 0.0 };
        }
    }

    /// The candidates in separate groups whose gaps are wide beside the groups that have picks.
    fn separate(&self) -> Vec<usize> {
        let mut separate: Vec<usize> =
            (0..self.gaps.len()).filter(|&at| self.gaps[at] > 0.0).collect();
        if !separate.is_empty() {
            let shown = self.typical.iter().filter(|&&at| self.gaps[at] == 0.0);
            let width = shown.map(|&at| self.nearest[at]).fold(0.0, f32::max);
            separate.retain(|&at| self.gaps[at] >= MIN_SHARE * width);
        }
        separate
    }

    /// The candidates that the three rules leave.
    fn eligible(&self) -> Vec<usize> {
        let separate = self.separate();
        if !separate.is_empty() {
            return nearly_largest(separate, &self.gaps, 0.5);
        }
        let mut admitted = self.admitted_isolated();
        admitted.extend(&self.typical);
        nearly_largest(admitted, &self.nearest, MIN_SHARE)
    }

    /// Rule 2.
    fn admitted_isolated(&self) -> Vec<usize> {
        let share = self.pool.isolated_share;
        let are_due = (self.isolated_picks + 1) as f64 <= share * (self.picks.len() + 1) as f64;
        if are_due || self.typical.is_empty() {
            return self.isolated.clone();
        }
        let farthest = largest(&self.nearest, &self.typical);
        let beyond = |factor: f32| -> Vec<usize> {
            self.isolated
                .iter()
                .copied()
                .filter(|&at| self.nearest[at] > factor * farthest)
                .collect()
        };
        let mut rare = beyond(STANDS_OUT);
        if rare.len() + self.isolated_picks < MIN_GROUP {
            return rare;
        }
        if rare.len() as f64 <= RARE_SHARE * self.gaps.len() as f64
            && self.isolated_picks + 1 < MIN_GROUP
        {
            rare.retain(|&at| self.nearest[at] > STANDS_OUT * self.pool.core_distances[at]);
            return rare;
        }
        if share >= SPARSE_PART { beyond(SPARSE_DISTANCE) } else { Vec::new() }
    }

    fn best_for_error(&self, eligible: &[usize]) -> Option<usize> {
        let gains = self.residuals.gains();
        let useful = || eligible.iter().copied().filter(|&at| gains[at] > self.least_gain);
        let best_gain = useful().map(|at| gains[at]).reduce(f64::max)?;
        let share = best_gain / self.residuals.error();
        if share > 1.0 - TIE {
            // One dimension is left, which almost any sample spans.
            return None;
        }
        let exponent = (MAX_PRICE / share).min(1.0);
        let score = |at: usize| match f64::from(self.nearest[at]) {
            f64::INFINITY => gains[at],
            distance => gains[at] * distance.powf(exponent),
        };
        let scores: Vec<f64> = useful().map(score).collect();
        let best = scores.iter().copied().fold(0.0, f64::max);
        useful().zip(scores).find(|entry| entry.1 >= (1.0 - TIE) * best).map(|entry| entry.0)
    }

    /// Lazy greedy facility location: only the candidate with the best bound is measured again.
    fn best_for_distances(&mut self, eligible: &[usize]) -> usize {
        let Pool { table, masses, .. } = self.pool;
        if self.nearest[0].is_infinite() {
            let cost = |&at: &usize| coarse(dot(table.row(at), masses));
            return eligible.iter().copied().min_by_key(cost).unwrap_or(0);
        }
        let mut queue: BinaryHeap<_> =
            eligible.iter().map(|&at| (self.bounds[at], Reverse(at))).collect();
        while let Some((_, Reverse(at))) = queue.pop() {
            self.bounds[at] = coarse(gain(table.row(at), &self.nearest, masses));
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

/// Those of `candidates` whose value is at least this share of the largest among them.
fn nearly_largest(mut candidates: Vec<usize>, values: &[f32], share: f32) -> Vec<usize> {
    let least = share * largest(values, &candidates);
    candidates.retain(|&at| values[at] >= least);
    candidates
}
