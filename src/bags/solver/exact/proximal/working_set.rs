//! The weights that a step may move: those that are not zero, and the zeros of steepest descent.

use faer::Mat;

use crate::bags::solver::exact::problem::Problem;
use crate::bags::solver::sparsity::Sparsity;

/// With l1, at least this many zeros may join the working set in a step.
const MIN_ENTERING: usize = 10;
/// With l21, a zero waits if its squared slope is below this share of the mean of them all.
const MIN_SLOPE: f64 = 0.4;

/// A weight on the working set.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub instance: usize,
    pub column: usize,
    /// Numbers its bag and column.
    pub block: usize,
    /// The sign that it has, or would take.
    pub sign: f64,
    pub magnitude: f64,
    /// The objective's derivative in the magnitude, for the penalties made of ‖·‖₁.
    pub slope: f64,
}

/// The working set, block after block. With `is_cautious`, l21 lets zeros into empty blocks only.
pub(super) fn working_set(
    problem: &Problem,
    weights: &Mat<f64>,
    dual_scores: &Mat<f64>,
    is_cautious: bool,
) -> Vec<Variable> {
    let (sparsity, mut variables, mut entering) = (problem.sparsity, Vec::new(), Vec::new());
    for (block, (column, rows)) in problem.blocks().enumerate() {
        let (weights, dual_scores) =
            (weights.col_as_slice(column), dual_scores.col_as_slice(column));
        let level = sparsity.level(&weights[rows.clone()]);
        let variable = |instance: usize| {
            let magnitude = weights[instance].abs();
            let sign =
                if magnitude > 0.0 { weights[instance] } else { dual_scores[instance] }.signum();
            let slope = level - sign * dual_scores[instance];
            Variable { instance, column, block, sign, magnitude, slope }
        };
        let members = rows.clone().filter(|&j| weights[j] != 0.0);
        let size = members.clone().count();
        if sparsity == Sparsity::Groups {
            if size > 0 || sparsity.dual_norm(&dual_scores[rows.clone()]) > level {
                variables.extend(rows.map(variable));
            }
            continue;
        }
        variables.extend(members.map(variable));
        let violators =
            rows.filter(|&j| weights[j] == 0.0 && dual_scores[j].abs() > level).map(variable);
        match sparsity {
            Sparsity::Entries => entering.extend(violators),
            _ if size == 0 => variables.extend(steepest(violators.collect(), 1)),
            _ if is_cautious => {}
            _ => entering.extend(steepest(violators.collect(), size)),
        }
    }
    let count = if sparsity == Sparsity::Entries {
        (variables.len() / 2).max(MIN_ENTERING)
    } else {
        let squares = entering.iter().map(|variable| variable.slope.powi(2));
        let least = MIN_SLOPE * (squares.clone().sum::<f64>() / entering.len() as f64);
        squares.filter(|&square| square >= least).count()
    };
    variables.extend(steepest(entering, count));
    variables.sort_by_key(|variable| variable.block);
    variables
}

fn steepest(mut variables: Vec<Variable>, count: usize) -> Vec<Variable> {
    variables.sort_by(|a, b| a.slope.total_cmp(&b.slope));
    variables.truncate(count);
    variables
}

/// Weights that are zero but for one value for each variable.
pub(super) fn scatter(
    problem: &Problem,
    variables: &[Variable],
    values: impl IntoIterator<Item = f64>,
) -> Mat<f64> {
    let mut weights = Mat::zeros(problem.matrix().ncols(), problem.loss.columns());
    for (variable, value) in variables.iter().zip(values) {
        weights[(variable.instance, variable.column)] = value;
    }
    weights
}
