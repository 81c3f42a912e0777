//! Where the search for a class's witnesses starts.
//!
//! One start is the difference between the means of the class's bags and of the others. Very rare
//! witnesses hardly move it. So another is that difference among each bag's most outlying instance,
//! and the rest are single instances: a witness has a close match in the bags of its class and in
//! no others, as in Maron and Lozano-Pérez's diverse density.

use std::ops::Range;

use faer::{Accum, Mat, MatRef};

use super::sphere::{Sphere, normalize};
use crate::bags::input::labels::Targets;
use crate::bags::input::tiles::{TILE, within};
use crate::linalg::simd::{add_scaled, dot, scale, vectorized};
use crate::linalg::spectrum::Spectrum;
use crate::linalg::{convert, multiply_tile, product, slice, zeros};
use crate::run::{Result, Run, blocks, memory};

/// With smaller bags, on average, the difference of the means is start enough.
const MIN_BAG_SIZE: usize = 8;
/// Candidates for each instance of an average bag, so that several are witnesses.
const CANDIDATES_AN_INSTANCE: usize = 16;
const CANDIDATES: [usize; 2] = [1200, 4096];
/// The most entries in the table of matches.
const MAX_MATCHES: usize = 1 << 24;
/// Matches are measured on this many principal axes, found from this many instances.
const AXES: usize = 64;
const AXIS_SAMPLES: usize = 1536;
/// An axis is shrunk by the root of its variance plus this many times the mean variance.
const WHITENING: f64 = 3.0;

pub(super) struct Starts<'a> {
    sphere: &'a Sphere<'a>,
    /// Instances, each with its bag.
    candidates: Vec<(usize, usize)>,
    bags: Vec<BagSummary>,
}

#[derive(Clone)]
struct BagSummary {
    sum: Vec<f32>,
    /// Its instance that is farthest from the centre, which has the least last coordinate.
    outlier: Vec<f32>,
    /// For each candidate, the greatest cosine with one of the bag's instances.
    matches: Vec<f32>,
}

impl<'a> Starts<'a> {
    pub fn new(sphere: &'a Sphere<'a>, targets: &Targets, run: &Run) -> Result<Self> {
        let (bags, candidates) = (sphere.bags(), candidates(sphere, targets));
        memory::ensure::<f32>(&[bags.count(), candidates.len() + 2 * sphere.dim()], "the search")?;
        let axes =
            if candidates.is_empty() { Mat::zeros(0, sphere.dim()) } else { axes(sphere, run)? };
        let project = |points: MatRef<f32>| {
            let mut projected = Mat::zeros(axes.nrows(), points.ncols());
            multiply_tile(projected.as_mut(), Accum::Replace, axes.as_ref(), points, 1.0);
            normalize(&mut projected);
            projected
        };
        let instances: Vec<usize> = candidates.iter().map(|&(instance, _)| instance).collect();
        let projected = project(sphere.gather(&instances, run)?.as_ref()).transpose().to_owned();
        let blank = BagSummary {
            sum: vec![0.0; sphere.dim()],
            outlier: vec![2.0; sphere.dim()],
            matches: vec![-1.0; instances.len()],
        };
        let start = |members: &Range<usize>, _| {
            let starts = &bags.starts()[members.start..=members.end];
            let starts: Vec<usize> = starts.iter().map(|start| start - starts[0]).collect();
            Ok((members.start, starts, vec![blank.clone(); members.len()]))
        };
        let summaries = sphere.map_runs(
            start,
            |(_, starts, summaries), points, rows| {
                add_tile(summaries, &within(starts, &rows), points, &project(points), &projected)
            },
            |(first, _, summaries), bag, _| summaries[bag - first].clone(),
            run,
        )?;
        Ok(Self { sphere, candidates, bags: summaries })
    }

    /// Unit vectors from which to search for the witnesses of the bags that `targets` puts in class
    /// 1. They depend on the labels of `bags` alone.
    pub fn of_class(
        &self,
        bags: &[usize],
        targets: &Targets,
        count: usize,
        run: &Run,
    ) -> Result<Vec<Vec<f64>>> {
        let sizes = targets.sizes();
        let [mut of_means, mut of_outliers] = [(); 2].map(|()| vec![0.0; self.sphere.dim()]);
        for (&bag, &class) in bags.iter().zip(&targets.of_bag) {
            let weight = (2.0 * class as f32 - 1.0) / sizes[class] as f32;
            let size = self.sphere.bags().span(bag).len() as f32;
            add_scaled(&mut of_means, weight / size, &self.bags[bag].sum);
            add_scaled(&mut of_outliers, weight, &self.bags[bag].outlier);
        }
        let mut differences = vec![of_means, of_outliers];
        differences.truncate(if self.candidates.is_empty() { 1 } else { 2 });
        for difference in &mut differences {
            let length = dot(difference, difference).sqrt();
            scale(difference, 1.0 / length.max(1e-6));
        }
        let best = self.sphere.gather(&self.best_candidates(bags, targets, count), run)?;
        let starts = differences.iter().map(Vec::as_slice).chain(best.col_iter().map(slice));
        Ok(starts.map(|start| start.iter().map(|&value| value.into()).collect()).collect())
    }

