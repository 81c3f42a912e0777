//! The caller's own matrix of distances. It need not obey the triangle inequality.

use std::ops::Range;

use crate::data::{MAX_MAGNITUDE, Matrix, require_usable};
use crate::linalg::simd::vectorized;
use crate::run::{Error, Result, Run, blocks};

/// Squared distances that were computed in single precision err by this share of the greatest.
const SQUARED_SLACK: f64 = 1e-5;
/// One minus a cosine can round to this share of the greatest distance below zero.
const NEGATIVE_SLACK: f64 = 1e-6;
/// Two square tiles of this side stay in cache while one is compared with the other's transpose.
const TILE: usize = 128;

/// A square matrix that, but for rounding, is symmetric and not negative, with a zero diagonal.
#[derive(Debug)]
pub(crate) struct Precomputed<'a> {
    matrix: Matrix<'a>,
    /// A row that holds the greatest distance.
    pub(super) farthest_row: usize,
}

/// Over some entries (i, j) and their mirror images. All but `greatest` should be at most 0.
#[derive(Clone, Copy, Default)]
struct Extremes {
    greatest: f64,
    most_negative: f64,
    /// The greatest difference between the squares of an entry and of its mirror image.
    asymmetry: f64,
    has_nan: bool,
}

impl<'a> Precomputed<'a> {
    pub(super) fn new(x: Matrix<'a>, run: &Run) -> Result<Self> {
        let (size, cols) = (x.rows(), x.cols());
        if size != cols {
            let text = format!("X is {size} x {cols}, but precomputed distances must be square");
            return Err(Error::input(text));
        }
        if x.nonzeros().is_some() {
            return Err(Error::input("X is sparse, but precomputed distances must all be given"));
        }
        let matrix = x.in_storage_order();
        let bands = run.map(blocks(size, TILE), |rows| scan(matrix, rows, run))?;
        let widest = (0..bands.len()).fold(0, |a, b| match bands[b].greatest > bands[a].greatest {
            true => b,
            false => a,
        });
        let greatest = bands[widest].greatest.min(MAX_MAGNITUDE);
        for (band, rows) in bands.iter().zip(blocks(size, TILE)) {
            let is_sound = !band.has_nan
                && band.greatest <= MAX_MAGNITUDE
                && band.most_negative <= NEGATIVE_SLACK * greatest
                && band.asymmetry <= SQUARED_SLACK * greatest * greatest;
            for row in rows {
                let cols = if is_sound { row..row + 1 } else { row..size };
                cols.into_iter().try_for_each(|col| require_distance(x, row, col, greatest))?;
            }
        }
        let has_greatest = |&row: &usize| (row..size).any(|col| matrix.get(row, col) == greatest);
        let rows = widest * TILE..size.min((widest + 1) * TILE);
        Ok(Self { matrix, farthest_row: rows.clone().find(has_greatest).unwrap_or(rows.start) })
    }

    pub(super) fn count(&self) -> usize {
        self.matrix.rows()
    }

    pub(super) fn distance(&self, from: usize, to: usize) -> f64 {
        if from == to { 0.0 } else { self.matrix.get(from, to).max(0.0) }
    }

    pub(super) fn distances(&self, from: usize, targets: &[usize], out: &mut [f64]) {
        self.matrix.read_entries(from, targets, out);
        let pairs = out.iter_mut().zip(targets);
        vectorized(
            #[inline(always)]
            || pairs.for_each(|(d, &to)| *d = d.max(0.0) * f64::from(to != from)),
        );
    }
}

/// The extremes of these rows from the diagonal on, and of the same columns below it.
fn scan(matrix: Matrix, rows: Range<usize>, run: &Run) -> Result<Extremes> {
    // The padding keeps the entries of a column out of one set of the cache.
    let (mut mirror, mut line) = (vec![[0.0; TILE + 8]; TILE], [0.0; TILE]);
    let [mut greatest, mut least, mut asymmetry, mut sum] = [[0.0; TILE]; 4];
    for start in (rows.start..matrix.cols()).step_by(TILE) {
        run.check()?;
        let width = TILE.min(matrix.cols() - start);
        for col in 0..width {
            // A condensed matrix holds each distance once, and only its upper rows are consecutive.
            if !matrix.is_condensed() {
                matrix.read_part(start + col, rows.start, &mut line[..rows.len()]);
                mirror.iter_mut().zip(line).for_each(|(mirror, entry)| mirror[col] = entry);
            }
        }
        for (row, mirror) in rows.clone().zip(&mirror) {
            matrix.read_part(row, start, &mut line[..width]);
            let mirror = if matrix.is_condensed() { &line[..] } else { &mirror[..] };
            vectorized(
                #[inline(always)]
                || {
                    let greater = |a: f64, b: f64| if a > b { a } else { b };
                    for (at, (&a, &b)) in (0..TILE).zip(line[..width].iter().zip(mirror)) {
                        greatest[at] = f64::max(greatest[at], greater(a, b));
                        least[at] = f64::max(least[at], greater(-a, -b));
                        asymmetry[at] = f64::max(asymmetry[at], (a * a - b * b).abs());
                        sum[at] += a + b;
                    }
                },
            );
        }
    }
    let [greatest, most_negative, asymmetry] =
        [greatest, least, asymmetry].map(|lanes| lanes.into_iter().fold(0.0, f64::max));
    Ok(Extremes { greatest, most_negative, asymmetry, has_nan: sum.iter().any(|s| s.is_nan()) })
}

/// Fails, naming the place, if entry (row, col) and its mirror image cannot be a distance.
fn require_distance(x: Matrix, row: usize, col: usize, greatest: f64) -> Result<()> {
    let [entry, mirror] = [[row, col], [col, row]].map(|place| (x.get(place[0], place[1]), place));
    for (value, place) in [entry, mirror] {
        require_usable(value, "X", place)?;
        if value < -NEGATIVE_SLACK * greatest {
            let text = format!("X has the negative distance {value} at row #, column #");
            return Err(Error::input(text).at(&place));
        }
    }
    let (a, b, slack) = (entry.0, mirror.0, SQUARED_SLACK * greatest * greatest);
    if row == col && a * a > slack {
        let text = format!("X has {a} at row #, column #, but a sample's distance to itself is 0");
        return Err(Error::input(text).at(&[row, col]));
    }
    if (a * a - b * b).abs() > slack {
        let text = format!(
            "X is not symmetric, as distances must be: it has {a} at row #, column # \
             and {b} at row #, column #"
        );
        return Err(Error::input(text).at(&[row, col, col, row]));
    }
    Ok(())
}
