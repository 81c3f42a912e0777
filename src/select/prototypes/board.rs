//! One table of distances from candidates to targets, and the moves that can be made on it.
//!
//! Picks come and go as samples. Inside they are rows of the table.

use std::sync::OnceLock;

use super::affinity::Affinity;
use super::problem::Problem;
use super::swaps::{Rules, descend};
use crate::neighbors::{Frame, Points, Table};
use crate::run::{Result, Run};
use crate::select::coverage::greedy::greedy;

/// A wrong label costs this many times the mean distance to a pick.
const LABEL_PRICE: f64 = 0.6;
/// The graph's charges come to one of these shares of the distances: the first within budget.
const GRAPH_SHARES: [f64; 4] = [0.15, 0.11, 0.07, 0.03];
/// Where the picks already follow the graph, what mismatch is left must not be magnified.
const MIN_MISMATCH: f64 = 0.02;

/// The weighted samples whose costs are summed.
pub struct Targets<'a> {
    pub problem: &'a Problem<'a>,
    pub frame: &'a Frame<'a>,
    pub members: Vec<usize>,
    pub weights: Vec<f32>,
    pub points: Points,
    classes: Vec<usize>,
    /// Set by the first picks, so that every board on these targets has the same objective.
    label_price: OnceLock<f32>,
}

impl<'a> Targets<'a> {
    /// `pool` holds samples, in rising order, with their weights.
    pub fn new(
        problem: &'a Problem<'a>,
        frame: &'a Frame<'a>,
        pool: Vec<(usize, f64)>,
        run: &Run,
    ) -> Result<Self> {
        let (members, weights): (Vec<_>, _) = pool.iter().map(|&(i, w)| (i, w as f32)).unzip();
        let points = Points::new(frame, &members, run)?;
        let classes = members.iter().map(|&member| problem.class(member)).collect();
        Ok(Self { problem, frame, members, weights, points, classes, label_price: OnceLock::new() })
    }

    /// The weighted mean of a value for each target.
    pub fn mean(&self, values: impl IntoIterator<Item = f32>) -> f64 {
        let weights = || self.weights.iter().map(|&weight| f64::from(weight));
        let sum: f64 = weights().zip(values).map(|(weight, value)| weight * f64::from(value)).sum();
        sum / weights().sum::<f64>().max(f64::MIN_POSITIVE)
    }
}

pub struct Board<'a> {
    targets: &'a Targets<'a>,
    /// Samples, in rising order.
    candidates: Vec<usize>,
    table: Table,
}

impl<'a> Board<'a> {
    /// A board on which `picks` can be swapped for `others`.
    pub fn new(targets: &'a Targets, picks: &[usize], others: &[usize], run: &Run) -> Result<Self> {
        let mut candidates = [picks, others].concat();
        candidates.sort_unstable();
        candidates.dedup();
        let table = match candidates == targets.members {
            true => Table::new(&targets.points, &targets.points, run)?,
            false => {
                Table::new(&Points::new(targets.frame, &candidates, run)?, &targets.points, run)?
            }
        };
        Ok(Self { targets, candidates, table })
    }

    /// Adds the greedy picks until there are `k` or no candidate is left.
    pub fn extend(&self, picks: &mut Vec<usize>, k: usize, run: &Run) -> Result<()> {
        let rows = self.rows(picks);
        let mut is_open = vec![true; self.candidates.len()];
        rows.iter().for_each(|&row| is_open[row] = false);
        let open: Vec<usize> = (0..is_open.len()).filter(|&row| is_open[row]).collect();
        let (_, nearest) = self.table.nearest(rows.iter().copied());
        let added =
            greedy(&self.table, &open, &self.targets.weights, nearest, k - rows.len(), run)?;
        picks.extend(added.into_iter().map(|(_, row)| self.candidates[row]));
        Ok(())
    }

