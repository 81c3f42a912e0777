//! Samples that are copies of another, exactly or within a radius.

use super::checks::require_weights;
use crate::data::Matrix;
use crate::neighbors::{Copies, Search, greedy_net, originals};
use crate::run::{Bounds, Error, ErrorKind, Options, Result, Run, options};
use crate::space::{Metric, Moments, Samples, Space};

options! {
    /// The options of [`deduplicate`].
    pub struct DeduplicateOptions {
        /// How far apart two samples are. With `precomputed`, X is the n x n distances.
        metric: Metric = Metric::Euclidean,
        /// Give each feature of X a mean of 0 and a variance of 1, and treat the reference likewise.
        standardize: bool = false,
        /// Of two copies the heavier is kept. Without weights, or if they tie, the earlier is.
        weights: Option<Vec<f64>> = None => Bounds::NON_NEGATIVE,
        /// Whether every pair is compared. `auto` does so up to 200,000 distinct samples.
        search: Search = Search::Auto,
    }
}

/// The samples to keep, and what each of the others is a copy of.
#[derive(Clone, Debug, PartialEq)]
pub struct Deduplication {
    /// The rows to keep, rising.
    pub indices: Vec<usize>,
    /// Each row's keeper, as a position in `indices`, or [`Self::NONE`] if it has a match.
    pub assignments: Vec<usize>,
    /// For each row, the first row of the reference within the radius, or [`Self::NONE`]. Without a
    /// reference it is empty.
    pub matches: Vec<usize>,
    /// Whether some copies may have been missed. A row is within the radius of its keeper either way.
    pub approximate: bool,
}

impl Deduplication {
    /// No row.
    pub const NONE: usize = usize::MAX;
}

/// Keeps each row of `x` unless an earlier kept row, or a row of `reference`, is within `radius`.
///
/// So no two kept rows lie within the radius, every other row lies within it of its keeper or its
/// match, and groups do not chain. A radius of 0 finds exact copies.
pub fn deduplicate(
    x: Matrix,
    radius: f64,
    reference: Option<Matrix>,
    options: &DeduplicateOptions,
    run: &Run,
) -> Result<Deduplication> {
    options.validate()?;
    if !(radius >= 0.0 && radius.is_finite()) {
        return Err(Error::input(format!("radius is {radius}; it must be finite and 0 or more")));
    }
    let (count, metric, parts) = (x.rows(), options.metric, reference.map(|other| [x, other]));
    let space = match &parts {
        None => Space::new(x, metric, options.standardize, run)?,
        Some(parts) => {
            let moments = options.standardize.then(|| Moments::new(x, "X", run)).transpose()?;
            Space::stacked(parts, "reference", metric, moments, run)?
        }
    };
    require_weights(options.weights.as_deref(), count)?;
    let (input, mut storage) = (space.samples(run)?.centered(), Vec::new());
    let samples = &input.by_rows(&mut storage, run)?;
    let total = u32::try_from(samples.count()).map_err(|_| {
        Error::new(ErrorKind::TooLarge, format!("X has {count} rows; the limit is {}", u32::MAX))
    })?;

    let mut order: Vec<u32> = (count as u32..total).chain(0..count as u32).collect();
    if let Some(weights) = &options.weights {
        let weight = |&row: &u32| weights[row as usize] + 0.0;
        order[total as usize - count..].sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    }
    let firsts = first_copies(samples, &order, metric, run)?;
    let (mut keepers, mut approximate) = (Vec::from_iter(0..samples.count()), false);
    order.retain(|&row| firsts[row as usize] == row as usize);
    let (fixed, queries) = order.split_at(order.partition_point(|&row| row as usize >= count));
    // Given distances have no rows to hash, so only a search finds all their zeros.
    let is_given = metric == Metric::Precomputed || x.is_condensed();
    if (radius > 0.0 || is_given) && !queries.is_empty() {
        let covered;
        (covered, approximate) =
            greedy_net(samples, radius, [fixed, queries], options.search, run)?;
        covered.into_iter().for_each(|[row, keeper]| keepers[row as usize] = keeper as usize);
    }

    let keepers: Vec<usize> = firsts[..count].iter().map(|&first| keepers[first]).collect();
    let indices: Vec<usize> = (0..count).filter(|&row| keepers[row] == row).collect();
    let position = |keeper| indices.binary_search(keeper).unwrap_or(Deduplication::NONE);
    let matched = |keeper: &usize| keeper.checked_sub(count).unwrap_or(Deduplication::NONE);
    let assignments = keepers.iter().map(position).collect();
    let matches = reference.iter().flat_map(|_| &keepers).map(matched).collect();
    Ok(Deduplication { indices, assignments, matches, approximate })
}

/// For each sample, the first of its exact copies in `order`.
fn first_copies(samples: &Samples, order: &[u32], metric: Metric, run: &Run) -> Result<Vec<usize>> {
    let mut groups = Vec::from_iter(0..samples.count());
    match metric {
        // Scaling to unit length rounds the multiples of a row differently.
        Metric::Cosine => groups = originals(samples, run)?,
        _ => (Copies::of(samples, 1, run)?.surplus.into_iter())
            .for_each(|[copy, original]| groups[copy as usize] = original as usize),
    }
    let mut firsts = vec![0; samples.count()];
    order.iter().rev().for_each(|&row| firsts[groups[row as usize]] = row as usize);
    Ok(groups.iter().map(|&group| firsts[group]).collect())
}
