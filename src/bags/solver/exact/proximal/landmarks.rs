//! A few directions in the kernel's space that hold most of the bags: K ≈ LᵀL and B ≈ AL.

use faer::Mat;

use crate::bags::solver::exact::design::Design;
use crate::linalg::product;
use crate::linalg::spectrum::Spectrum;
use crate::run::{Result, Run};

/// The most directions for one column, and for all the columns together.
const MAX_RANK: usize = 64;
const MAX_TOTAL_RANK: usize = 400;
/// A direction with less than this share of the largest one's variance is left out.
const NEGLIGIBLE: f64 = 1e-10;

pub(super) struct Landmarks {
    /// A: bags × directions.
    pub of_bags: Mat<f64>,
    /// L: directions × instances.
    pub of_instances: Mat<f64>,
}

impl Landmarks {
    /// Each direction is a mixture of the bags: random at first, then bettered by two power steps.
    pub fn new(design: &Design, columns: usize, run: &Run) -> Result<Self> {
        let kernel = design.bag_kernel(run)?;
        let rank = MAX_RANK.min(MAX_TOTAL_RANK.div_ceil(columns)).min(kernel.nrows());
        let mut random = fastrand::Rng::with_seed(0);
        let mut of_bags = Mat::from_fn(kernel.nrows(), rank, |_, _| random.f64() - 0.5);
        let mut mixtures = Mat::new();
        for _ in 0..3 {
            let images = product(kernel.as_ref(), of_bags.as_ref(), run)?;
            let whitening = whitening(product(of_bags.transpose(), images.as_ref(), run)?, run)?;
            mixtures = product(of_bags.as_ref(), whitening.as_ref(), run)?;
            of_bags = product(images.as_ref(), whitening.as_ref(), run)?;
        }
        Ok(Self {
            of_bags,
            of_instances: product(mixtures.transpose(), design.pooled.as_ref(), run)?,
        })
    }
}

/// The combinations that make vectors with these inner products orthonormal.
fn whitening(gram: Mat<f64>, run: &Run) -> Result<Mat<f64>> {
    let (size, spectrum) = (gram.nrows(), Spectrum::new(gram, run)?);
    let (values, vectors) = (&spectrum.values, spectrum.vectors(size, run)?);
    let least = (NEGLIGIBLE * values[0]).max(1e-250);
    let scales: Vec<f64> =
        values.iter().map(|&value| if value > least { value.powf(-0.5) } else { 0.0 }).collect();
    Ok(Mat::from_fn(size, size, |i, j| vectors[(i, j)] * scales[j]))
}
