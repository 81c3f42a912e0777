//! The neighbours that a search chose, without their distances.

use crate::neighbors::Side;
use crate::run::{ENTRY_WORK, Result, Run, blocks, memory, task_size};

/// Fills the list of a sample that can be in no mutual pair.
const NONE: u32 = u32::MAX;

/// A list for each sample, in rising order of index.
pub(crate) struct NeighborLists {
    pub(super) side: Side,
    /// The length of a list.
    pub(crate) each: usize,
    indices: Vec<u32>,
}

impl NeighborLists {
    pub(super) fn new(samples: usize, side: Side, each: usize) -> Result<Self> {
        // Each entry later becomes a candidate, a pair, a distance and an edge.
        memory::ensure::<[u64; 6]>(&[samples, each], "this many neighbours of every sample")?;
        Ok(Self { side, each, indices: vec![NONE; samples * each] })
    }

    /// Sets the lists of `queries` from `chosen`, which holds them one after another.
    pub(super) fn set(&mut self, queries: impl IntoIterator<Item = u32>, chosen: &[u32]) {
        for (query, chosen) in queries.into_iter().zip(chosen.chunks(self.each)) {
            let list = &mut self.indices[query as usize * self.each..][..self.each];
            list.copy_from_slice(chosen);
            list.sort_unstable();
        }
    }

    /// Gives each `[copy, original]` the list of its original.
    pub(super) fn extend_to(&mut self, copies: &[[u32; 2]]) {
        for pair in copies {
            let [copy, original] = pair.map(|sample| sample as usize * self.each);
            self.indices.copy_within(original..original + self.each, copy);
        }
    }

    fn of(&self, sample: u32) -> &[u32] {
        &self.indices[sample as usize * self.each..][..self.each]
    }

    /// Each sample with each of its neighbours, in order.
    pub(crate) fn pairs(&self, run: &Run) -> Result<Vec<[u32; 2]>> {
        self.pairs_where(|_| true, run)
    }

    /// The pairs that chose each other, once each.
    pub(crate) fn mutual_pairs(&self, run: &Run) -> Result<Vec<[u32; 2]>> {
        self.pairs_where(|[i, j]| i < j && self.of(j).binary_search(&i).is_ok(), run)
    }

    fn pairs_where(
        &self,
        is_wanted: impl Fn([u32; 2]) -> bool + Sync,
        run: &Run,
    ) -> Result<Vec<[u32; 2]>> {
        let each = self.each.max(1);
        let parts = run.map(
            blocks(self.indices.len() / each, task_size(4 * each * ENTRY_WORK)),
            |samples| {
                let mut pairs = Vec::new();
                for sample in samples.start as u32..samples.end as u32 {
                    let own = self.of(sample).iter().map(|&other| [sample, other]);
                    pairs.extend(own.filter(|&pair| pair[1] != NONE && is_wanted(pair)));
                }
                Ok(pairs)
            },
        )?;
        Ok(parts.concat())
    }
}
