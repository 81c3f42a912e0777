//! Finds the atoms that could break a group: those that overload an edge of its spanning tree.

use faer::{Mat, MatRef};

use super::Fused;
use crate::linalg::simd::{dot, vectorized};
use crate::linalg::{self, Real, slice};
use crate::run::{Result, Run, memory};

/// Loads that are checked against the atoms in one pass.
const PENDING_LOADS: usize = 96;
const BLOCK: usize = 256;

/// Looks for each group's loads f and atoms a with |aᵀf| above a capacity. It works in single
/// precision, and errs towards finding them.
pub(super) struct Overloads<'a> {
    fused: &'a Fused<'a>,
    /// The atoms to try, rising.
    probes: &'a [usize],
    capacity: f64,
    /// By group: the atoms found.
    found: Vec<Vec<usize>>,
    /// Each atom found counts for its group's size.
    sizes: Vec<usize>,
    entries: usize,
    /// For each load that waits: its group, and the capacity over its length.
    pending: Vec<(usize, f64)>,
    directions: Vec<f32>,
}

impl<'a> Overloads<'a> {
    pub fn new(fused: &'a Fused<'a>, probes: &'a [usize], capacity: f64) -> Self {
        let (found, sizes, pending, directions) = Default::default();
        Self { fused, probes, capacity, found, sizes, entries: 0, pending, directions }
    }

    /// Takes the next group's loads. Gives up, with false, once the atoms found and their groups'
    /// members make more than `most` pairs.
    pub fn add(&mut self, loads: MatRef<f64>, most: usize, run: &Run) -> Result<bool> {
        self.found.push(Vec::new());
        self.sizes.push(loads.ncols() + 1);
        for load in loads.col_iter().map(slice) {
            let length = dot(load, load).sqrt();
            // Cauchy-Schwarz clears most of them.
            if self.fused.targets.reach * length <= self.capacity {
                continue;
            }
            self.pending.push((self.found.len() - 1, self.capacity / length));
            let shrink = 1.0 / length;
            self.directions.extend(load.iter().map(|entry| (entry * shrink) as f32));
            if self.pending.len() == PENDING_LOADS && self.flush(run)? > most {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// For each group, the atoms that overload it, rising.
    pub fn finish(mut self, run: &Run) -> Result<Vec<Vec<usize>>> {
        self.flush(run)?;
        Ok(self.found)
    }

    /// Checks the loads that wait, and returns the number of pairs so far.
    pub fn flush(&mut self, run: &Run) -> Result<usize> {
        let Some(least) = self.pending.iter().map(|load| load.1).reduce(f64::min) else {
            return Ok(self.entries);
        };
        let is_long = |atom: &usize| self.fused.targets.length(*atom) >= least * least;
        let probes: Vec<usize> = self.probes.iter().copied().filter(is_long).collect();
        let blocks = run.map(probes.chunks(BLOCK), |block| self.in_block(block, run))?;
        for (position, loads) in self.pending.chunk_by(|a, b| a.0 == b.0).enumerate() {
            let (found, size) = (&mut self.found[loads[0].0], self.sizes[loads[0].0]);
            let before = found.len();
            found.extend(blocks.iter().flat_map(|block| &block[position]));
            found.sort();
            found.dedup();
            self.entries += (found.len() - before) * size;
        }
        // The callers go on to hold a pull and an offset for each.
        memory::ensure::<f64>(&[3, self.entries], "the edges that break")?;
        self.pending.clear();
        self.directions.clear();
        Ok(self.entries)
    }

    /// For each group that has loads waiting, those of these atoms that overload one.
    fn in_block(&self, block: &[usize], run: &Run) -> Result<Vec<Vec<usize>>> {
        let atoms: Mat<f32> = self.fused.atoms.load(block, run)?;
        let (dim, count) = (atoms.nrows(), self.pending.len());
        let directions = MatRef::from_column_major_slice(&self.directions, dim, count);
        let flows = linalg::product(atoms.transpose(), directions, run)?;
        let rounding =
            4.0 * <f32 as Real>::EPSILON * (dim as f64).sqrt() * self.fused.targets.reach;
        let (mut flows, mut overloaded) = (flows.col_iter().map(slice), vec![false; block.len()]);
        let of_group = |loads: &[(usize, f64)]| {
            overloaded.fill(false);
            for (&(_, limit), flows) in loads.iter().zip(&mut flows) {
                let (limit, pairs) = ((limit - rounding) as f32, overloaded.iter_mut().zip(flows));
                vectorized(
                    #[inline(always)]
                    || pairs.for_each(|(over, flow)| *over |= flow.abs() > limit || flow.is_nan()),
                );
            }
            block.iter().zip(&overloaded).filter(|pair| *pair.1).map(|pair| *pair.0).collect()
        };
        Ok(self.pending.chunk_by(|a, b| a.0 == b.0).map(of_group).collect())
    }
}
