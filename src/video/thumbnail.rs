//! Reduces a picture of any size to 16 × 16 cells of luma and 8 × 8 of each chroma.
//!
//! The squared distance between two thumbnails is their mean squared difference, white being 1.

use std::ops::Range;

use super::Frame;
use super::moment::Look;
use crate::data::{Elements, Matrix};

const SIDE: usize = 16;
const CELLS: usize = SIDE * SIDE;
/// Pixels read along each side of a cell, so a large frame costs no more than a small one.
const MAX_TAPS: usize = 8;
/// The values that floating-point white commonly has.
const WHITES: [f64; 5] = [1.0, 255.0, 1023.0, 4095.0, 65535.0];
const BAR_LUMA: f64 = 0.02;

type Cells = [f64; CELLS];
type Area = [Range<usize>; 2];

/// The least common value of white that explains `peak`, allowing for overshoot.
pub(super) fn likely_white(peak: f64) -> f64 {
    WHITES.into_iter().find(|white| peak <= 2.0 * white).unwrap_or(peak)
}

/// `white` gives the value of full brightness in a plane of these elements.
pub(super) fn thumbnail(frame: &Frame, white: impl Fn(Elements) -> f64) -> Look {
    let cells = |plane: &Matrix| cell_means(plane, white(plane.elements()));
    let [luma, blue, red] = match frame {
        Frame::Rgb(planes) => from_rgb(planes.each_ref().map(cells)),
        Frame::Yuv(planes) => from_video_range(planes.each_ref().map(cells)),
        Frame::Gray(plane) | Frame::Features(plane) => [cells(plane), [0.0; CELLS], [0.0; CELLS]],
    };
    let (whole, picture) = ([0..SIDE, 0..SIDE], inside_bars(&luma));
    let variance = |area| [&luma, &blue, &red].map(|cells| variance(cells, area)).iter().sum();
    Look {
        contrast: variance(&whole),
        detail: variance(&picture),
        color: [luma, blue, red].map(|cells| cells.iter().sum::<f64>() / CELLS as f64),
        ..Look::new([pool(&luma, 1), pool(&blue, 2), pool(&red, 2)].concat())
    }
}

/// The rows and columns that are clear of the bars of letterboxed or upright video. Every shot
/// shares those, so they would make all shots look alike.
fn inside_bars(luma: &Cells) -> Area {
    [(SIDE, 1), (1, SIDE)].map(|(across, along)| {
        let is_bar = |line: usize| (0..SIDE).all(|i| luma[line * across + i * along] < BAR_LUMA);
        let bars = (0..SIDE / 2 - 2).take_while(|&line| is_bar(line) && is_bar(SIDE - 1 - line));
        // The next line holds the bar's edge.
        let margin = bars.last().map_or(0, |line| line + 2);
        margin..SIDE - margin
    })
}

/// What the variation within an area adds to the variance of a whole frame.
fn variance(cells: &Cells, [rows, cols]: &Area) -> f64 {
    let values = rows.clone().flat_map(|row| &cells[row * SIDE..][cols.clone()]);
    let (sum, squares) = values.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
    (squares - sum * sum / (rows.len() * cols.len()) as f64).max(0.0) / CELLS as f64
}

fn cell_means(plane: &Matrix, white: f64) -> Cells {
    let (rows, cols) = (taps(plane.rows()), taps(plane.cols()));
    let (tall, wide) = (rows.len() / SIDE, cols.len() / SIDE);
    let mut cells = [0.0; CELLS];
    let mut sums = vec![0.0; cols.len()];
    for (band, cells) in rows.chunks(tall).zip(cells.chunks_mut(SIDE)) {
        plane.sum_rows(band, &cols, &mut sums);
        for (cell, sums) in cells.iter_mut().zip(sums.chunks(wide)) {
            *cell = sums.iter().sum::<f64>() / (tall * wide) as f64 / white;
        }
    }
    cells
}

/// Evenly spread positions along a side, the same number in each cell.
fn taps(side: usize) -> Vec<usize> {
    // Where cells split pixels, more taps than pixels give each its due share.
    let count = if side.is_multiple_of(SIDE) { side.min(SIDE * MAX_TAPS) } else { SIDE * MAX_TAPS };
    let spacing = side as f64 / count as f64;
    (0..count).map(|tap| ((tap as f64 + 0.5) * spacing) as usize).collect()
}

/// BT.601.
fn from_rgb([red, green, blue]: [Cells; 3]) -> [Cells; 3] {
    let luma: Cells = std::array::from_fn(|i| 0.299 * red[i] + 0.587 * green[i] + 0.114 * blue[i]);
    let chroma = |plane: Cells, range: f64| std::array::from_fn(|i| (plane[i] - luma[i]) / range);
    [luma, chroma(blue, 1.772), chroma(red, 1.402)]
}

fn from_video_range([y, u, v]: [Cells; 3]) -> [Cells; 3] {
    let chroma = |value: f64| (255.0 * value - 128.0) / 224.0;
    [y.map(|value| (255.0 * value - 16.0).max(0.0) / 219.0), u.map(chroma), v.map(chroma)]
}

/// Averages squares of `span` × `span` cells. They come out in tiles of 4 × 4, so that values
/// which are close in the vector are close in the picture.
fn pool(cells: &Cells, span: usize) -> Vec<f64> {
    let side = SIDE / span;
    let square = |place: usize| {
        let (tile, within) = (place / 16, place % 16);
        let (row, col) = (tile / (side / 4) * 4 + within / 4, tile % (side / 4) * 4 + within % 4);
        let cell = |i: usize| cells[(row * span + i / span) * SIDE + col * span + i % span];
        (0..span * span).map(cell).sum::<f64>() / (span * SIDE) as f64
    };
    (0..side * side).map(square).collect()
}
