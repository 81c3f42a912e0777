//! Finds the atoms that could break a component, because the flow that they need on an edge of its
//! spanning tree violates the capacity. It works in single precision, and errs towards finding them.

use faer::{Mat, MatRef};

use super::FusedProblem;
use crate::linalg::simd::{dot, vectorized};
use crate::linalg::{self, Real, slice};
use crate::run::{Result, Run, blocks, memory};
use crate::select::solver::tasks::block_size;

/// Edges that are checked in one pass over the atoms.
const EDGES_A_PASS: usize = 96;

/// For each component, given its edges' `congestions` f, those `atoms` a with some |aᵀf| above
/// `capacity`. Atoms rise. `None` once those found have more than `limit` entries in their
/// components.
pub(super) fn violating_atoms(
    fused: &FusedProblem,
    atoms: &[usize],
    congestions: impl Iterator<Item = Result<Mat<f64>>>,
    capacity: f64,
    limit: usize,
    run: &Run,
) -> Result<Option<Vec<Vec<usize>>>> {
    let mut search = Violations::default();
    for (component, congestions) in congestions.enumerate() {
        let congestions = congestions?;
        search.found.push(Vec::new());
        search.sizes.push(congestions.ncols() + 1);
        for congestion in congestions.col_iter().map(slice) {
            let norm = dot(congestion, congestion).sqrt();
            // Cauchy-Schwarz clears most edges.
            if fused.columns.max_norm * norm <= capacity {
                continue;
            }
            search.pending.push((component, capacity / norm));
            search.directions.extend(congestion.iter().map(|entry| (entry * norm.recip()) as f32));
            if search.pending.len() == EDGES_A_PASS && search.flush(fused, atoms, run)? > limit {
                return Ok(None);
            }
        }
    }
    Ok((search.flush(fused, atoms, run)? <= limit).then_some(search.found))
}

#[derive(Default)]
struct Violations {
    /// By component: the atoms found, and the number of its members.
    found: Vec<Vec<usize>>,
    sizes: Vec<usize>,
    /// The sum of their products.
    entries: usize,
    /// For each edge yet to be checked: its component and capacity / ‖f‖; and f / ‖f‖.
    pending: Vec<(usize, f64)>,
    directions: Vec<f32>,
}

impl Violations {
    /// Checks the pending edges, and returns the number of entries so far.
    fn flush(&mut self, fused: &FusedProblem, atoms: &[usize], run: &Run) -> Result<usize> {
        let least = self.pending.iter().map(|edge| edge.1).fold(f64::INFINITY, f64::min);
        let is_long = |atom: &usize| fused.columns.squared_norm(*atom) >= least * least;
        let atoms: Vec<usize> = atoms.iter().copied().filter(is_long).collect();
        let ranges = blocks(atoms.len(), block_size(atoms.len(), fused.atoms.dim(), EDGES_A_PASS));
        let by_block = run.map(ranges, |block| self.in_block(fused, &atoms[block], run))?;
        for (index, edges) in self.pending.chunk_by(|a, b| a.0 == b.0).enumerate() {
            let (found, size) = (&mut self.found[edges[0].0], self.sizes[edges[0].0]);
            let before = found.len();
            found.extend(by_block.iter().flat_map(|block| &block[index]));
            found.sort();
            found.dedup();
            self.entries += (found.len() - before) * size;
        }
        // The callers go on to hold a score and a deviation for each.
        memory::ensure::<f64>(&[3, self.entries], "the edges that break")?;
        self.pending.clear();
        self.directions.clear();
        Ok(self.entries)
    }

    /// For each component with pending edges, the atoms of this block that violate one.
    fn in_block(
        &self,
        fused: &FusedProblem,
        block: &[usize],
        run: &Run,
    ) -> Result<Vec<Vec<usize>>> {
        let (atoms, dim) = (fused.atoms.load::<f32>(block, run)?, fused.atoms.dim());
        let directions = MatRef::from_column_major_slice(&self.directions, dim, self.pending.len());
        let flows = linalg::product(atoms.transpose(), directions, run)?;
        let rounding = 4.0 * <f32 as Real>::EPSILON * (dim as f64).sqrt() * fused.columns.max_norm;
        let (mut flows, mut violates) = (flows.col_iter().map(slice), vec![false; block.len()]);
        let of_component = |edges: &[(usize, f64)]| {
            violates.fill(false);
            for (&(_, limit), flows) in edges.iter().zip(&mut flows) {
                let (limit, pairs) = ((limit - rounding) as f32, violates.iter_mut().zip(flows));
                vectorized(
                    #[inline(always)]
                    || pairs.for_each(|(over, flow)| *over |= flow.abs() > limit || flow.is_nan()),
                );
            }
            block.iter().zip(&violates).filter(|pair| *pair.1).map(|pair| *pair.0).collect()
        };
        Ok(self.pending.chunk_by(|a, b| a.0 == b.0).map(of_component).collect())
    }
}
