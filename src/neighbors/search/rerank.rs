//! Reranks by exact distance each shortlist that holds more candidates than are wanted.

use super::NeighborLists;
use crate::neighbors::{
    ExactDistance, LANES, Panel, Quantized, Shortlists, TILE_ROWS, TopK, measure,
};
use crate::run::{ENTRY_WORK, Result, Run, task_size};
use crate::space::Samples;

pub(super) struct Rerank<'a> {
    pub samples: &'a Samples<'a>,
    /// Whether the list of a sample that can be in no mutual pair may stay empty.
    pub mutual_only: bool,
    /// If not, a list that overflowed is taken as it is.
    pub exact: bool,
}

impl Rerank<'_> {
    /// Chooses from each shortlist, and returns the samples whose list overflowed.
    pub(super) fn shortlisted(
        &self,
        lists: &Shortlists,
        neighbors: &mut NeighborLists,
        run: &Run,
    ) -> Result<Vec<u32>> {
        let (mut ambiguous, mut overflowing, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
        let (samples, mut work) = (self.samples, 0);
        for query in 0..samples.count() as u32 {
            if query % 1024 == 1023 {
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
        Ok(overflowing)
    }

    /// Chooses for samples whose list overflowed: screens the `others`, which must be rising, once
    /// more, and measures each that passes.
    pub(super) fn overflowing(
        &self,
        codes: &Quantized,
        lists: &Shortlists,
        queries: &[u32],
        others: &[u32],
        neighbors: &mut NeighborLists,
        run: &Run,
    ) -> Result<()> {
        let (matrix, dim) = (self.samples.matrix(), self.samples.dim());
        let (scale, sign) = (self.samples.scale(), lists.side.sign());
        let parts = run.map(queries.chunks(LANES), |queries| {
            let (panel, mut space) = (Panel::new(codes, queries), Vec::new());
            let (mut own_rows, mut row) = (vec![0.0; queries.len() * dim], vec![0.0; dim]);
            matrix.read_rows(&Vec::from_iter(queries.iter().map(|&at| at as usize)), &mut own_rows);
            let start = |&query: &u32| (lists.ceiling(query), TopK::new(lists.side, lists.wanted));
            let mut lanes: Vec<_> = queries.iter().map(start).collect();
            for rows in others.chunks(TILE_ROWS) {
                for (line, &other) in panel.tile(codes, rows, &mut space).lines.iter().zip(rows) {
                    let mut is_read = false;
                    for (lane, (limit, top_k)) in lanes.iter_mut().enumerate() {
                        if sign * line.0[lane] > *limit || other == queries[lane] {
                            continue;
                        }
                        if !std::mem::replace(&mut is_read, true) {
                            matrix.read_rows(&[other as usize], &mut row);
                        }
                        top_k.offer_in_order(
                            other,
                            measure(&own_rows[lane * dim..][..dim], &row, scale),
                        );
                    }
                }
                run.check()?;
            }
            let chosen = lanes.iter_mut().flat_map(|(_, top_k)| top_k.finish());
            Ok(chosen.map(|(other, _)| other).collect::<Vec<_>>())
        })?;
        neighbors.set(queries.iter().copied(), &parts.concat());
        Ok(())
    }
}
