//! Reduces a picture of any size to two small grids of cell means, in the picture's own units.
//!
//! Only a 96 × 96 grid of pixels is sampled, so a large frame costs little more than a small one.

use super::Frame;
use crate::data::Matrix;
use crate::linalg::simd::{add_scaled, dot, scale, vectorized};

/// Pixels sampled along each side.
const SAMPLES: usize = 96;
/// Cells along each side of the fine luma grid, the coarse one, and the chroma and texture grids.
pub(super) const FINE: usize = 32;
const COARSE: usize = 16;
pub(super) const BLOCKS: usize = 8;
const COARSE_LENGTH: usize = COARSE * COARSE + 2 * BLOCKS * BLOCKS;
/// Sharpness is measured on one sampled row in this many. It takes two more rows each, and fetching
/// rows is most of a large frame's cost.
const SHARPNESS_STRIDE: usize = 6;
/// The mean squared Laplacian of white noise of variance 1.
const LAPLACIAN_GAIN: f64 = 20.0;

/// A picture, reduced.
#[derive(Debug)]
pub(super) struct Thumbnail {
    /// The coarse luma grid and both chroma grids, each divided by its side. The squared distance
    /// between two of these vectors is thus the mean squared difference of the pictures.
    pub(super) coarse: [f64; COARSE_LENGTH],
    /// The means of luma and of each chroma.
    pub(super) color: [f64; 3],
    /// The variance of the coarse grids, summed over the channels.
    pub(super) variance: f64,
    /// The coarse lines that flat bars cover at the top, the bottom, the left and the right.
    margins: [usize; 4],
    /// The darkest and the brightest luma.
    pub(super) range: [f64; 2],
    /// The fine luma grid, in 255 steps of `range`.
    fine: [u8; FINE * FINE],
    /// The standard deviation of luma within the fine cells of each block.
    pub(super) texture: [f64; BLOCKS * BLOCKS],
    /// The farthest that any cell lies from the mean colour.
    pub(super) peak: f64,
    /// The mean squared Laplacian, at the picture's full resolution.
    pub(super) sharpness: f64,
    /// The variance that the coarse cells would have if all that sharpness were noise.
    pub(super) grain: f64,
}

/// Two pictures inside the bars that they share, which would make all shots look alike. Each value
/// is a mean square over the whole frame.
#[derive(Default)]
pub(super) struct Comparison {
    pub(super) variances: [f64; 2],
    /// The parts of their squared distance that are due to their patterns and their mean colours.
    pub(super) pattern: f64,
    pub(super) color: f64,
}

impl Thumbnail {
    pub(super) fn compare(&self, other: &Self) -> Comparison {
        let (mut found, mut start) = (Comparison::default(), 0);
        for side in [COARSE, BLOCKS, BLOCKS] {
            let margin = |edge: usize| self.margins[edge].min(other.margins[edge]) * side / COARSE;
            let [top, bottom, left, right] = [0, 1, 2, 3].map(margin);
            // Sums are taken about one cell, which keeps them accurate far from zero.
            let origins = [self, other].map(|picture| picture.coarse[start + top * side + left]);
            let mut sums = [0.0; 5];
            for row in top..side - bottom {
                for cell in start + row * side + left..start + (row + 1) * side - right {
                    let (a, b) = (self.coarse[cell] - origins[0], other.coarse[cell] - origins[1]);
                    let terms = [a, b, a * a, b * b, (a - b) * (a - b)];
                    sums = std::array::from_fn(|term| sums[term] + terms[term]);
                }
            }
            let [a, b, a_squares, b_squares, differences] = sums;
            let count = ((side - top - bottom) * (side - left - right)) as f64;
            found.variances[0] += (a_squares - a * a / count).max(0.0);
            found.variances[1] += (b_squares - b * b / count).max(0.0);
            found.pattern += (differences - (a - b).powi(2) / count).max(0.0);
            found.color += count * ((a - b) / count + origins[0] - origins[1]).powi(2);
            start += side * side;
        }
        found
    }

    /// The fine luma grid, with `low` as 0 and `low + span` as 1.
    pub(super) fn fine(&self, low: f64, span: f64) -> [f32; FINE * FINE] {
        let [darkest, brightest] = self.range.map(|value| ((value - low) / span) as f32);
        let step = (brightest - darkest) / 255.0;
        self.fine.map(|level| darkest + step * f32::from(level))
    }

