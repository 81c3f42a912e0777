//! Swaps a pick for a candidate while that lowers the cost.
//!
//! A target belongs to its nearest pick, and costs its distance plus a charge for the pair. With
//! each target's two nearest picks at hand, one pass over a candidate's distances prices its swap
//! with every pick, as in Schubert and Rousseeuw's FastPAM. Each round screens all the candidates
//! in parallel, then tries the promising ones in turn, best first.

use std::cmp::Reverse;

use crate::run::{Result, Run, blocks};
use crate::select::coverage::greedy::coarse;
use crate::select::coverage::table::{Table, for_each_below};

/// A swap must save this share of a pick's average cost, so that rounding decides nothing.
const MIN_SAVING: f64 = 1e-4;
/// Charges and tied distances together could lead in a circle.
const MAX_ROUNDS: usize = 100;
/// Distances that one task screens.
const TASK_ENTRIES: usize = 1 << 17;

/// What a search needs to know beside the distances. Picks and candidates are rows of the table.
pub trait Rules: Sync {
    /// What `target` costs beyond its distance when it belongs to `candidate`.
    fn charge(&self, candidate: usize, target: usize) -> f32;
    /// Whether `candidate` may take the place of `picks[slot]`.
    fn allows(&self, picks: &[usize], slot: usize, candidate: usize) -> bool;
}

/// A target's tie to one pick.
#[derive(Clone, Copy)]
struct Link {
    slot: usize,
    distance: f32,
    /// Weighted, and with the charge.
    cost: f32,
}

/// The second link when there is one pick. Its cost cancels out of every swap.
const NO_LINK: Link = Link { slot: usize::MAX, distance: f32::INFINITY, cost: 0.0 };

/// Improves `picks` until no single swap helps, and says whether it changed them.
pub fn descend(
    table: &Table,
    weights: &[f32],
    rules: &impl Rules,
    picks: &mut [usize],
    run: &Run,
) -> Result<bool> {
    let mut state = State::new(table, weights, rules, picks);
    let mut scratch = Vec::new();
    for round in 0..MAX_ROUNDS {
        let mut is_settled = true;
        for candidate in state.promising(run)? {
            if let Some((slot, _)) = state.best_swap(candidate, &mut scratch) {
                state.swap(slot, candidate);
                is_settled = false;
                run.check()?;
            }
        }
        if is_settled {
            return Ok(round > 0);
        }
    }
    Ok(true)
}

struct State<'a, R> {
    table: &'a Table,
    weights: &'a [f32],
    rules: &'a R,
    picks: &'a mut [usize],
    /// By target: its nearest pick and its second nearest.
    links: Vec<[Link; 2]>,
    /// By target: the second distance, beyond which a candidate cannot matter to it.
    reach: Vec<f32>,
    /// By slot: what it would cost to drop that pick.
    losses: Vec<f64>,
    min_saving: f64,
}

impl<'a, R: Rules> State<'a, R> {
    fn new(table: &'a Table, weights: &'a [f32], rules: &'a R, picks: &'a mut [usize]) -> Self {
        let (links, reach) =
            (vec![[NO_LINK; 2]; weights.len()], vec![f32::INFINITY; weights.len()]);
        let losses = vec![0.0; picks.len()];
        let mut state =
            Self { table, weights, rules, picks, links, reach, losses, min_saving: 0.0 };
        (0..state.picks.len()).for_each(|slot| state.connect(slot));
        state.total_up();
        state
    }

    #[inline(always)]
    fn cost(&self, candidate: usize, target: usize, distance: f32) -> f32 {
        self.weights[target] * (distance + self.rules.charge(candidate, target))
    }

    /// Links `target` to the pick in `slot`, if that is one of its two nearest so far.
    fn link(&mut self, slot: usize, target: usize) {
        let distance = self.table.row(self.picks[slot])[target];
        if distance < self.reach[target] {
            let link = Link { slot, distance, cost: self.cost(self.picks[slot], target, distance) };
            let [first, _] = self.links[target];
            self.links[target] =
                if distance < first.distance { [link, first] } else { [first, link] };
            self.reach[target] = self.links[target][1].distance;
        }
    }

    fn connect(&mut self, slot: usize) {
        let mut near = Vec::new();
        for_each_below(self.table.row(self.picks[slot]), &self.reach, |target, _| {
            near.push(target)
        });
        near.into_iter().for_each(|target| self.link(slot, target));
    }

    fn total_up(&mut self) {
        self.losses.fill(0.0);
        let mut total = 0.0;
        for [first, second] in &self.links {
            self.losses[first.slot] += f64::from(second.cost) - f64::from(first.cost);
            total += f64::from(first.cost);
        }
        self.min_saving = MIN_SAVING * total / self.picks.len() as f64;
    }

    /// The candidates that have a swap worth making, by falling saving.
    fn promising(&self, run: &Run) -> Result<Vec<usize>> {
        let size = TASK_ENTRIES.div_ceil(self.weights.len());
        let parts = run.map(blocks(self.table.candidates(), size), |candidates| {
            let mut scratch = Vec::new();
            let offer = |candidate| {
                let (_, saving) = self.best_swap(candidate, &mut scratch)?;
                Some((Reverse(coarse(saving as f32)), candidate))
            };
            Ok(candidates.filter_map(offer).collect::<Vec<_>>())
        })?;
        let mut offers = parts.concat();
        offers.sort_unstable();
        Ok(offers.into_iter().map(|offer| offer.1).collect())
    }

    /// The slot that `candidate` would best take and what that saves, if it is worth it.
    fn best_swap(&self, candidate: usize, losses: &mut Vec<f64>) -> Option<(usize, f64)> {
        losses.clone_from(&self.losses);
        let mut gain = 0.0;
        for_each_below(
            self.table.row(candidate),
            &self.reach,
            #[inline(always)]
            |target, distance| {
                let [first, second] = self.links[target];
                let cost = f64::from(self.cost(candidate, target, distance));
                // What the target costs while its nearest pick stays; without it, it costs `cost`.
                let kept = if distance < first.distance { cost } else { f64::from(first.cost) };
                gain += f64::from(first.cost) - kept;
                losses[first.slot] +=
                    (cost - kept) - (f64::from(second.cost) - f64::from(first.cost));
            },
        );
        let mut best = None;
        let mut to_beat = self.min_saving;
        for (slot, loss) in losses.iter().enumerate() {
            if gain - loss > to_beat && self.rules.allows(self.picks, slot, candidate) {
                best = Some((slot, gain - loss));
                to_beat = gain - loss + self.min_saving;
            }
        }
        best.filter(|_| !self.picks.contains(&candidate))
    }

    fn swap(&mut self, slot: usize, candidate: usize) {
        for target in 0..self.links.len() {
            let [first, second] = self.links[target];
            if first.slot == slot || second.slot == slot {
                let kept = if first.slot == slot { second } else { first };
                (self.links[target], self.reach[target]) = ([kept, NO_LINK], f32::INFINITY);
                let others = (0..self.picks.len()).filter(|&s| s != slot && s != kept.slot);
                // Distances order as their bits do.
                let key = |&other: &usize| self.table.row(self.picks[other])[target].to_bits();
                if let Some(next) = others.min_by_key(key) {
                    self.link(next, target);
                }
            }
        }
        self.picks[slot] = candidate;
        self.connect(slot);
        self.total_up();
    }
}
