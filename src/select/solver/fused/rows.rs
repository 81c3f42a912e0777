//! Whether the edges between rows hold.
//!
//! Flows must make the forces aᵀR on a group's samples equal. Those along a spanning tree nearly
//! always fit. Where they do not, the total-variation prox of the forces finds the best flows.

use faer::{Mat, MatRef};

use super::Fused;
use super::cracks::{Crack, Cracks};
use super::overloads::Overloads;
use super::residual::ResidualMap;
use crate::graph::Graph;
use crate::linalg::simd::add_scaled;
use crate::linalg::{product, slice};
use crate::prox::tv::{TvPlan, Workspace};
use crate::run::{Result, Run};
use crate::select::solver::problem::Penalties;

/// Whether these `groups` of rows hold.
pub(super) fn hold(
    fused: &Fused,
    groups: &[usize],
    map: &ResidualMap,
    cracks: &Cracks,
    penalties: Penalties,
    run: &Run,
) -> Result<bool> {
    let Fused { problem, atoms, targets, .. } = fused;
    let samples: Vec<usize> = (0..problem.weights.len()).collect();
    let mut overloads = Overloads::new(fused, &samples, penalties.diversity);
    let mut members = Vec::new();
    for &group in groups {
        let vectors = problem.features.load(atoms.groups.members(group), run)?;
        let loads = atoms.groups.fusion(group, vectors.clone(), None).loads();
        overloads.add(map.apply(loads, run)?.as_ref(), usize::MAX, run)?;
        members.push(vectors);
    }
    let residual_of_mean = |column_group: usize| {
        let vectors = problem.features.load(targets.groups.members(column_group), run)?;
        map.apply(targets.groups.fusion(column_group, vectors, Some(problem.weights)).means, run)
    };
    let crack_residuals = run.map(&cracks.all, |crack| {
        let (mut residual, mean) = (crack.residual(fused, run)?, residual_of_mean(crack.group)?);
        (0..residual.ncols())
            .for_each(|j| add_scaled(residual.col_as_slice_mut(j), 1.0, mean.col_as_slice(0)));
        Ok(residual)
    })?;
    let graphs = atoms.groups.subgraphs(&problem.dissimilarity, groups)?;
    for (at, suspects) in overloads.finish(run)?.into_iter().enumerate() {
        let holds = |residual: &Mat<f64>, crack: Option<&Crack>| -> Result<bool> {
            let forces = product(residual.transpose(), members[at].as_ref(), run)?;
            let loads = atoms.groups.fusion(groups[at], forces.clone(), None).loads();
            Ok(loads.col_iter().flat_map(slice).all(|load| load.abs() <= penalties.diversity)
                || can_level(forces.as_ref(), &graphs[at], crack, penalties, run)?)
        };
        // A mean overloads no edge unless one of its members does.
        let mut column_groups: Vec<usize> =
            suspects.iter().map(|&j| targets.groups.of[j]).collect();
        column_groups.retain(|&group| cracks.all.iter().all(|crack| crack.group != group));
        column_groups.sort_unstable();
        column_groups.dedup();
        for group in column_groups {
            if !holds(&residual_of_mean(group)?, None)? {
                return Ok(false);
            }
        }
        for (crack, residual) in cracks.all.iter().zip(&crack_residuals) {
            if !holds(residual, Some(crack))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Whether flows can make all columns of `forces`, one for each node of `rows`, equal. In a crack,
/// its own edges carry flows too.
fn can_level(
    forces: MatRef<f64>,
    rows: &Graph,
    crack: Option<&Crack>,
    penalties: Penalties,
    run: &Run,
) -> Result<bool> {
    let (size, count) = forces.shape();
    let (masses, ties) =
        crack.map_or((&[1.0][..], &[][..]), |crack| (&crack.masses, crack.graph.edges()));
    let node = |row: usize, column: usize| row * size + column;
    let between = rows.edges().iter().flat_map(|edge| {
        let (from, to, capacity) =
            (edge.from as usize, edge.to as usize, penalties.diversity * edge.weight);
        (0..size).map(move |j| (node(from, j), node(to, j), capacity * masses[j]))
    });
    let along = ties.iter().flat_map(|edge| {
        let (from, to, capacity) =
            (edge.from as usize, edge.to as usize, penalties.locality * edge.weight);
        (0..count).map(move |i| (node(i, from), node(i, to), capacity))
    });
    let grid = Graph::new(size * count, between.chain(along))?;
    let mut levels: Vec<f64> = forces.col_iter().flat_map(slice).copied().collect();
    let plan = TvPlan::prepare(&grid, Some(&masses.repeat(count)), run)?;
    plan.apply(&mut levels, 1.0, &mut Workspace::default(), run)?;
    Ok(levels.chunks(size).all(|row| row == &levels[..size]))
}
