//! Active-set Newton steps, for small faces and the penalties that are made of ‖·‖₁.
//!
//! With the face's signs fixed the objective is smooth in the magnitudes, so a step minimises its
//! exact quadratic model over magnitudes of 0 or more.

use super::bounded;
use super::face::{Variable, scatter};
use super::factor::damped_cholesky;
use super::hessian::face_hessian;
use super::newton::Step;
use super::problem::Problem;
use crate::bags::solver::fit::Fit;
use crate::bags::solver::sparsity::Sparsity;
use crate::linalg::simd::dot;
use crate::run::{Result, Run};

pub(super) fn step(
    problem: &mut Problem,
    fit: &Fit,
    face: Vec<Variable>,
    run: &Run,
) -> Result<Step> {
    let (face, unbounded) = by_security(face, problem.sparsity);
    let factor = damped_cholesky(|| face_hessian(problem, fit, &face, run), run)?;
    let slopes: Vec<f64> = face.iter().map(|variable| variable.slope).collect();
    let floors: Vec<f64> = face[unbounded..].iter().map(|variable| -variable.magnitude).collect();
    let step = bounded::minimize(factor, &slopes, &floors, run)?;
    let signed = face.iter().zip(&step).map(|(variable, step)| variable.sign * step);
    let change = problem.point(scatter(problem, &face, signed), &[], run)?;
    Ok(Step { change, slope: dot(&slopes, &step) })
}

/// Puts the variables that are likeliest to leave the face last, where that costs least.
///
/// Also counts the first ones, which need no bound: alone in its block, a weight pays μα², which
/// is smooth through 0.
fn by_security(face: Vec<Variable>, sparsity: Sparsity) -> (Vec<Variable>, usize) {
    let (mut ordered, mut bounded) = (Vec::new(), Vec::new());
    for block in face.chunk_by(|a, b| a.block == b.block) {
        let total =
            block.iter().map(|variable| variable.magnitude).sum::<f64>() + f64::MIN_POSITIVE;
        match (sparsity, block) {
            (Sparsity::Entries, _) => bounded.extend(block.iter().map(|own| (own.magnitude, *own))),
            (_, [alone]) => ordered.push(*alone),
            _ => bounded.extend(block.iter().map(|own| (own.magnitude / total, *own))),
        }
    }
    bounded.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.slope.total_cmp(&b.1.slope)));
    let unbounded = ordered.len();
    ordered.extend(bounded.into_iter().map(|(_, variable)| variable));
    (ordered, unbounded)
}