    /// Both chroma values of a block.
    pub(super) fn chroma(&self, block: usize) -> [f64; 2] {
        [0, BLOCKS * BLOCKS].map(|at| self.coarse[COARSE * COARSE + at + block] * BLOCKS as f64)
    }

    /// The share of the picture in which some channel differs from `other` by more than `least`.
    pub(super) fn changed_area(&self, other: &Self, least: f64) -> f64 {
        let is_changed = |&cell: &usize| {
            let block = cell / COARSE / 2 * BLOCKS + cell % COARSE / 2;
            let [[u, v], [other_u, other_v]] = [self, other].map(|side| side.chroma(block));
            let luma = (self.coarse[cell] - other.coarse[cell]) * COARSE as f64;
            [luma, u - other_u, v - other_v].iter().any(|change| change.abs() > least)
        };
        (0..COARSE * COARSE).filter(is_changed).count() as f64 / (COARSE * COARSE) as f64
    }
}

/// Makes thumbnails. It holds the sampled planes, which are too large to allocate for every frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Sampler {
    planes: [Vec<f64>; 3],
}

impl Sampler {
    pub(super) fn thumbnail(&mut self, frame: &Frame) -> Thumbnail {
        let planes = frame.planes();
        let mut laplacians = self.sample(planes, usize::from(matches!(frame, Frame::Rgb(_))));
        self.planes.iter_mut().zip(planes).for_each(|(samples, plane)| despeckle(samples, plane));
        let (gain, offset, [blue, red]) = self.separate_luma(frame);
        let luma = &self.planes[0];
        let [low, high] = extremes(&column_extremes(luma));
        let mut cells = pool::<SAMPLES, FINE>(luma);
        let texture = texture(luma, &cells).map(|deviation| gain * deviation);
        let to_level = if high > low { 255.0 / (high - low) } else { 0.0 };
        let fine = std::array::from_fn(|cell| ((cells[cell] - low) * to_level + 0.49) as u8);
        cells.iter_mut().for_each(|cell| *cell = gain * *cell + offset);

        let grids = [pool::<FINE, COARSE>(&cells), blue, red];
        let color = grids.each_ref().map(|grid| grid.iter().sum::<f64>() / grid.len() as f64);
        let (mut coarse, mut variance, mut start) = ([0.0; COARSE_LENGTH], 0.0, 0);
        for (grid, mean) in grids.iter().zip(color) {
            add_scaled(&mut coarse[start..][..grid.len()], (grid.len() as f64).powf(-0.5), grid);
            variance += grid.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / grid.len() as f64;
            start += grid.len();
        }
        let farthest = |grid: &[f64], mean: f64| {
            grid.iter().map(|cell| (cell - mean).abs()).fold(0.0, greater)
        };
        let peaks = [farthest(&cells, color[0]), farthest(&grids[1], color[1])];
        let peak = peaks.into_iter().fold(farthest(&grids[2], color[2]), greater);
        // The cap keeps a hot pixel from standing for the whole picture.
        laplacians.iter_mut().for_each(|value| *value = lesser(value.abs(), high - low));
        let sharpness = gain * gain * dot(&laplacians, &laplacians) / laplacians.len() as f64;
        let sampled = planes[0].rows().min(SAMPLES) * planes[0].cols().min(SAMPLES);
        let grain =
            sharpness / LAPLACIAN_GAIN / (sampled as f64 / (COARSE * COARSE) as f64).max(1.0);
        let range = [low, high].map(|value| gain * value + offset);
        let margins = margins(&grids[0], 0.02 * (range[1] - range[0]));
        Thumbnail { coarse, color, variance, margins, range, fine, texture, peak, sharpness, grain }
    }