    /// Makes every swap that helps, charging for wrong labels, and says whether there was one.
    pub fn swap(&self, picks: &mut [usize], run: &Run) -> Result<bool> {
        let mut rows = self.rows(picks);
        let price = || (LABEL_PRICE * self.mean_distance(&rows)) as f32;
        let has_changed = match &self.targets.problem.classes {
            None => self.descend(|_| |_| 0.0, &mut rows, run)?,
            Some(classes) => {
                let price = *self.targets.label_price.get_or_init(price);
                let charges = |candidate: usize| {
                    let (class, others) =
                        (classes[self.candidates[candidate]], &self.targets.classes);
                    move |target: usize| price * f32::from(class != others[target])
                };
                self.descend(charges, &mut rows, run)?
            }
        };
        self.store(&rows, picks);
        Ok(has_changed)
    }

    /// Moves picks to suit the neighbour graph, adding at most the share `budget` to the distances.
    pub fn follow_graph(&self, picks: &mut [usize], budget: f64, run: &Run) -> Result<()> {
        let has_choice = picks.len() > 1 && picks.len() < self.candidates.len();
        let has_graph = self.candidates.len() >= Affinity::MIN_CANDIDATES;
        if !(self.targets.problem.uses_graph && has_choice && has_graph) {
            return Ok(());
        }
        let affinity = Affinity::new(&self.table, run)?;
        let mut rows = self.rows(picks);
        let (slots, distances) = self.table.nearest(rows.iter().copied());
        let mismatches =
            (0..slots.len()).map(|t| affinity.charges(rows[slots[t] as usize], 1.0)(t));
        let (mismatch, distance) = (self.targets.mean(mismatches), self.targets.mean(distances));
        for share in GRAPH_SHARES {
            let price = (share * distance / mismatch.max(MIN_MISMATCH)) as f32;
            let charges = |candidate| affinity.charges(candidate, price);
            self.descend(charges, &mut rows, run)?;
            if self.mean_distance(&rows) <= (1.0 + budget) * distance {
                self.store(&rows, picks);
                break;
            }
        }
        Ok(())
    }

    /// `charges` gives, for a candidate, what each target costs beyond its distance.
    fn descend<Charge: Fn(usize) -> f32>(
        &self,
        charges: impl Fn(usize) -> Charge + Sync,
        rows: &mut [usize],
        run: &Run,
    ) -> Result<bool> {
        let classes = self.candidates.iter().map(|&c| self.targets.problem.class(c)).collect();
        let rules = BoardRules { board: self, classes, charges };
        descend(&self.table, &self.targets.weights, &rules, rows, run)
    }

    fn mean_distance(&self, rows: &[usize]) -> f64 {
        self.targets.mean(self.table.nearest(rows.iter().copied()).1)
    }

    fn rows(&self, picks: &[usize]) -> Vec<usize> {
        picks.iter().map(|&pick| self.candidates.partition_point(|&other| other < pick)).collect()
    }

    fn store(&self, rows: &[usize], picks: &mut [usize]) {
        picks.iter_mut().zip(rows).for_each(|(pick, &row)| *pick = self.candidates[row]);
    }
}

struct BoardRules<'a, Charges> {
    board: &'a Board<'a>,
    /// By candidate.
    classes: Vec<usize>,
    charges: Charges,
}

impl<Charges, Charge> Rules for BoardRules<'_, Charges>
where
    Charges: Fn(usize) -> Charge + Sync,
    Charge: Fn(usize) -> f32,
{
    #[inline(always)]
    fn charges(&self, candidate: usize) -> impl Fn(usize) -> f32 {
        (self.charges)(candidate)
    }

    fn allows(&self, picks: &[usize], slot: usize, candidate: usize) -> bool {
        let (problem, pick) = (self.board.targets.problem, picks[slot]);
        let replaces = |&other: &usize| other != pick && self.classes[other] == self.classes[pick];
        !problem.fixed[self.board.candidates[pick]]
            && (!problem.covers_classes || replaces(&candidate) || picks.iter().any(replaces))
    }
}
