//! Learnt functions of new instances: sums of the kernel over the training instances that matter.

use faer::{Mat, MatRef};

use super::instances::{Anchors, Instances, TILE};
use super::{Bags, Pooling};
use crate::data::dense::{take_rows, zeros};
use crate::data::kernel::KernelKind;
use crate::data::scaling::Scaling;
use crate::run::{Result, Run};

/// The functions that share one γ.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Term {
    pub gamma: f64,
    /// Instances × functions.
    pub weights: Mat<f64>,
    pub intercepts: Vec<f64>,
}

/// Functions, each the sum of its column in every term.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Expansion {
    pub kind: KernelKind,
    pub pooling: Pooling,
    pub scaling: Scaling,
    pub anchors: Anchors,
    pub terms: Vec<Term>,
}

/// What gets a score.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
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
            *weights = Mat::from_fn(kept.len(), weights.ncols(), |i, c| weights[(kept[i], c)]);
        }
        let (kind, anchors) = (instances.kind, instances.anchors(&kept)?);
        Ok((Self { kind, pooling, scaling: scaling.clone(), anchors, terms }, kept))
    }

    /// The scores, with one column for each bag or instance, bag after bag.
    ///
    /// In a precomputed kernel, the columns of these bags' own instances start at `offset`.
    pub fn scores(&self, bags: &Bags, level: Level, offset: usize, run: &Run) -> Result<Mat<f64>> {
        let count = if level == Level::Bag { bags.count() } else { bags.instance_count() };
        let mut scores = zeros(self.terms[0].intercepts.len(), count, "the scores")?;
        let gammas: Vec<f64> = self.terms.iter().map(|term| term.gamma).collect();
        let weights: Vec<MatRef<f64>> =
            self.terms.iter().map(|term| term.weights.as_ref()).collect();
        let mut rest = Some(scores.as_mut().transpose_mut());
        let tasks = bags.runs(TILE).into_iter().map(|members| {
            let part = bags.subset(members);
            let spans: Vec<_> = match level {
                Level::Bag => (0..part.count()).map(|bag| part.span(bag)).collect(),
                Level::Instance => (0..part.instance_count()).map(|i| i..i + 1).collect(),
            };
            (take_rows(&mut rest, spans.len()), spans, part)
        });
        run.for_each(tasks, |(mut out, spans, part)| {
            let instances = Instances::new(part, self.kind, &self.scaling, offset, run)?;
            let values = instances.expand(&self.anchors, &gammas, &weights, run)?;
            for (slot, span) in spans.into_iter().enumerate() {
                let pooling =
                    instances.pooling_weights(span.clone(), self.pooling, &gammas, run)?;
                for ((term, values), weight) in self.terms.iter().zip(&values).zip(pooling) {
                    for (c, intercept) in term.intercepts.iter().enumerate() {
                        let sum: f64 = values.col_as_slice(c)[span.clone()].iter().sum();
                        out[(slot, c)] += intercept + weight * sum;
                    }
                }
            }
            Ok(())
        })?;
        Ok(scores)
    }
}

/// The position of the largest score; the first, if several tie.
pub(super) fn best_class(scores: &[f64]) -> usize {
    (0..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
}

/// log Σ exp(score).
pub(super) fn log_sum_exp(scores: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = scores.clone().fold(f64::NEG_INFINITY, f64::max);
    largest + scores.map(|score| (score - largest).exp()).sum::<f64>().ln()
}