    /// Samples every plane, and gives the Laplacian of plane `sharp` along some of those rows.
    fn sample(&mut self, planes: &[Matrix], sharp: usize) -> Vec<f64> {
        let grids: Vec<[[usize; SAMPLES]; 2]> =
            planes.iter().map(|p| [p.rows(), p.cols()].map(positions)).collect();
        let (plane, [rows, _]) = (&planes[sharp], &grids[sharp]);
        let centers: [usize; 2 * SAMPLES] = positions(plane.cols());
        let left = centers.map(|col| col.saturating_sub(1));
        let right = centers.map(|col| (col + 1).min(plane.cols() - 1));
        let mut laplacians = Vec::with_capacity(centers.len() * SAMPLES / SHARPNESS_STRIDE);
        // The planes of packed pixels share their cache lines, so they are read row by row together.
        for line in 0..SAMPLES {
            for ((samples, plane), [rows, cols]) in self.planes.iter_mut().zip(planes).zip(&grids) {
                samples.resize(SAMPLES * SAMPLES, 0.0);
                plane.read_entries(rows[line], cols, &mut samples[line * SAMPLES..][..SAMPLES]);
            }
            if line % SHARPNESS_STRIDE == SHARPNESS_STRIDE / 2 {
                let (row, mut cross) = (rows[line], [[0.0; 2 * SAMPLES]; 5]);
                let (above, below) = (row.saturating_sub(1), (row + 1).min(plane.rows() - 1));
                plane.read_entries(row, &centers, &mut cross[0]);
                plane.read_entries(row, &left, &mut cross[1]);
                plane.read_entries(row, &right, &mut cross[2]);
                plane.read_entries(above, &centers, &mut cross[3]);
                plane.read_entries(below, &centers, &mut cross[4]);
                let [x, a, b, c, d] = &cross;
                laplacians.extend((0..x.len()).map(|i| (a[i] + b[i]) + (c[i] + d[i]) - 4.0 * x[i]));
            }
        }
        laplacians
    }

    /// Leaves luma in the first plane. Gives the gain and offset that bring it to the scale of RGB,
    /// and the chroma grids on that scale (BT.601).
    fn separate_luma(&mut self, frame: &Frame) -> (f64, f64, [Vec<f64>; 2]) {
        let [first, second, third] = &mut self.planes;
        match frame {
            Frame::Rgb(_) => {
                let [red, blue] = [&*first, &*third].map(|plane| pool::<SAMPLES, BLOCKS>(plane));
                scale(first, 0.299);
                add_scaled(first, 0.587, second);
                add_scaled(first, 0.114, third);
                let luma = pool::<SAMPLES, BLOCKS>(first);
                let chroma = |grid: Vec<f64>, range: f64| {
                    grid.iter().zip(&luma).map(|(cell, luma)| (cell - luma) / range).collect()
                };
                (1.0, 0.0, [chroma(blue, 1.772), chroma(red, 1.402)])
            }
            // This is exact for 8 bits in video range. For any other depth or range it is off by a
            // gain and an offset, on which no decision depends.
            Frame::Yuv(_) => {
                let expand = |cell: &f64| (cell - 128.0) * (255.0 / 224.0);
                let chroma =
                    |plane: &[f64]| pool::<SAMPLES, BLOCKS>(plane).iter().map(expand).collect();
                (255.0 / 219.0, -16.0 * 255.0 / 219.0, [chroma(second), chroma(third)])
            }
            Frame::Gray(_) | Frame::Features(_) => {
                (1.0, 0.0, [(); 2].map(|()| vec![0.0; BLOCKS * BLOCKS]))
            }
        }
    }
}

/// Evenly spread positions along a side. They repeat if the side is short.
fn positions<const COUNT: usize>(side: usize) -> [usize; COUNT] {
    let spacing = side as f64 / COUNT as f64;
    std::array::from_fn(|sample| ((sample as f64 + 0.5) * spacing) as usize)
}

/// Removes hot and dead pixels: samples far outside the rest, which no neighbour in the plane
/// comes near. Small text and small objects are wider than one pixel, so they stay.
fn despeckle(samples: &mut [f64], plane: &Matrix) {
    const TRIMMED: usize = SAMPLES / 4;
    let [mut lows, mut highs] = column_extremes(samples);
    let [least, most] = extremes(&[lows, highs]);
    let low = *lows.select_nth_unstable_by(TRIMMED, f64::total_cmp).1;
    let high = *highs.select_nth_unstable_by(SAMPLES - 1 - TRIMMED, f64::total_cmp).1;
    let usual = low - (high - low)..=high + (high - low);
    if usual.contains(&least) && usual.contains(&most) {
        return;
    }
    let [rows, cols] = [plane.rows(), plane.cols()].map(positions::<SAMPLES>);
    let about = |place: usize, side: usize| place.saturating_sub(1)..side.min(place + 2);
    for (at, sample) in samples.iter_mut().enumerate().filter(|(_, x)| !usual.contains(x)) {
        let (row, col) = (rows[at / SAMPLES], cols[at % SAMPLES]);
        let square =
            about(row, plane.rows()).flat_map(|i| about(col, plane.cols()).map(move |j| (i, j)));
        let neighbors = square.filter(|&place| place != (row, col)).map(|(i, j)| plane.get(i, j));
        let (low, high) = neighbors.fold((low, high), |(low, high), x| (low.min(x), high.max(x)));
        *sample = sample.clamp(low, high);
    }
}

