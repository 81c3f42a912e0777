//! Swaps a pick for a candidate while that lowers the cost.
//!
//! A client belongs to its nearest pick, and costs its distance plus a penalty for the pair. With
//! each client's two nearest picks at hand, one pass over a candidate's distances prices its swap
//! with every pick, as in Schubert and Rousseeuw's FastPAM. Each round screens all the candidates
//! in parallel, then tries the promising ones in turn, best first. Most later swaps are with the
//! runners-up, so those alone are screened again until they have none left.

use std::cmp::Reverse;

use crate::linalg::simd::vectorized;
use crate::neighbors::{Table, below, list_below};
use crate::run::{ENTRY_WORK, Result, Run, task_size};

/// A swap must save this share of a pick's average cost, so that rounding decides nothing.
const MIN_SAVING: f64 = 1e-4;
/// Penalties and tied distances together could lead in a circle.
const MAX_ROUNDS: usize = 100;
/// One candidate in this many is a runner-up.
const RUNNERS_UP: usize = 6;

/// What a search needs to know beside the distances. Picks and candidates are rows of the table.
pub trait Rules: Sync {
    /// What each client costs beyond its distance when it belongs to `candidate`.
    fn penalties(&self, candidate: usize) -> impl Fn(usize) -> f32;
    /// Whether `candidate` may take the place of `picks[slot]`.
    fn allows(&self, picks: &[usize], slot: usize, candidate: usize) -> bool;
}

/// A client as served by one pick.
#[derive(Clone, Copy)]
struct Assignment {
    slot: usize,
    distance: f32,
    /// Weighted, and with the penalty.
    cost: f32,
}

/// The second assignment when there is one pick. Its cost cancels out of every swap.
const UNASSIGNED: Assignment = Assignment { slot: usize::MAX, distance: f32::INFINITY, cost: 0.0 };

/// Improves `picks` until no single swap helps, and says whether it changed them. With a
/// `budget` it makes one round, and adds at most that share to the sum of distances.
pub fn local_search(
    table: &Table,
    weights: &[f32],
    rules: &impl Rules,
    picks: &mut [usize],
    budget: Option<f64>,
    run: &Run,
) -> Result<bool> {
    let mut state = State::new(table, weights, rules, picks);
    state.max_distance = budget.map_or(f64::INFINITY, |budget| (1.0 + budget) * state.distance);
    let all: Vec<usize> = (0..table.candidates()).collect();
    for round in 0..MAX_ROUNDS {
        let proposals = state.screen(&all, run)?;
        let kept = proposals.partition_point(Swap::is_promising) + all.len() / RUNNERS_UP;
        let runners_up: Vec<usize> =
            proposals.iter().take(kept).map(|best_swap| best_swap.candidate).collect();
        if !state.take(&proposals, run)? {
            return Ok(round > 0);
        }
        for _ in 0..MAX_ROUNDS {
            if state.is_over_budget || !state.take(&state.screen(&runners_up, run)?, run)? {
                break;
            }
        }
        if budget.is_some() {
            break;
        }
    }
    Ok(true)
}

/// A candidate's best swap.
#[derive(Clone, Copy)]
struct Swap {
    candidate: usize,
    /// The slot that it would take, if that is worth it.
    slot: Option<usize>,
    /// What that saves. Without a slot it is at most 0, and says how near the candidate came.
    saving: f64,
}

impl Swap {
    fn is_promising(&self) -> bool {
        self.slot.is_some()
    }
}

struct State<'a, R> {
    table: &'a Table,
    weights: &'a [f32],
    rules: &'a R,
    picks: &'a mut [usize],
    /// By client: its nearest pick and its second nearest.
    nearest_two: Vec<[Assignment; 2]>,
    /// By client: the second distance, beyond which a candidate cannot matter to it.
    second_distances: Vec<f32>,
    /// By slot: what it would cost to drop that pick.
    losses: Vec<f64>,
    least_loss: f64,
    min_saving: f64,
    /// The weighted sum of distances, without the penalties.
    distance: f64,
    max_distance: f64,
    is_over_budget: bool,
}

impl<'a, R: Rules> State<'a, R> {
    fn new(table: &'a Table, weights: &'a [f32], rules: &'a R, picks: &'a mut [usize]) -> Self {
        let (nearest_two, second_distances) =
            (vec![[UNASSIGNED; 2]; weights.len()], vec![f32::INFINITY; weights.len()]);
        let losses = vec![0.0; picks.len()];
        let mut state = Self {
            table,
            weights,
            rules,
            picks,
            nearest_two,
            second_distances,
            losses,
            least_loss: 0.0,
            min_saving: 0.0,
            distance: 0.0,
            max_distance: f64::INFINITY,
            is_over_budget: false,
        };
        (0..state.picks.len()).for_each(|slot| state.connect(slot));
        state.total_up();
        state
    }

    /// Links `client` to the pick in `slot`, if that is one of its two nearest so far.
    fn link(&mut self, slot: usize, client: usize) {
        let distance = self.table.row(self.picks[slot])[client];
        if distance < self.second_distances[client] {
            let penalty = self.rules.penalties(self.picks[slot])(client);
            let link =
                Assignment { slot, distance, cost: self.weights[client] * (distance + penalty) };
            let [first, _] = self.nearest_two[client];
            self.nearest_two[client] =
                if distance < first.distance { [link, first] } else { [first, link] };
            self.second_distances[client] = self.nearest_two[client][1].distance;
        }
    }

