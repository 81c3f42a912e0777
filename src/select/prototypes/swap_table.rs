//! One table of distances from candidates to clients, and the moves that can be made on it.
//!
//! Picks come and go as samples. Inside they are rows of the table.

use std::sync::OnceLock;

use super::UNLABELED;
use super::diffusion::Diffusion;
use super::problem::{Problem, differ};
use super::swaps::{Rules, local_search};
use crate::neighbors::{Points, Quantizer, Table};
use crate::run::{Result, Run};
use crate::select::coverage::greedy::greedy;

/// A wrong label costs this many times the mean distance to a pick.
const LABEL_PENALTY: f64 = 0.6;
/// The graph's penalties come to this share of the distances.
const GRAPH_SHARE: f64 = 0.11;
/// Where the picks already follow the graph, what mismatch is left must not be magnified.
const MIN_MISMATCH: f64 = 0.02;

/// The weighted samples whose costs are summed.
pub struct Clients<'a> {
    pub problem: &'a Problem<'a>,
    pub quantizer: &'a Quantizer<'a>,
    pub members: Vec<usize>,
    pub weights: Vec<f32>,
    pub points: Points<'a>,
    classes: Vec<usize>,
    /// Set by the first picks, so that every table on these clients has the same objective.
    label_penalty: OnceLock<f32>,
}

impl<'a> Clients<'a> {
    /// `pool` holds samples, in rising order, with their weights.
    pub fn new(
        problem: &'a Problem<'a>,
        quantizer: &'a Quantizer<'a>,
        pool: Vec<(usize, f64)>,
        run: &Run,
    ) -> Result<Self> {
        let (members, weights): (Vec<_>, _) = pool.iter().map(|&(i, w)| (i, w as f32)).unzip();
        let points = Points::new(quantizer, &members, run)?;
        let classes = members.iter().map(|&member| problem.class(member)).collect();
        Ok(Self {
            problem,
            quantizer,
            members,
            weights,
            points,
            classes,
            label_penalty: OnceLock::new(),
        })
    }

    /// The weighted mean of a value for each client.
    pub fn mean(&self, values: impl IntoIterator<Item = f32>) -> f64 {
        let weights = || self.weights.iter().map(|&weight| f64::from(weight));
        let sum: f64 = weights().zip(values).map(|(weight, value)| weight * f64::from(value)).sum();
        sum / weights().sum::<f64>().max(f64::MIN_POSITIVE)
    }
}

pub struct SwapTable<'a> {
    clients: &'a Clients<'a>,
    /// Samples, in rising order.
    candidates: Vec<usize>,
    table: Table,
}

impl<'a> SwapTable<'a> {
    /// A table on which `picks` can be swapped for `others`.
    pub fn new(clients: &'a Clients, picks: &[usize], others: &[usize], run: &Run) -> Result<Self> {
        let mut candidates = [picks, others].concat();
        candidates.sort_unstable();
        candidates.dedup();
        let table = match candidates == clients.members {
            true => Table::new(&clients.points, &clients.points, run)?,
            false => Table::new(
                &Points::new(clients.quantizer, &candidates, run)?,
                &clients.points,
                run,
            )?,
        };
        Ok(Self { clients, candidates, table })
    }

    /// Adds the greedy picks until there are `k` or no candidate is left.
    pub fn extend(&self, picks: &mut Vec<usize>, k: usize, run: &Run) -> Result<()> {
        let rows = self.rows(picks);
        let mut is_open = vec![true; self.candidates.len()];
        rows.iter().for_each(|&row| is_open[row] = false);
        let open: Vec<usize> = (0..is_open.len()).filter(|&row| is_open[row]).collect();
        let (_, nearest) = self.table.nearest(rows.iter().copied());
        let added =
            greedy(&self.table, &open, &self.clients.weights, nearest, k - rows.len(), run)?;
        picks.extend(added.into_iter().map(|(_, row)| self.candidates[row]));
        Ok(())
    }

