//! Summaries of a part of the data, for picking from more rows than one machine holds.
//!
//! A summary is a new weight for each row, zero for most. The weighted rows of all the parts are
//! put together, and summarised again or picked from. `share` is the part's share of the whole.

use super::checks::require_weights;
use super::coverage::sample::weighted_sample;
use super::embedding::{self, Embedding};
use super::outliers::{self, MIN_GROUP, THRESHOLD};
use super::prototypes::{PrototypeOptions, prototypes};
use super::{SelectOptions, select};
use crate::data::Matrix;
use crate::neighbors::assign;
use crate::run::{Error, Result, Run};

/// Rows for each pick, and the least number, in the sample for `select` and among the medoids for
/// `prototypes`.
const SAMPLE: (usize, usize) = (4, 512);
const MEDOIDS: (usize, usize) = (4, 128);
/// A part that is more than this share of the whole keeps more rows, in proportion.
const USUAL_SHARE: f64 = 0.125;
/// The sample has this many rows for each outlier that is kept.
const ROWS_AN_OUTLIER: usize = 4;

/// A summary from which `select` picks `k` rows nearly as well as from all of them.
///
/// The part's own picks stand for themselves, with enough neighbours to show that they are no junk.
/// So do its worst outliers, which may join those of other parts to form a rare kind. A sample
/// stands for the other typical rows.
pub fn for_select(
    x: Matrix,
    k: usize,
    share: f64,
    options: &SelectOptions,
    run: &Run,
) -> Result<Vec<f64>> {
    let size = size(SAMPLE, k, share)?;
    let (weights, present) = present(options.weights.as_deref(), x.rows())?;
    if present.is_empty() {
        return Ok(weights);
    }
    // A small part goes through this too, so that bad input is reported with its own rows.
    let picks = select(x, Some(k.min(present.len())), options, run)?.indices;
    if present.len() <= MIN_GROUP * picks.len() + size {
        return Ok(weights);
    }
    let space = embedding::space(x, options, run)?;
    let embedding = Embedding::for_distances(space.samples(run)?, options, run)?;
    let samples = embedding.samples(run)?;

    let (owners, distances) = assign(&samples.centered(), &picks, run)?;
    let mut by_pick = present.clone();
    by_pick.sort_by(|&a, &b| owners[a].cmp(&owners[b]).then(distances[a].total_cmp(&distances[b])));
    let cells = by_pick.chunk_by(|&a, &b| owners[a] == owners[b]);
    let mut summary = vec![0.0; x.rows()];
    cells.flat_map(|cell| cell.iter().take(MIN_GROUP)).for_each(|&row| summary[row] = weights[row]);

    let scores = outliers::scores(&samples.subset(&present, run)?, run)?;
    let (mut outliers, typical): (Vec<_>, Vec<_>) = (present.into_iter().zip(scores))
        .filter(|&(row, _)| summary[row] == 0.0)
        .partition(|&(_, score)| score > THRESHOLD);
    outliers.sort_by(|a, b| b.1.total_cmp(&a.1));
    outliers.iter().take(size / ROWS_AN_OUTLIER).for_each(|&(row, _)| summary[row] = weights[row]);
    let typical: Vec<usize> = typical.into_iter().map(|(row, _)| row).collect();
    for (row, weight) in weighted_sample(&typical, &weights, &distances, size) {
        summary[row] = weight;
    }
    Ok(summary)
}

/// A summary from which `prototypes` picks `k` rows nearly as well as from all of them: medoids,
/// each with the weight of the rows that are nearest to it.
pub fn for_prototypes(
    x: Matrix,
    k: usize,
    labels: Option<&[usize]>,
    share: f64,
    options: &PrototypeOptions,
    run: &Run,
) -> Result<Vec<f64>> {
    let size = size(MEDOIDS, k, share)?;
    let (_, present) = present(options.weights.as_deref(), x.rows())?;
    let mut summary = vec![0.0; x.rows()];
    if !present.is_empty() {
        let options = PrototypeOptions { neighbor_graph: false, ..options.clone() };
        let found = prototypes(x, size.min(present.len()), labels, &options, run)?;
        found.indices.iter().zip(found.weights).for_each(|(&row, weight)| summary[row] = weight);
    }
    Ok(summary)
}

fn size((a_pick, least): (usize, usize), k: usize, share: f64) -> Result<usize> {
    if !(0.0..=1.0).contains(&share) {
        return Err(Error::input(format!("share is {share}; it must be from 0 to 1")));
    }
    let size = a_pick.saturating_mul(k).clamp(least, u32::MAX as usize);
    Ok((size as f64 * (share / USUAL_SHARE).max(1.0)).round() as usize)
}

/// Each row's weight, and the rows that have any. Unlike the whole, a part may have none.
fn present(weights: Option<&[f64]>, count: usize) -> Result<(Vec<f64>, Vec<usize>)> {
    let weights = weights.map_or_else(|| vec![1.0; count], <[f64]>::to_vec);
    let rows: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] != 0.0).collect();
    if weights.len() != count {
        require_weights(Some(&weights), count)?;
    }
    Ok((weights, rows))
}