    fn connect(&mut self, slot: usize) {
        let mut near = Vec::with_capacity(self.second_distances.len());
        list_below(self.table.row(self.picks[slot]), &self.second_distances, &mut near);
        near.into_iter().for_each(|client| self.link(slot, client));
    }

    fn total_up(&mut self) {
        self.losses.fill(0.0);
        let (mut total, mut distance) = (0.0, 0.0);
        for ([first, second], weight) in self.nearest_two.iter().zip(self.weights) {
            distance += f64::from(weight * first.distance);
            self.losses[first.slot] += f64::from(second.cost) - f64::from(first.cost);
            total += f64::from(first.cost);
        }
        self.distance = distance;
        self.least_loss = self.losses.iter().copied().fold(f64::INFINITY, f64::min);
        self.min_saving = MIN_SAVING * total / self.picks.len() as f64;
    }

    /// The best swap of each of these candidates, best first.
    fn screen(&self, candidates: &[usize], run: &Run) -> Result<Vec<Swap>> {
        let size = task_size(4 * self.weights.len() * ENTRY_WORK);
        let parts = run.map(candidates.chunks(size), |candidates| {
            let mut scratch = Vec::new();
            Ok(candidates.iter().map(|&one| self.best_swap(one, &mut scratch)).collect::<Vec<_>>())
        })?;
        let mut proposals = parts.concat();
        // In whole steps, savings that differ only by rounding tie.
        let steps = |best_swap: &Swap| (best_swap.saving / self.min_saving) as i32;
        proposals.sort_by_cached_key(|best_swap| Reverse(steps(best_swap)));
        Ok(proposals)
    }

    /// Makes the promising swaps that are still worth it in their turn, and says whether any was.
    fn take(&mut self, proposals: &[Swap], run: &Run) -> Result<bool> {
        let (mut has_swapped, mut scratch) = (false, Vec::new());
        for &Swap { candidate, .. } in
            proposals.iter().take_while(|best_swap| best_swap.is_promising())
        {
            if let Some(slot) = self.best_swap(candidate, &mut scratch).slot {
                let replaced = self.picks[slot];
                self.swap(slot, candidate);
                if self.distance > self.max_distance {
                    self.swap(slot, replaced);
                    self.is_over_budget = true;
                    break;
                }
                has_swapped = true;
                run.check()?;
            }
        }
        Ok(has_swapped)
    }

    fn best_swap(&self, candidate: usize, losses: &mut Vec<f64>) -> Swap {
        losses.clone_from(&self.losses);
        let (losses, row) = (&mut losses[..], self.table.row(candidate));
        let (nearest_two, weights) = (&self.nearest_two[..row.len()], &self.weights[..row.len()]);
        let penalty = self.rules.penalties(candidate);
        let (gain, least_loss) = vectorized(
            #[inline(always)]
            || {
                let (mut gain, mut least) = (0.0, self.least_loss);
                for client in below(row, &self.second_distances) {
                    let ([first, second], distance) = (nearest_two[client], row[client]);
                    let cost = weights[client] * (distance + penalty(client));
                    // What the client costs while its nearest pick stays; without it, it costs `cost`.
                    let kept = if distance < first.distance { cost } else { first.cost };
                    let [cost, kept, now, next] =
                        [cost, kept, first.cost, second.cost].map(f64::from);
                    gain += now - kept;
                    let loss = &mut losses[first.slot];
                    *loss += (cost - kept) - (next - now);
                    least = if *loss < least { *loss } else { least };
                }
                (gain, least)
            },
        );
        let mut best = Swap { candidate, slot: None, saving: (gain - least_loss).min(0.0) };
        if gain - least_loss > self.min_saving && !self.picks.contains(&candidate) {
            let mut to_beat = self.min_saving;
            for (slot, loss) in losses.iter().enumerate() {
                if gain - loss > to_beat && self.rules.allows(self.picks, slot, candidate) {
                    (best.slot, best.saving) = (Some(slot), gain - loss);
                    to_beat = best.saving + self.min_saving;
                }
            }
        }
        best
    }

    fn swap(&mut self, slot: usize, candidate: usize) {
        self.picks[slot] = candidate;
        let (row, mut orphans) = (self.table.row(candidate), Vec::new());
        for client in 0..self.nearest_two.len() {
            let [first, second] = self.nearest_two[client];
            if first.slot == slot || second.slot == slot {
                let kept = if first.slot == slot { second } else { first };
                (self.nearest_two[client], self.second_distances[client]) =
                    ([kept, UNASSIGNED], f32::INFINITY);
                // Otherwise the candidate is one of its two nearest.
                if row[client] > second.distance {
                    orphans.push((client, kept.slot));
                }
            }
        }
        let mut next = vec![(f32::INFINITY, slot); orphans.len()];
        for other in (0..self.picks.len()).filter(|&other| other != slot) {
            let row = self.table.row(self.picks[other]);
            for (next, &(client, kept)) in next.iter_mut().zip(&orphans) {
                if row[client] < next.0 && other != kept {
                    *next = (row[client], other);
                }
            }
        }
        for ((client, _), (_, other)) in orphans.into_iter().zip(next) {
            self.link(other, client);
        }
        self.connect(slot);
        self.total_up();
    }
}