    /// Makes every swap that helps, with a penalty for wrong labels, and says whether there was one.
    pub fn swap(&self, picks: &mut [usize], run: &Run) -> Result<bool> {
        let mut rows = self.rows(picks);
        let strength = || (LABEL_PENALTY * self.mean_distance(&rows)) as f32;
        let has_changed = match &self.clients.problem.classes {
            None => self.local_search(|_| |_| 0.0, &mut rows, None, run)?,
            Some(classes) => {
                let strength = *self.clients.label_penalty.get_or_init(strength);
                let penalties = |candidate: usize| {
                    let (class, others) =
                        (classes[self.candidates[candidate]], &self.clients.classes);
                    move |client: usize| strength * f32::from(differ(class, others[client]))
                };
                self.local_search(penalties, &mut rows, None, run)?
            }
        };
        self.store(&rows, picks);
        Ok(has_changed)
    }

    /// Moves picks to suit the neighbour graph, adding at most the share `budget` to the distances.
    pub fn follow_graph(&self, picks: &mut [usize], budget: f64, run: &Run) -> Result<()> {
        let has_choice = picks.len() > 1 && picks.len() < self.candidates.len();
        let has_graph = self.candidates.len() >= Diffusion::MIN_CANDIDATES;
        if !(self.clients.problem.uses_graph && has_choice && has_graph) {
            return Ok(());
        }
        let diffusion = Diffusion::new(&self.table, run)?;
        let mut rows = self.rows(picks);
        let (slots, distances) = self.table.nearest(rows.iter().copied());
        let mismatches =
            (0..slots.len()).map(|t| diffusion.penalties(rows[slots[t] as usize], 1.0)(t));
        let (mismatch, distance) = (self.clients.mean(mismatches), self.clients.mean(distances));
        let strength = (GRAPH_SHARE * distance / mismatch.max(MIN_MISMATCH)) as f32;
        let penalties = |candidate| diffusion.penalties(candidate, strength);
        self.local_search(penalties, &mut rows, Some(budget), run)?;
        self.store(&rows, picks);
        Ok(())
    }

    /// `penalties` gives, for a candidate, what each client costs beyond its distance.
    fn local_search<Penalty: Fn(usize) -> f32>(
        &self,
        penalties: impl Fn(usize) -> Penalty + Sync,
        rows: &mut [usize],
        budget: Option<f64>,
        run: &Run,
    ) -> Result<bool> {
        let classes = self.candidates.iter().map(|&c| self.clients.problem.class(c)).collect();
        let rules = TableRules { swaps: self, classes, penalties };
        local_search(&self.table, &self.clients.weights, &rules, rows, budget, run)
    }

    fn mean_distance(&self, rows: &[usize]) -> f64 {
        self.clients.mean(self.table.nearest(rows.iter().copied()).1)
    }

    fn rows(&self, picks: &[usize]) -> Vec<usize> {
        picks.iter().map(|&pick| self.candidates.partition_point(|&other| other < pick)).collect()
    }

    fn store(&self, rows: &[usize], picks: &mut [usize]) {
        picks.iter_mut().zip(rows).for_each(|(pick, &row)| *pick = self.candidates[row]);
    }
}

struct TableRules<'a, Penalties> {
    swaps: &'a SwapTable<'a>,
    /// By candidate.
    classes: Vec<usize>,
    penalties: Penalties,
}

impl<Penalties, Penalty> Rules for TableRules<'_, Penalties>
where
    Penalties: Fn(usize) -> Penalty + Sync,
    Penalty: Fn(usize) -> f32,
{
    #[inline(always)]
    fn penalties(&self, candidate: usize) -> impl Fn(usize) -> f32 {
        (self.penalties)(candidate)
    }

    fn allows(&self, picks: &[usize], slot: usize, candidate: usize) -> bool {
        let (problem, pick) = (self.swaps.clients.problem, picks[slot]);
        let replaces = |&other: &usize| other != pick && self.classes[other] == self.classes[pick];
        !problem.fixed[self.swaps.candidates[pick]]
            && (!problem.covers_classes
                || self.classes[pick] == UNLABELED
                || replaces(&candidate)
                || picks.iter().any(replaces))
    }
}