/// The least and the greatest sample of each column.
fn column_extremes(samples: &[f64]) -> [[f64; SAMPLES]; 2] {
    const LANES: usize = 16;
    let mut found = [[0.0; SAMPLES]; 2];
    vectorized(
        #[inline(always)]
        || {
            for start in (0..SAMPLES).step_by(LANES) {
                let (mut lows, mut highs) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
                for row in samples.as_chunks::<SAMPLES>().0 {
                    for (lane, &value) in row[start..][..LANES].iter().enumerate() {
                        lows[lane] = lesser(lows[lane], value);
                        highs[lane] = greater(highs[lane], value);
                    }
                }
                found[0][start..][..LANES].copy_from_slice(&lows);
                found[1][start..][..LANES].copy_from_slice(&highs);
            }
        },
    );
    found
}

fn extremes([lows, highs]: &[[f64; SAMPLES]; 2]) -> [f64; 2] {
    [lows.iter().copied().fold(lows[0], lesser), highs.iter().copied().fold(highs[0], greater)]
}

/// The lines at each edge that are level with the corner, and the next, which holds the bar's edge.
/// Bars come in pairs: a flat sky alone is a part of the picture.
fn margins(luma: &[f64], tolerance: f64) -> [usize; 4] {
    const MOST: usize = COARSE - 4;
    let [[top, bottom], [left, right]] = [(COARSE, 1), (1, COARSE)].map(|(across, along)| {
        let is_bar = |line: &usize| {
            (0..COARSE).all(|i| (luma[line * across + i * along] - luma[0]).abs() <= tolerance)
        };
        let first = (0..COARSE).take_while(is_bar).count() + 1;
        let last = (0..COARSE).rev().take_while(is_bar).count() + 1;
        match first + last {
            _ if first.min(last) == 1 => [0, 0],
            both if both > MOST => [first, last].map(|lines| lines * MOST / both),
            _ => [first, last],
        }
    });
    [top, bottom, left, right]
}

/// For each block, the root mean square of the samples' deviations from their fine `cells`.
fn texture(samples: &[f64], cells: &[f64]) -> [f64; BLOCKS * BLOCKS] {
    const SPAN: usize = SAMPLES / FINE;
    const BLOCK: usize = SAMPLES / BLOCKS;
    let mut squares = [[0.0; SAMPLES]; BLOCKS];
    for (line, band) in samples.chunks(SPAN * SAMPLES).enumerate() {
        let means: [f64; SAMPLES] = std::array::from_fn(|col| cells[line * FINE + col / SPAN]);
        let sums = &mut squares[line * SPAN / BLOCK];
        for row in band.as_chunks::<SAMPLES>().0 {
            (0..SAMPLES).for_each(|col| sums[col] += (row[col] - means[col]).powi(2));
        }
    }
    let blocks = squares.as_flattened().as_chunks::<BLOCK>().0;
    std::array::from_fn(|block| blocks[block].iter().sum::<f64>().sqrt() / BLOCK as f64)
}

/// The means of a square grid of side `FROM` over `TO` × `TO` equal squares.
fn pool<const FROM: usize, const TO: usize>(grid: &[f64]) -> Vec<f64> {
    let span = FROM / TO;
    let (mut pooled, share) = (Vec::with_capacity(TO * TO), 1.0 / (span * span) as f64);
    for band in grid.as_chunks::<FROM>().0.chunks(span) {
        let mut sums = [0.0; FROM];
        for row in band {
            (0..FROM).for_each(|col| sums[col] += row[col]);
        }
        pooled.extend(sums.chunks_exact(span).map(|cell| share * cell.iter().sum::<f64>()));
    }
    pooled
}

// Unlike `f64::min` and `f64::max`, which must handle NaN, these are one instruction.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
