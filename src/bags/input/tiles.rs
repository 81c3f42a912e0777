//! Tiles of the kernel, and their sums over bags.

use std::ops::Range;

use faer::{MatMut, MatRef};

use crate::linalg::simd::vectorized;
use crate::linalg::{slice, slice_mut};
use crate::run::blocks;

/// The side of a tile. Two tiles and their instances fit in a core's own cache.
pub(crate) const TILE: usize = 192;
/// Sums that are taken side by side, so that the work on them overlaps.
const SIDE_BY_SIDE: usize = 8;

/// Cuts a range into tiles.
pub(crate) fn tiles(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    blocks(range.len(), TILE).map(move |tile| range.start + tile.start..range.start + tile.end)
}

/// The part of a tile that each bag takes up.
pub(crate) fn within(starts: &[usize], tile: &Range<usize>) -> Vec<Range<usize>> {
    let place = |start: usize| start.clamp(tile.start, tile.end) - tile.start;
    starts.windows(2).map(|ends| place(ends[0])..place(ends[1])).collect()
}

/// out(g, j) += the sum of column j over bag g's rows.
pub(crate) fn add_row_sums(mut out: MatMut<f64>, tile: MatRef<f64>, bags: &[Range<usize>]) {
    for cols in blocks(tile.ncols(), SIDE_BY_SIDE) {
        let column = |lane: usize| slice(tile.col((cols.start + lane).min(cols.end - 1)));
        let columns: [&[f64]; SIDE_BY_SIDE] = std::array::from_fn(column);
        for (bag, rows) in bags.iter().enumerate() {
            let parts = columns.map(|column| &column[rows.clone()]);
            let mut sums = [0.0; SIDE_BY_SIDE];
            for row in 0..rows.len() {
                for lane in 0..SIDE_BY_SIDE {
                    sums[lane] += parts[lane][row];
                }
            }
            for (col, sum) in cols.clone().zip(sums) {
                out[(bag, col)] += sum;
            }
        }
    }
}

/// out(g, i) += the sum of row i over bag g's columns.
pub(crate) fn add_column_sums(mut out: MatMut<f64>, tile: MatRef<f64>, bags: &[Range<usize>]) {
    for group in blocks(bags.len(), SIDE_BY_SIDE) {
        let mut sums = [[0.0; TILE]; SIDE_BY_SIDE];
        vectorized(
            #[inline(always)]
            || {
                for (sums, cols) in sums.iter_mut().zip(&bags[group.clone()]) {
                    for col in cols.clone() {
                        sums.iter_mut().zip(slice(tile.col(col))).for_each(|(sum, k)| *sum += k);
                    }
                }
            },
        );
        for (row, out) in out.as_mut().col_iter_mut().enumerate() {
            let pairs = slice_mut(out)[group.clone()].iter_mut().zip(&sums);
            pairs.for_each(|(out, sums)| *out += sums[row]);
        }
    }
}
