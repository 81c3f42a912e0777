//! The nearest of some given rows, for every sample.

use crate::data::Matrix;
use crate::neighbors::assign_first;
use crate::run::{Bounds, Error, Options, Result, Run, options};
use crate::space::{Metric, Moments, Space};

const FINITE: Bounds = Bounds { text: "at most 1e100 in size", contains: |x| x.abs() <= 1e100 };

options! {
    /// The options of [`assign`].
    pub struct AssignOptions {
        /// How far apart two rows are; `precomputed` has no meaning here.
        metric: Metric = Metric::Euclidean,
        /// Give each feature of X a mean of 0 and a variance of 1, and treat the picks likewise.
        standardize: bool = false,
        /// With `deviations`, standardise by these and not by those of X. For new rows, pass the
        /// two that `prototypes` returned.
        means: Vec<f64> = Vec::new() => FINITE,
        /// What each feature is divided by. One that has 0 is ignored.
        deviations: Vec<f64> = Vec::new() => Bounds::NON_NEGATIVE,
    }
}

/// Each sample's nearest pick.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// For each sample, a row of the picks. Ties go to the earlier one.
    pub assignments: Vec<usize>,
    /// The distance to that row.
    pub distances: Vec<f64>,
}

/// Finds the nearest row of `picks` to each row of `x`.
pub fn assign(x: Matrix, picks: Matrix, options: &AssignOptions, run: &Run) -> Result<Assignment> {
    options.validate()?;
    x.require_entries("X")?;
    nearest_rows([x, picks], "picks", options.metric, moments(x, options, run)?, run)
}

/// [`assign`], where errors call the second matrix `name`.
pub(super) fn nearest_rows(
    parts: [Matrix; 2],
    name: &str,
    metric: Metric,
    moments: Option<Moments>,
    run: &Run,
) -> Result<Assignment> {
    let space = Space::stacked(&parts, name, metric, moments, run)?;
    let (samples, count) = (space.samples(run)?.centered(), parts[0].rows());
    let picks = Vec::from_iter(count..samples.count());
    let (assignments, squared) = assign_first(&samples, count, &picks, run)?;
    let distances = squared.iter().map(|squared| squared.sqrt() / samples.scale()).collect();
    Ok(Assignment { assignments, distances })
}

fn moments(x: Matrix, options: &AssignOptions, run: &Run) -> Result<Option<Moments>> {
    let (means, deviations) = (options.means.clone(), options.deviations.clone());
    match [means.len(), deviations.len()] {
        [0, 0] => options.standardize.then(|| Moments::new(x, "X", run)).transpose(),
        lengths if lengths == [x.cols(); 2] => Ok(Some(Moments { means, deviations })),
        [a, b] => Err(Error::option(format!(
            "options 'means' and 'deviations' have {a} and {b} entries, but X has {} columns",
            x.cols()
        ))),
    }
}
