//! The nearest of some given rows, for every sample.

use crate::data::Matrix;
use crate::neighbors::{assign_pairwise, assign_to_rows};
use crate::run::{Bounds, Error, Options, Result, Run, options};
use crate::space::{Metric, Moments, Space, is_sparse};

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
    if options.metric == Metric::Precomputed || x.is_condensed() || picks.is_condensed() {
        return Err(Error::option(
            "assign needs features; with precomputed distances, take the least of each row",
        ));
    }
    x.require_entries("X")?;
    picks.require_entries("picks")?;
    if x.cols() != picks.cols() {
        let text = format!("picks has {} columns, but X has {}", picks.cols(), x.cols());
        return Err(Error::input(text));
    }
    let (metric, moments) = (options.metric, moments(x, options, run)?);
    let (assignments, distances) = if is_sparse(x) {
        let space = Space::sparse(&[(picks, "picks"), (x, "X")], metric, moments, run)?;
        let (samples, first) = (space.samples(run)?, picks.rows());
        let found =
            assign_pairwise(&samples, first..samples.count(), &Vec::from_iter(0..first), run)?;
        (found.0, found.1.iter().map(|squared| squared.sqrt() / samples.scale()).collect())
    } else {
        let mut own = Space::dense(x, "X", metric, moments.clone(), run)?;
        let mut other = Space::dense(picks, "picks", metric, moments, run)?;
        own.match_axes(&mut other);
        let picks = other.samples(run)?;
        let samples = own.samples(run)?.centered().spanning(&picks);
        let found = assign_to_rows(&samples, &picks, run)?;
        (found.0, found.1.iter().map(|squared| squared.sqrt() / samples.scale()).collect())
    };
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
