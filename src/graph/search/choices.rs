//! The neighbours that a search chose, without their distances.

use crate::run::{Result, memory};

/// Fills the list of a sample that can be in no mutual pair.
const NONE: u32 = u32::MAX;

/// A list for each sample, in rising order of index.
pub(in crate::graph) struct Choices {
    /// The length of a list.
    pub(in crate::graph) each: usize,
    indices: Vec<u32>,
}

impl Choices {
    pub(super) fn new(samples: usize, each: usize) -> Result<Self> {
        // Each entry later becomes a candidate, a pair, a distance and an edge.
        memory::ensure::<[u64; 6]>(&[samples, each], "this many neighbours of every sample")?;
        Ok(Self { each, indices: vec![NONE; samples * each] })
    }

    pub(super) fn set(&mut self, sample: u32, chosen: impl IntoIterator<Item = u32>) {
        let list = &mut self.indices[sample as usize * self.each..][..self.each];
        list.iter_mut().zip(chosen).for_each(|(entry, index)| *entry = index);
        list.sort_unstable();
    }

    fn of(&self, sample: u32) -> &[u32] {
        &self.indices[sample as usize * self.each..][..self.each]
    }

    /// Each sample with each of its neighbours, in order.
    pub(in crate::graph) fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        let lists = self.indices.chunks(self.each.max(1)).zip(0..);
        let pairs = lists.flat_map(|(list, sample)| list.iter().map(move |&other| [sample, other]));
        pairs.filter(|pair| pair[1] != NONE)
    }

    /// The pairs that chose each other, once each.
    pub(in crate::graph) fn mutual_pairs(&self) -> Vec<[u32; 2]> {
        self.pairs().filter(|&[i, j]| i < j && self.of(j).binary_search(&i).is_ok()).collect()
    }
}
