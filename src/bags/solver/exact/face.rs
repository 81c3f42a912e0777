//! The weights that a step may move: those that are not zero, and the zeros that most want to.

use faer::Mat;

use super::problem::Problem;
use crate::bags::solver::sparsity::Sparsity;

/// With l1, at least this many zeros may join the face in a step.
const MIN_ENTERING: usize = 10;
/// With l21, a zero waits if its squared slope is below this share of the mean of them all.
const MIN_SLOPE: f64 = 0.4;

/// A weight on the face.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub instance: usize,
    pub column: usize,
    /// Numbers its bag and column.
    pub block: usize,
    /// The sign that it has, or wants.
    pub sign: f64,
    pub magnitude: f64,
    /// The objective's derivative in the magnitude, for the penalties made of ‖·‖₁.
    pub slope: f64,
}

/// The face, block after block. With `holds_back`, l21 lets zeros into empty blocks only.
pub(super) fn face(
    problem: &Problem,
    weights: &Mat<f64>,
    pull: &Mat<f64>,
    holds_back: bool,
) -> Vec<Variable> {
    let (sparsity, mut face, mut entering) = (problem.sparsity, Vec::new(), Vec::new());
    for (block, (column, rows)) in problem.blocks().enumerate() {
        let (weights, pull) = (weights.col_as_slice(column), pull.col_as_slice(column));
        let level = sparsity.level(&weights[rows.clone()]);
        let variable = |instance: usize| {
            let magnitude = weights[instance].abs();
            let sign = if magnitude > 0.0 { weights[instance] } else { pull[instance] }.signum();
            let slope = level - sign * pull[instance];
            Variable { instance, column, block, sign, magnitude, slope }
        };
        let members = rows.clone().filter(|&j| weights[j] != 0.0);
        let size = members.clone().count();
        if sparsity == Sparsity::Groups {
            if size > 0 || sparsity.dual_norm(&pull[rows.clone()]) > level {
                face.extend(rows.map(variable));
            }
            continue;
        }
        face.extend(members.map(variable));
        let willing = rows.filter(|&j| weights[j] == 0.0 && pull[j].abs() > level).map(variable);
        match sparsity {
            Sparsity::Entries => entering.extend(willing),
            _ if size == 0 => face.extend(steepest(willing.collect(), 1)),
            _ if holds_back => {}
            _ => entering.extend(steepest(willing.collect(), size)),
        }
    }
    let count = if sparsity == Sparsity::Entries {
        (face.len() / 2).max(MIN_ENTERING)
    } else {
        let squares = entering.iter().map(|variable| variable.slope.powi(2));
        let least = MIN_SLOPE * (squares.clone().sum::<f64>() / entering.len() as f64);
        squares.filter(|&square| square >= least).count()
    };
    face.extend(steepest(entering, count));
    face.sort_by_key(|variable| variable.block);
    face
}

fn steepest(mut variables: Vec<Variable>, count: usize) -> Vec<Variable> {
    variables.sort_by(|a, b| a.slope.total_cmp(&b.slope));
    variables.truncate(count);
    variables
}

/// Weights that are zero but for one value for each variable.
pub(super) fn scatter(
    problem: &Problem,
    face: &[Variable],
    values: impl IntoIterator<Item = f64>,
) -> Mat<f64> {
    let mut weights = Mat::zeros(problem.matrix().ncols(), problem.loss.columns());
    for (variable, value) in face.iter().zip(values) {
        weights[(variable.instance, variable.column)] = value;
    }
    weights
}