    /// The candidates whose matches correlate most with the labels, outside their own bags.
    fn best_candidates(&self, bags: &[usize], targets: &Targets, count: usize) -> Vec<usize> {
        let is_positive =
            |bag: usize| bags.binary_search(&bag).is_ok_and(|at| targets.of_bag[at] == 1);
        let own: Vec<usize> =
            (0..self.candidates.len()).filter(|&j| is_positive(self.candidates[j].1)).collect();
        // Of each: the sum of its matches in the negative and the positive bags, and of their squares.
        let mut sums = vec![[0.0; 3]; own.len()];
        for (&bag, &class) in bags.iter().zip(&targets.of_bag) {
            for (sums, &j) in
                sums.iter_mut().zip(&own).filter(|(_, j)| self.candidates[**j].1 != bag)
            {
                let cosine = f64::from(self.bags[bag].matches[j]);
                (sums[class], sums[2]) = (sums[class] + cosine, sums[2] + cosine * cosine);
            }
        }
        let others = (bags.len() - 1) as f64;
        let share = (targets.sizes()[1] - 1) as f64 / others;
        let correlation = |&[negative, positive, squares]: &[f64; 3]| {
            let total = negative + positive;
            (positive - share * total) / (squares - total * total / others).max(1e-9).sqrt()
        };
        let mut ranked: Vec<(f64, usize)> = sums.iter().map(correlation).zip(own).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.iter().take(count).map(|&(_, j)| self.candidates[j].0).collect()
    }
}

/// Counts a tile of points, of which each bag has some `columns`, in the bags' summaries.
fn add_tile(
    summaries: &mut [BagSummary],
    columns: &[Range<usize>],
    points: MatRef<f32>,
    projected: &Mat<f32>,
    candidates: &Mat<f32>,
) {
    for (summary, own) in summaries.iter_mut().zip(columns) {
        for point in own.clone().map(|i| slice(points.col(i))) {
            add_scaled(&mut summary.sum, 1.0, point);
            if point.last() < summary.outlier.last() {
                summary.outlier.copy_from_slice(point);
            }
        }
    }
    let mut buffer = Mat::zeros(TILE.min(candidates.nrows()), points.ncols());
    for part in blocks(candidates.nrows(), TILE) {
        let (mut cosines, some) =
            (buffer.get_mut(..part.len(), ..), candidates.get(part.clone(), ..));
        multiply_tile(cosines.as_mut(), Accum::Replace, some, projected.as_ref(), 1.0);
        vectorized(
            #[inline(always)]
            || {
                for (summary, own) in summaries.iter_mut().zip(columns) {
                    for column in own.clone().map(|i| slice(cosines.as_ref().col(i))) {
                        for (best, &cosine) in summary.matches[part.clone()].iter_mut().zip(column)
                        {
                            *best = best.max(cosine);
                        }
                    }
                }
            },
        );
    }
}

/// Random instances, as many from each class.
fn candidates(sphere: &Sphere, targets: &Targets) -> Vec<(usize, usize)> {
    let (bags, sizes) = (sphere.bags(), targets.sizes());
    let size = bags.instance_count() / bags.count();
    if size < MIN_BAG_SIZE {
        return Vec::new();
    }
    let count = (CANDIDATES_AN_INSTANCE * size).clamp(CANDIDATES[0], CANDIDATES[1]);
    let of_class = count.min(MAX_MATCHES / bags.count()) as f64 / sizes.len() as f64;
    let (mut random, mut chosen) = (fastrand::Rng::with_seed(0), Vec::new());
    for (bag, &class) in targets.of_bag.iter().enumerate() {
        let quota = (of_class / sizes[class] as f64 + random.f64()) as usize;
        chosen.extend(random.choose_multiple(bags.span(bag), quota).into_iter().map(|i| (i, bag)));
    }
    chosen
}

/// The leading principal axes as rows, partly whitened, by subspace iteration on a sample.
fn axes(sphere: &Sphere, run: &Run) -> Result<Mat<f32>> {
    let sample = sphere.gather(&sphere.single.source.spread(AXIS_SAMPLES), run)?;
    let (dim, mut random) = (sphere.dim(), fastrand::Rng::with_seed(0));
    let rank = dim.min(AXES);
    let mut basis = Mat::from_fn(dim, rank, |_, _| random.f32() - 0.5);
    for _ in 0..2 {
        let scores = product(sample.transpose(), basis.as_ref(), run)?;
        let mut images: Mat<f64> =
            convert(product(sample.as_ref(), scores.as_ref(), run)?.as_ref());
        // A trace of the old basis keeps the rank full.
        images += convert::<f64, f32>(basis.as_ref()) * 1e-4;
        basis = convert(images.qr().compute_thin_Q().as_ref());
    }
    let scores: Mat<f64> = convert(product(sample.transpose(), basis.as_ref(), run)?.as_ref());
    let spectrum = Spectrum::new(product(scores.transpose(), scores.as_ref(), run)?, run)?;
    let (vectors, floor) =
        (spectrum.vectors(rank, run)?, WHITENING * sample.ncols() as f64 / dim as f64);
    let mut rotation = zeros(rank, rank, "the axes")?;
    for (axis, variance) in spectrum.values.iter().enumerate() {
        let factor = (floor / (variance + floor)).sqrt();
        (0..rank).for_each(|j| rotation[(axis, j)] = (factor * vectors[(j, axis)]) as f32);
    }
    product(rotation.as_ref(), basis.transpose(), run)
}
