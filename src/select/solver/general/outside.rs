//! The pulls of the rows outside the working set, most of them bounded without forming the row.
//!
//! Flows along a similarity component's tree can move its residuals towards their mean: all the way
//! if the edges allow, and by Cauchy-Schwarz that depends only on the atom's length. With R' the
//! result, aᵀ(R'R'ᵀ)a bounds the squared pull of every atom up to that length.

use faer::{Mat, MatRef};

use super::Explicit;
use super::strands::Strands;
use crate::linalg::simd::{add_scaled, dot, scale};
use crate::linalg::{self, column_dots, product};
use crate::run::{Result, Run};
use crate::select::solver::fusion::Fusion;
use crate::select::solver::groups::Groups;
use crate::select::solver::problem::{NEAR, Penalties};

/// Each pass of the bound serves atoms this many times shorter than the last.
const LENGTH_RATIO: f64 = 2.5;
const BLOCK: usize = 256;

/// Each sample's pull, or below [`NEAR`] a bound on it; 0 if it is `inside` or no candidate.
/// `components` are those of the diversity graph.
pub(super) fn pulls(
    explicit: &Explicit,
    inside: &[usize],
    residual: MatRef<f64>,
    components: &Groups,
    run: &Run,
) -> Result<Vec<f64>> {
    let is_outside =
        |i: &usize| explicit.problem.candidates[*i] && inside.binary_search(i).is_err();
    let (linked, mut alone): (Vec<usize>, Vec<usize>) =
        (0..explicit.count()).filter(is_outside).partition(|&i| components.around(i).len() > 1);
    let mut pulls = vec![0.0; explicit.count()];
    bound(explicit, &mut alone, residual, &mut pulls, run)?;

    let rest = [linked.as_slice(), &alone].concat();
    let outflows = Strands::at_zero(explicit, linked, residual, run)?.outflows();
    let atoms = linalg::columns(explicit.vectors.as_ref(), &rest);
    let measured = explicit.pulls(atoms.as_ref(), residual, outflows.as_ref(), run)?;
    rest.iter().zip(measured).for_each(|(&sample, pull)| pulls[sample] = pull);
    Ok(pulls)
}

/// Takes from `doubtful` the samples whose pull has a bound below [`NEAR`], and records that.
fn bound(
    explicit: &Explicit,
    doubtful: &mut Vec<usize>,
    residual: MatRef<f64>,
    pulls: &mut [f64],
    run: &Run,
) -> Result<()> {
    // A pass costs as much as measuring this many rows.
    let worthwhile = 2 * residual.nrows() + BLOCK;
    if doubtful.len() < worthwhile {
        return Ok(());
    }
    let Penalties { sparsity, locality, .. } = explicit.penalties;
    let (groups, weights) = (Groups::new(&explicit.problem.similarity), explicit.problem.weights);
    let fusion = Fusion::new(
        linalg::columns(residual, &groups.nodes),
        &groups,
        0..groups.count(),
        Some(weights),
    );
    let strains = fusion.strains();
    let length = |sample: usize| {
        dot(explicit.vectors.col_as_slice(sample), explicit.vectors.col_as_slice(sample)).sqrt()
    };
    let mut reach = doubtful.iter().map(|&sample| length(sample)).fold(0.0, f64::max);
    loop {
        let served: Vec<usize> =
            doubtful.iter().copied().filter(|&sample| length(sample) <= reach).collect();
        if served.len() < worthwhile {
            return Ok(());
        }
        let mut smoothed = residual.to_owned();
        for (j, &group) in groups.of.iter().enumerate() {
            let share = (locality / (reach * strains[group])).min(1.0);
            scale(smoothed.col_as_slice_mut(j), (1.0 - share) * weights[j].sqrt());
            add_scaled(
                smoothed.col_as_slice_mut(j),
                share * weights[j].sqrt(),
                fusion.means.col_as_slice(group),
            );
        }
        let form = linalg::symmetric_product(smoothed.as_ref(), smoothed.transpose(), run)?;
        let squares = quadratic_forms(explicit, &served, &form, run)?;
        served.iter().zip(squares).for_each(|(&sample, square)| {
            pulls[sample] = square.max(f64::MIN_POSITIVE).sqrt() / sparsity
        });
        doubtful.retain(|&sample| pulls[sample] >= NEAR);
        if strains.iter().all(|strain| reach * strain <= locality) {
            return Ok(());
        }
        reach /= LENGTH_RATIO;
    }
}

fn quadratic_forms(
    explicit: &Explicit,
    samples: &[usize],
    form: &Mat<f64>,
    run: &Run,
) -> Result<Vec<f64>> {
    let parts = run.map(samples.chunks(BLOCK), |block| {
        let atoms = linalg::columns(explicit.vectors.as_ref(), block);
        Ok(column_dots(atoms.as_ref(), product(form.as_ref(), atoms.as_ref(), run)?.as_ref()))
    })?;
    Ok(parts.concat())
}
