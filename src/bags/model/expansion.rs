//! Learnt functions of new instances: sums of the kernel over the training instances that matter.

use faer::{Mat, MatRef};

use crate::bags::input::instances::{Anchors, Instances};
use crate::bags::input::tiles::TILE;
use crate::bags::{Bags, Pooling};
use crate::linalg::zeros;
use crate::run::{Result, Run, memory};
use crate::space::kernel::KernelKind;
use crate::space::scaling::Scaling;

/// New instances are copied and scaled this many at a time.
const BATCH: usize = 4096;

/// The functions that share one γ.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term {
    pub gamma: f64,
    /// Instances × functions.
    pub weights: Mat<f64>,
    pub intercepts: Vec<f64>,
}

/// Functions, each the sum of its column in every term.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expansion {
    pub kind: KernelKind,
    pub pooling: Pooling,
    pub scaling: Scaling,
    pub anchors: Anchors,
    pub terms: Vec<Term>,
}

/// What gets a score.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Level {
    Bag,
    /// Each instance as a bag of its own.
    Instance,
}

impl Expansion {
    /// Keeps the instances to which some term gives a weight, and says which they are.
    pub fn new(
        instances: &Instances,
        scaling: &Scaling,
        pooling: Pooling,
        mut terms: Vec<Term>,
    ) -> Result<(Self, Vec<usize>)> {
        let is_used = |&i: &usize| {
            terms.iter().any(|term| term.weights.row(i).iter().any(|&weight| weight != 0.0))
        };
        let kept: Vec<usize> = (0..instances.count()).filter(is_used).collect();
        for Term { weights, .. } in &mut terms {
            memory::ensure::<f64>(&[kept.len(), weights.ncols()], "the weights")?;
            *weights = Mat::from_fn(kept.len(), weights.ncols(), |i, c| weights[(kept[i], c)]);
        }
        let (kind, anchors) = (instances.kind, instances.anchors(&kept)?);
        Ok((Self { kind, pooling, scaling: scaling.clone(), anchors, terms }, kept))
    }

    /// The scores, with one column for each bag or instance, bag after bag.
    ///
    /// In a precomputed kernel, the columns of these bags' own instances start at `offset`.
    pub fn scores(&self, bags: &Bags, level: Level, offset: usize, run: &Run) -> Result<Mat<f64>> {
        let mut terms = self.term_scores(bags, level, offset, run)?;
        let mut total = terms.remove(0);
        terms.iter().for_each(|term| total += term);
        Ok(total)
    }

    /// The same for each term by itself.
    pub fn term_scores(
        &self,
        bags: &Bags,
        level: Level,
        offset: usize,
        run: &Run,
    ) -> Result<Vec<Mat<f64>>> {
        let count = if level == Level::Bag { bags.count() } else { bags.instance_count() };
        let scores =
            self.terms.iter().map(|term| zeros(term.intercepts.len(), count, "the scores"));
        let (mut scores, mut done) = (scores.collect::<Result<Vec<Mat<f64>>>>()?, 0);
        let gammas: Vec<f64> = self.terms.iter().map(|term| term.gamma).collect();
        let weights: Vec<MatRef<f64>> =
            self.terms.iter().map(|term| term.weights.as_ref()).collect();
        for members in bags.runs(BATCH) {
            let instances =
                Instances::new(bags.subset(members), self.kind, &self.scaling, offset, run)?;
            memory::ensure::<[f64; 10]>(&[instances.count()], "the scores")?;
            let starts: Vec<usize> = match level {
                Level::Bag => instances.bags.starts().into(),
                Level::Instance => (0..=instances.count()).collect(),
            };
            let pooling = |ends: &[usize]| {
                instances.pooling_weights(ends[0]..ends[1], self.pooling, &gammas, run)
            };
            let sums = instances.expand(&starts, &self.anchors, &gammas, &weights, run)?;
            let poolings =
                run.alone_if(instances.count() <= TILE, || run.map(starts.windows(2), pooling))?;
            for (index, (term, scores)) in self.terms.iter().zip(&mut scores).enumerate() {
                for (slot, pooling) in poolings.iter().enumerate() {
                    for (c, intercept) in term.intercepts.iter().enumerate() {
                        scores[(c, done + slot)] =
                            intercept + pooling[index] * sums[index][(slot, c)];
                    }
                }
            }
            done += poolings.len();
        }
        Ok(scores)
    }
}

/// The position of the largest score; the first, if several tie.
pub(crate) fn best_class(scores: &[f64]) -> usize {
    (0..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
}

/// log Σ exp(score).
pub(crate) fn log_sum_exp(scores: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = scores.clone().fold(f64::NEG_INFINITY, f64::max);
    largest + scores.map(|score| (score - largest).exp()).sum::<f64>().ln()
}
