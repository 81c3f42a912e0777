//! Reranks by exact distance each shortlist that holds more candidates than are wanted.

use super::NeighborLists;
use super::balls::{Balls, Limits};
use crate::data::rows_a_task;
use crate::linalg::simd::vectorized;
use crate::neighbors::tiles::{LaneSet, lanes_where};
use crate::neighbors::{
    ExactDistance, LANES, Lanes, Panel, Quantized, Shortlists, TILE_ROWS, Tile, TileSpace, TopK,
    measure,
};
use crate::run::{ENTRY_WORK, Result, Run, memory, task_size};
use crate::space::Samples;

pub(super) struct Rerank<'a> {
    pub samples: &'a Samples<'a>,
    pub codes: &'a Quantized,
    /// The samples that the search compared.
    pub order: &'a [u32],
    pub balls: Option<Balls<'a>>,
    /// Whether the list of a sample that can be in no mutual pair may stay empty.
    pub mutual_only: bool,
    /// If not, a list that overflowed is taken as it is.
    pub exact: bool,
}

impl Rerank<'_> {
    /// Sets each sample's neighbours.
    pub(super) fn choose(
        &self,
        lists: &Shortlists,
        neighbors: &mut NeighborLists,
        run: &Run,
    ) -> Result<()> {
        let (mut ambiguous, mut overflowing, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
        let (samples, mut work) = (self.samples, 0);
        for (step, &query) in self.order.iter().enumerate() {
            if step % 1024 == 1023 {
                run.check()?;
            }
            let list = lists.of(query);
            candidates.clear();
            candidates.extend(list.iter().map(|entry| entry.1));
            if list.len() == lists.wanted {
                neighbors.set([query], &candidates);
            } else if self.exact && lists.overflowed(&list) {
                overflowing.push(query);
            } else if !list.is_empty() {
                // A list never holds its owner, so this takes no lock twice.
                let is_mutual = |&(key, other): &(f32, u32)| key <= lists.ceiling(other);
                if !self.mutual_only || list.iter().any(is_mutual) {
                    ambiguous.push(query);
                    work += list.len() * (samples.dim() + 32);
                }
            }
        }
        let size = task_size(work * ENTRY_WORK / ambiguous.len().max(1));
        let parts = run.map(ambiguous.chunks(size), |queries| {
            let mut pairs = Vec::new();
            for &query in queries {
                pairs.extend(lists.of(query).iter().map(|entry| [query, entry.1]));
            }
            let mut distances = ExactDistance::new(samples).measure_all(&pairs).into_iter();
            let (mut top_k, mut chosen) = (TopK::new(lists.side, lists.wanted), Vec::new());
            for list in pairs.chunk_by(|a, b| a[0] == b[0]) {
                list.iter().zip(&mut distances).for_each(|(pair, d)| top_k.offer(pair[1], d));
                chosen.extend(top_k.finish().map(|(other, _)| other));
            }
            Ok(chosen)
        })?;
        neighbors.set(ambiguous, &parts.concat());
        if overflowing.is_empty() {
            return Ok(());
        }
        let ceilings = Vec::from_iter((0..samples.count() as u32).map(|at| lists.ceiling(at)));
        let mut all = self.order.to_vec();
        all.sort_unstable();
        let parts = run.map(overflowing.chunks(LANES), |queries| {
            Overflow::new(self, lists, &ceilings, queries).choose(&all, run)
        })?;
        parts.into_iter().for_each(|(queries, chosen)| neighbors.set(queries, &chosen));
        Ok(())
    }
}

/// A panel of samples whose lists overflowed. The others are screened once more, and each that
/// passes is measured.
struct Overflow<'a> {
    rerank: &'a Rerank<'a>,
    lists: &'a Shortlists<'a>,
    /// By sample, the greatest key that a true neighbour of it can have.
    ceilings: &'a [f32],
    queries: &'a [u32],
    panel: Panel<'a>,
    limits: [f32; LANES],
}

