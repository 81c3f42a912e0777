//! The result of `select`, and its coefficients on request.

use std::hash::{DefaultHasher, Hash, Hasher};

use faer::MatMut;

use super::embedding::{Embedding, space};
use super::roles::Roles;
use super::solver::{Features, Solution};
use super::{SelectOptions, outliers};
use crate::data::Matrix;
use crate::run::{Error, Report, Result, Run};
use crate::space::{Samples, Space};

/// The representatives of a collection.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The picks, best first.
    pub indices: Vec<usize>,
    /// One score a pick, never rising. By default it is the root of the reconstruction error that
    /// is left before that pick.
    pub scores: Vec<f64>,
    /// For each pick, the share of the variance that it and those before it rebuild.
    pub explained: Vec<f64>,
    /// Each sample's nearest pick, as a position in `indices`.
    pub assignments: Vec<usize>,
    /// The samples with a non-zero row of V, best first.
    pub support: Vec<usize>,
    /// How the solve at the final λ ended.
    pub report: Report,
    /// The final λ1.
    pub lambda1: f64,
    /// Whether the graphs or the kernel were approximated. The gap is that of the problem solved.
    pub approximate: bool,
    pub(super) recipe: Recipe,
}

/// What it takes to write out V, which can be far larger than this.
#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub solution: Solution,
    pub roles: Roles,
    pub options: SelectOptions,
    pub fingerprint: u64,
}

impl Selection {
    /// Writes the rows of V for [`Selection::support`] into `out`, one after another. `x` must be
    /// the matrix that was selected from. A sample that took no part has a column of zeros.
    pub fn coefficients(&self, x: Matrix, out: &mut [f64], run: &Run) -> Result<()> {
        let Recipe { solution, roles, options, .. } = &self.recipe;
        let space = space(x, options, run)?;
        let embedding = Embedding::new(self.input(&space, run)?, options, run)?;
        let (rows, count) = (solution.support.len(), roles.count);
        if out.len() != rows * count {
            let length = out.len();
            return Err(Error::input(format!(
                "the output holds {length} values, not {rows} x {count}"
            )));
        }

        let features =
            Features::new(&roles.view(&embedding.samples(run)?, run)?, roles, options, run)?;
        let all = MatMut::from_column_major_slice_mut(out, count, rows);
        solution.write(&features, &roles.weights, all.subrows_mut(0, roles.members.len()), run)?;
        if roles.members.len() < count {
            out.chunks_mut(count).for_each(|row| spread_out(row, &roles.members));
        }
        Ok(())
    }

    /// [`outlier_scores`](super::outlier_scores) under this selection's options, for the same `x`.
    pub fn outlier_scores(&self, x: Matrix, run: &Run) -> Result<Vec<f64>> {
        let (options, space) = (&self.recipe.options, space(x, &self.recipe.options, run)?);
        let embedding = Embedding::for_distances(self.input(&space, run)?, options, run)?;
        outliers::scores_by(options.outlier_rule, &embedding.samples(run)?, run)
    }

    fn input<'a>(&self, space: &'a Space, run: &Run) -> Result<Samples<'a>> {
        let input = space.samples(run)?;
        match fingerprint(&input) == self.recipe.fingerprint {
            true => Ok(input),
            false => Err(Error::input("X is not the matrix that this selection was made from")),
        }
    }
}

/// Moves the first entries of `row` to the rising `places`, and clears the rest.
fn spread_out(row: &mut [f64], places: &[usize]) {
    row[places.len()..].fill(0.0);
    for (from, &to) in places.iter().enumerate().rev() {
        row[to] = std::mem::take(&mut row[from]);
    }
}

/// Tells one matrix from another: the means show a changed value, and the probes a changed order.
pub(super) fn fingerprint(input: &Samples) -> u64 {
    const PROBES: usize = 256;
    let (mut hasher, mut random) = (DefaultHasher::new(), fastrand::Rng::with_seed(0));
    let mut probe =
        || input.matrix().get(random.usize(..input.count()), random.usize(..input.dim()));
    input.count().hash(&mut hasher);
    input
        .means()
        .chain((0..PROBES).map(|_| probe()))
        .for_each(|value| value.to_bits().hash(&mut hasher));
    hasher.finish()
}
