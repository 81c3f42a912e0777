//! Learnt functions of new instances: sums of the kernel over the training instances that matter.

use std::sync::Arc;

use faer::{Mat, MatRef};

use crate::bags::input::instances::{Anchors, Instances};
use crate::bags::input::source::Source;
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
    /// Whether every training instance could have had a weight.
    pub is_exact: bool,
    pub scaling: Arc<Scaling>,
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
    /// Keeps the members of the basis to which some term gives a weight, and says which they are.
    pub fn new(
        source: &Source,
        members: &[usize],
        pooling: Pooling,
        is_exact: bool,
        mut terms: Vec<Term>,
        run: &Run,
    ) -> Result<(Self, Vec<usize>)> {
        let is_used = |&i: &usize| {
            terms.iter().any(|term| term.weights.row(i).iter().any(|&weight| weight != 0.0))
        };
        let used: Vec<usize> = (0..members.len()).filter(is_used).collect();
        for Term { weights, .. } in &mut terms {
            memory::ensure::<f64>(&[used.len(), weights.ncols()], "the weights")?;
            *weights = Mat::from_fn(used.len(), weights.ncols(), |i, c| weights[(used[i], c)]);
        }
        let kept: Vec<usize> = used.iter().map(|&i| members[i]).collect();
        let (kind, scaling) = (source.kind, source.scaling.clone());
        let anchors = source.anchors(&kept, run)?;
        Ok((Self { kind, pooling, is_exact, scaling, anchors, terms }, kept))
    }

    /// The scores, with one column for each bag or instance, bag after bag.
    ///
    /// In a precomputed kernel, the columns of these bags' own instances start at `offset`.
    pub fn scores(&self, bags: &Bags, level: Level, offset: usize, run: &Run) -> Result<Mat<f64>> {
        Ok(self.evaluate(bags, level, offset, true, run)?.remove(0))
    }

    /// The scores of the bags under each term by itself.
    pub fn term_scores(&self, bags: &Bags, run: &Run) -> Result<Vec<Mat<f64>>> {
        self.evaluate(bags, Level::Bag, 0, false, run)
    }

    fn evaluate(
        &self,
        bags: &Bags,
        level: Level,
        offset: usize,
        adds_terms: bool,
        run: &Run,
    ) -> Result<Vec<Mat<f64>>> {
        let count = if level == Level::Bag { bags.count() } else { bags.instance_count() };
        let terms = self.terms.iter().take(if adds_terms { 1 } else { self.terms.len() });
        let scores = terms.map(|term| zeros(term.intercepts.len(), count, "the scores"));
        let (mut scores, mut done) = (scores.collect::<Result<Vec<Mat<f64>>>>()?, 0);
        let is_soft = self.pooling == Pooling::Softmax && level == Level::Bag;
        for members in bags.runs(BATCH) {
            let batch = bags.subset(members);
            memory::ensure::<[f64; 16]>(&[batch.instance_count()], "the scores")?;
            let groups = if is_soft || level == Level::Instance {
                batch.singletons()
            } else {
                batch.clone()
            };
            let (kind, scaling) = (self.kind, self.scaling.clone());
            let source = Source { bags: groups, kind, scaling, first_column: offset };
            let is_short = batch.instance_count() <= TILE;
            let mut parts = run.alone_if(is_short, || self.linear_scores(&source, run))?;
            if adds_terms {
                parts = Vec::from_iter(parts.into_iter().reduce(|total, part| total + part));
            }
            if is_soft {
                parts = parts.iter().map(|part| soft_maxima(part, &batch)).collect();
            }
            for (scores, part) in scores.iter_mut().zip(&parts) {
                scores.subcols_mut(done, part.nrows()).copy_from(part.transpose());
            }
            done += parts[0].nrows();
        }
        Ok(scores)
    }

    /// For each term, bags × functions: the intercept plus the weighted sum over the bag.
    fn linear_scores(&self, source: &Source, run: &Run) -> Result<Vec<Mat<f64>>> {
        let gammas: Vec<f64> = self.terms.iter().map(|term| term.gamma).collect();
        let weights: Vec<MatRef<f64>> =
            self.terms.iter().map(|term| term.weights.as_ref()).collect();
        let instances = Instances::new(source, run)?;
        let mut sums =
            instances.expand(source.bags.starts(), &self.anchors, &gammas, &weights, run)?;
        let poolings = source.pooling_weights(self.pooling, self.is_exact, &gammas, run)?;
        for (index, (term, sums)) in self.terms.iter().zip(&mut sums).enumerate() {
            for (c, intercept) in term.intercepts.iter().enumerate() {
                let pairs = sums.col_as_slice_mut(c).iter_mut().zip(&poolings);
                pairs.for_each(|(sum, pooling)| *sum = intercept + pooling[index] * *sum);
            }
        }
        Ok(sums)
    }
}

/// log mean exp over each bag's rows.
fn soft_maxima(of_instances: &Mat<f64>, bags: &Bags) -> Mat<f64> {
    Mat::from_fn(bags.count(), of_instances.ncols(), |bag, c| {
        let own = &of_instances.col_as_slice(c)[bags.span(bag)];
        log_sum_exp(own.iter().copied()) - (own.len() as f64).ln()
    })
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