impl<'a> Overflow<'a> {
    fn new(
        rerank: &'a Rerank,
        lists: &'a Shortlists,
        ceilings: &'a [f32],
        queries: &'a [u32],
    ) -> Self {
        let mut limits = [f32::NEG_INFINITY; LANES];
        limits.iter_mut().zip(queries).for_each(|(limit, &at)| *limit = ceilings[at as usize]);
        Self { rerank, lists, ceilings, queries, panel: Panel::new(rerank.codes, queries), limits }
    }

    /// The queries that need lists, and those lists. `all` is rising.
    fn choose(&self, all: &[u32], run: &Run) -> Result<(Vec<u32>, Vec<u32>)> {
        let Rerank { samples, codes, mutual_only, .. } = *self.rerank;
        let mut space = Vec::new();
        let reached = self.within_reach(&mut space);
        let (mut passed, mut needed) = (Vec::new(), if mutual_only { 0 } else { u32::MAX });
        for rows in reached.as_deref().unwrap_or(all).chunks(TILE_ROWS) {
            run.check()?;
            needed |= self.screen(&self.panel.tile(codes, rows, &mut space), &mut passed);
        }
        passed.retain(|(_, lanes)| lanes & needed != 0);

        let (matrix, dim) = (samples.matrix(), samples.dim());
        let mut own_rows = memory::filled(0.0, self.queries.len() * dim, "a block of samples")?;
        matrix
            .read_rows(&Vec::from_iter(self.queries.iter().map(|&at| at as usize)), &mut own_rows);
        let mut top_ks: [_; LANES] =
            std::array::from_fn(|_| TopK::new(self.lists.side, self.lists.wanted));
        for part in passed.chunks(rows_a_task(dim)) {
            run.check()?;
            matrix.for_each_row(&Vec::from_iter(part.iter().map(|e| e.0 as usize)), |at, row| {
                let (other, lanes) = part[at];
                for lane in LaneSet(lanes & needed).filter(|&lane| self.queries[lane] != other) {
                    let distance = measure(&own_rows[lane * dim..][..dim], row, samples.scale());
                    top_ks[lane].offer_in_order(other, distance);
                }
            });
        }
        let (mut queries, mut chosen) = (Vec::new(), Vec::new());
        for lane in LaneSet(needed).take_while(|&lane| lane < self.queries.len()) {
            queries.push(self.queries[lane]);
            chosen.extend(top_ks[lane].finish().map(|(other, _)| other));
        }
        Ok((queries, chosen))
    }

    /// The samples that the balls do not rule out, rising.
    fn within_reach(&self, space: &mut TileSpace) -> Option<Vec<u32>> {
        let (balls, mut rows) = (self.rerank.balls.as_ref()?, Vec::new());
        let of_samples = |_: &[u32]| f32::NEG_INFINITY;
        let limits = Limits { side: self.lists.side, of_lanes: self.limits, of_samples };
        balls.within_reach(&self.panel, 0..self.rerank.order.len(), &[limits], space, &mut rows);
        rows.sort_unstable();
        Some(rows)
    }

    /// Appends each row that may be a neighbour, with a bit for each lane whose it may be. Returns
    /// the lanes that may in turn be such a row's neighbour.
    fn screen(&self, tile: &Tile, passed: &mut Vec<(u32, u32)>) -> u32 {
        let sign = self.lists.side.sign();
        vectorized(
            #[inline(always)]
            || {
                let mut mutual = 0;
                for (Lanes(line), &row) in tile.lines.iter().zip(tile.rows) {
                    let LaneSet(lanes) = lanes_where(|lane| sign * line[lane] <= self.limits[lane]);
                    if lanes != 0 {
                        passed.push((row, lanes));
                        let ceiling = self.ceilings[row as usize];
                        mutual |= lanes & lanes_where(|lane| sign * line[lane] <= ceiling).0;
                    }
                }
                mutual
            },
        )
    }
}
