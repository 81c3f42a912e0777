//! Representatives of a collection.
//!
//! [`select`] finds the samples that span a collection, rare kinds included; [`prototypes`] finds
//! the typical ones.

mod assignment;
mod checks;
mod copies;
pub(crate) mod coverage;
mod deduplicate;
mod embedding;
mod explained;
mod options;
pub(crate) mod outliers;
pub mod prototypes;
mod ranking;
mod roles;
mod selection;
mod solver;
pub(crate) mod summary;

pub use assignment::{AssignOptions, Assignment, assign};
pub use deduplicate::{DeduplicateOptions, Deduplication, deduplicate};
pub use options::{Method, OutlierRule, Ranking, SelectOptions};
pub use selection::Selection;

use std::iter::{once, repeat, repeat_n};

use self::embedding::Embedding;
use self::explained::explained;
use self::roles::Roles;
use self::selection::{Recipe, fingerprint};
use self::solver::{Optimum, Problem};
use crate::data::Matrix;
use crate::neighbors::{self, search::Recall};
use crate::run::{ENTRY_WORK, Options, Result, Run, is_short};
use crate::space::Samples;
use crate::space::kernel::KernelKind;

/// Picks exactly `k` of the rows of `x`, or without `k` as many as the data calls for.
///
/// ```
/// use repsel::{data::Matrix, run::Run, select::select};
///
/// let points = vec![0.0, 0.1, 0.1, 0.0, 5.0, 0.0, 5.1, 0.1, 0.0, 7.0];
/// let picks = select(Matrix::from_rows(&points, 5, 2)?, Some(2), &Default::default(), &Run::new())?;
/// assert!(picks.report.converged && picks.indices.contains(&4));
/// # Ok::<(), repsel::run::Error>(())
/// ```
pub fn select(
    x: Matrix,
    k: Option<usize>,
    options: &SelectOptions,
    run: &Run,
) -> Result<Selection> {
    options.validate()?;
    let all_pairs = x.rows().saturating_pow(2).saturating_mul(x.cols().saturating_add(ENTRY_WORK));
    run.alone_if(is_short(all_pairs), || select_validated(x, k, options, run))
}

fn select_validated(
    x: Matrix,
    k: Option<usize>,
    options: &SelectOptions,
    run: &Run,
) -> Result<Selection> {
    let space = embedding::space(x, options, run)?;
    let (input, mut storage) = (space.samples(run)?, Vec::new());
    input.require_scalable("X")?;
    let by_rows = input.by_rows(&mut storage, run)?;
    let embedding = Embedding::new(by_rows.clone(), options, run)?;
    let samples = embedding.samples(run)?;
    let roles = Roles::new(&samples, options, run)?;
    k.map_or(Ok(()), |k| roles.require_room_for(k))?;
    let members = roles.view(&samples, run)?;
    // Where the optimum only offers candidates, exact graphs are not worth their time.
    let recall = if k.is_some() && options.stops_early() { Recall::LOW } else { Recall::HIGH };
    let problem = Problem::new(&members, &roles, options, recall, run)?;

    let wanted = k.map(|k| k - roles.included.len());
    // The solver's weights have a mean of 1, and its samples their own unit of length.
    let (area, root_weight) = (problem.features.scale.powi(2), roles.mean_weight.sqrt());
    let Optimum { mut solution, lambda1, scatter } =
        solver::solve(&problem, wanted, area / root_weight, options, run)?;
    solution.report.objective *= roles.mean_weight / area;

    let (centered, scatter, included) = (members.centered(), scatter.as_ref(), &roles.included);
    let row_scores =
        ranking::rank(&mut solution, &problem, &centered, scatter, options.ranking, run)?;
    let support = &solution.support;
    let ranked = match options.ranking {
        Ranking::Coverage => {
            &ranking::coverage::pick(&centered, &problem, support, scatter, included, wanted, run)?
        }
        _ => support,
    };
    let most = wanted.unwrap_or(usize::MAX);
    let kept = ranking::thin(ranked, included, most, &problem.originals, &centered, options, run)?;
    let picks = included.iter().copied().chain(kept.iter().map(|&place| ranked[place])).collect();
    let indices = complete(picks, k, &members, &samples, &roles, run)?;

    let (explained, norm) = explained(&samples, &roles, options.center, &indices, run)?;
    let scores: Vec<f64> = match options.ranking {
        Ranking::Coverage => {
            once(&0.0).chain(&explained).map(|share| norm * (1.0 - share).sqrt()).collect()
        }
        _ => (repeat_n(row_scores.first().copied().unwrap_or(0.0), included.len()))
            .chain(kept.iter().map(|&row| row_scores[row]))
            .collect(),
    };
    let scores = scores.into_iter().chain(repeat(0.0)).take(indices.len());
    // Coordinates only approximate the distances that the caller's rows have.
    let measured = if options.kernel == KernelKind::Linear { &by_rows } else { &samples };
    Ok(Selection {
        scores: scores.map(|score| score * root_weight).collect(),
        explained,
        assignments: neighbors::assign(&measured.centered(), &indices, run)?.0,
        indices,
        support: solution.support.iter().map(|&member| roles.members[member]).collect(),
        report: solution.report,
        lambda1,
        approximate: embedding.is_approximate() || problem.approximate,
        recipe: Recipe {
            solution,
            roles: roles.clone(),
            options: options.clone(),
            fingerprint: fingerprint(&input),
        },
    })
}

/// How far each row of `x` lies outside the rest, under the options' kernel.
pub fn outlier_scores(x: Matrix, options: &SelectOptions, run: &Run) -> Result<Vec<f64>> {
    options.validate()?;
    let space = embedding::space(x, options, run)?;
    let embedding = Embedding::for_distances(space.samples(run)?, options, run)?;
    outliers::scores_by(options.outlier_rule, &embedding.samples(run)?, run)
}

/// Turns picked members into samples, and adds those that best cover the rest until there are `k`,
/// or at least one. Samples that took no part come last.
fn complete(
    mut picks: Vec<usize>,
    k: Option<usize>,
    members: &Samples,
    samples: &Samples,
    roles: &Roles,
    run: &Run,
) -> Result<Vec<usize>> {
    let k = k.unwrap_or(1);
    if picks.len() < k {
        coverage::fill(members, Some(&roles.weights), &roles.candidates(), &mut picks, k, run)?;
    }
    picks.iter_mut().for_each(|pick| *pick = roles.members[*pick]);
    if picks.len() < k {
        coverage::fill(samples, None, &roles.allowed, &mut picks, k, run)?;
    }
    Ok(picks)
}
