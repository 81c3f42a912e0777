//! From the optimum to the picks: orders the support, best first, and thins it.

pub(super) mod coverage;
mod linkage;
mod pool;
mod residual;
mod voronoi;

use faer::MatRef;

use super::solver::{Problem, Solution};
use super::{Ranking, SelectOptions};
use crate::neighbors::{ExactDistance, keep_least, median_squared_distance};
use crate::run::{Result, Run};
use crate::space::Samples;

/// Scores within this share of each other tie, as those of fused rows do.
const TIE: f64 = 1e-7;
/// The ε of the ratio ranking.
const EPSILON: f64 = f64::EPSILON;

/// Puts the solution's rows in order, and returns their scores.
pub(super) fn rank(
    solution: &mut Solution,
    problem: &Problem,
    members: &Samples,
    scatter: MatRef<f64>,
    ranking: Ranking,
    run: &Run,
) -> Result<Vec<f64>> {
    let scores = match ranking {
        Ranking::Coverage | Ranking::Norm | Ranking::Residual => solution.norms.clone(),
        Ranking::Ratio => ratio_scores(solution, problem, run)?,
    };
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    // Ties change places, but the scores stay in falling order.
    let mut sorted: Vec<f64> = order.iter().map(|&row| scores[row]).collect();
    let mut exact = ExactDistance::new(members);
    for tie in order.chunk_by_mut(|&a, &b| scores[a] - scores[b] <= TIE * scores[a]) {
        spread(tie, &solution.support, &mut exact, run)?;
    }
    solution.reorder(&order);
    if ranking == Ranking::Residual {
        let ranked = residual::order(&solution.support, &problem.features, scatter, run)?;
        (order, sorted) = ranked.into_iter().unzip();
        solution.reorder(&order);
    }
    Ok(sorted)
}

/// The row norms of V ./ (Vᵀ + ε).
fn ratio_scores(solution: &Solution, problem: &Problem, run: &Run) -> Result<Vec<f64>> {
    let rows = solution.to_columns(&problem.features, problem.weights, run)?;
    let mut row_of = vec![None; rows.nrows()];
    solution.support.iter().enumerate().for_each(|(row, &sample)| row_of[sample] = Some(row));
    run.map(solution.support.iter().enumerate(), |(row, &sample)| {
        let mirror = |j: usize| row_of[j].map_or(0.0, |other| rows[(sample, other)]);
        let terms = (0..rows.nrows())
            .map(|j| problem.weights[j] * (rows[(j, row)] / (mirror(j) + EPSILON)).powi(2));
        Ok(terms.filter(|term| term.is_finite()).sum::<f64>().sqrt())
    })
}

/// Orders tied rows so that each is as far as it can be from those before it.
fn spread(
    tie: &mut [usize],
    support: &[usize],
    exact: &mut ExactDistance,
    run: &Run,
) -> Result<()> {
    tie.sort_unstable_by_key(|&row| support[row]);
    let mut gaps = vec![f64::INFINITY; tie.len()];
    for placed in 1..tie.len().saturating_sub(1) {
        run.check()?;
        for at in placed..tie.len() {
            gaps[at] = gaps[at].min(exact.measure(support[tie[placed - 1]], support[tie[at]]));
        }
        let mut farthest: Vec<(f64, u32)> =
            (placed..tie.len()).map(|at| (-gaps[at], at as u32)).collect();
        keep_least(&mut farthest, 1);
        let moved = placed..=farthest[0].1 as usize;
        tie[moved.clone()].rotate_right(1);
        gaps[moved].rotate_right(1);
    }
    Ok(())
}

/// The positions in `ranked` that remain, up to `most`, once each sample that is a copy of a kept
/// one, or with `prune` close to one, is dropped. The `included` are kept from the start.
pub(super) fn thin(
    ranked: &[usize],
    included: &[usize],
    most: usize,
    originals: &[usize],
    members: &Samples,
    options: &SelectOptions,
    run: &Run,
) -> Result<Vec<usize>> {
    let radius = match options.prune {
        true => Some(options.prune_radius * median_squared_distance(members, run)?),
        false => None,
    };
    let mut taken = vec![false; originals.len()];
    included.iter().for_each(|&sample| taken[originals[sample]] = true);
    let (mut exact, mut kept, mut positions) =
        (ExactDistance::new(members), included.to_vec(), Vec::new());
    for (position, &sample) in ranked.iter().enumerate() {
        if positions.len() == most {
            break;
        }
        run.check()?;
        let is_close = |radius| kept.iter().any(|&other| exact.measure(sample, other) <= radius);
        if !taken[originals[sample]] && !radius.is_some_and(is_close) {
            taken[originals[sample]] = true;
            kept.push(sample);
            positions.push(position);
        }
    }
    Ok(positions)
}
