//! Minimises the model through its dual, which has one unknown f for each row of Φ.
//!
//! Given f, the best step is a prox: α + d = prox_{h/δ}(α + (v − Φᵀf) / δ). The dual is concave, with
//! gradient e = Φd − M⁻¹f and Hessian −(M⁻¹ + ΦJΦᵀ), where J is that prox's Jacobian over δ. So
//! Newton's method applies, and one of its steps can change any number of zeros.

use faer::{Accum, Mat};

use super::factor;
use super::model::{Model, Part};
use crate::bags::solver::sparsity::Sparsity;
use crate::linalg::simd::{add_scaled, dot};
use crate::linalg::{multiply_lower, solve_factored};
use crate::run::{Result, Run};

/// It stops when the model's own gap is this share of the step's curvature.
const ACCURACY: f64 = 0.05;
const MAX_STEPS: usize = 25;
/// A search ends where the dual's slope is within this share of what it was.
const FLAT: f64 = 0.3;

pub(super) struct Solution {
    /// d, in the working set's order.
    pub change: Vec<f64>,
    /// (Φd)ᵀM(Φd).
    pub curvature: f64,
    pub is_accurate: bool,
}

struct Dual<'a> {
    model: &'a Model<'a>,
    sparsity: Sparsity,
    dual_scores: &'a Mat<f64>,
    damping: f64,
}

/// All that follows from one f.
struct Trial {
    largest_score: Vec<f64>,
    /// α + d and d, for each part.
    weights: Vec<Vec<f64>>,
    change: Vec<f64>,
    /// Φd.
    image: Vec<f64>,
    gradient: Vec<f64>,
}

pub(super) fn solve(
    model: &Model,
    sparsity: Sparsity,
    dual_scores: &Mat<f64>,
    damping: f64,
    run: &Run,
) -> Result<Solution> {
    let dual = Dual { model, sparsity, dual_scores, damping };
    let (mut trial, mut steps) = (dual.at(vec![0.0; model.size()], run)?, 0);
    loop {
        let curvature = model.energy(&trial.image);
        let is_accurate = model.energy(&trial.gradient)
            <= ACCURACY * (curvature + damping * dot(&trial.change, &trial.change));
        if is_accurate || steps == MAX_STEPS {
            return Ok(Solution { change: trial.change, curvature, is_accurate });
        }
        let mut direction = trial.gradient.clone();
        solve_factored(factor(|| dual.hessian(&trial, run), run)?.as_ref(), &mut direction);
        (trial, steps) = (dual.search(&trial, &direction, run)?, steps + 1);
    }
}

impl Dual<'_> {
    fn at(&self, largest_score: Vec<f64>, run: &Run) -> Result<Trial> {
        let results = run.map(&self.model.parts, |part| Ok(self.respond(part, &largest_score)))?;
        let (mut weights, mut change, mut image) =
            (Vec::new(), Vec::new(), vec![0.0; largest_score.len()]);
        for (part, [own_weights, own_change, own_image]) in self.model.parts.iter().zip(results) {
            weights.push(own_weights);
            change.extend(own_change);
            part.rows.iter().zip(own_image).for_each(|(&row, value)| image[row] += value);
        }
        let mut gradient = image.clone();
        add_scaled(&mut gradient, -1.0, &self.model.comply(&largest_score));
        Ok(Trial { largest_score, weights, change, image, gradient })
    }

    /// One part's α + d, d and Φd.
    fn respond(
        &self,
        Part { variables, rows, features }: &Part,
        largest_score: &[f64],
    ) -> [Vec<f64>; 3] {
        let largest_score: Vec<f64> = rows.iter().map(|&row| largest_score[row]).collect();
        let (mut weights, mut change, mut image) = (Vec::new(), Vec::new(), vec![0.0; rows.len()]);
        for block in variables.chunk_by(|a, b| a.block == b.block) {
            let first = weights.len();
            weights.extend(block.iter().zip(first..).map(|(own, slot)| {
                let net = self.dual_scores[(own.instance, own.column)]
                    - dot(features.col_as_slice(slot), &largest_score);
                own.sign * own.magnitude + net / self.damping
            }));
            self.sparsity.shrink(&mut weights[first..], 1.0 / self.damping);
            for (own, slot) in block.iter().zip(first..) {
                change.push(weights[slot] - own.sign * own.magnitude);
                add_scaled(&mut image, change[slot], features.col_as_slice(slot));
            }
        }
        let intercept = features.col_as_slice(variables.len());
        add_scaled(&mut image, -dot(intercept, &largest_score), intercept);
        [weights, change, image]
    }

    /// The lower triangle of M⁻¹ + ΦJΦᵀ.
    fn hessian(&self, trial: &Trial, run: &Run) -> Result<Mat<f64>> {
        let blocks = run.map(self.model.parts.iter().zip(&trial.weights), |(part, weights)| {
            let (root, size) = (self.root(part, weights), part.rows.len());
            let mut block = Mat::zeros(size, size);
            multiply_lower(
                block.as_mut(),
                Accum::Replace,
                root.as_ref(),
                root.transpose(),
                1.0,
                run,
            )?;
            Ok(block)
        })?;
        let mut hessian = self.model.inverse_coupling();
        for (Part { rows, .. }, block) in self.model.parts.iter().zip(blocks) {
            for (j, &row) in rows.iter().enumerate() {
                let out = hessian.col_as_slice_mut(row);
                rows[j..]
                    .iter()
                    .zip(&block.col_as_slice(j)[j..])
                    .for_each(|(&i, entry)| out[i] += entry);
            }
        }
        Ok(hessian)
    }

    /// The columns of Φ√J that are not zero.
    fn root(&self, Part { variables, rows, features }: &Part, weights: &[f64]) -> Mat<f64> {
        let count = weights.iter().filter(|&&weight| weight != 0.0).count();
        let (mut root, mut along) = (Mat::zeros(rows.len(), count + 1), vec![0.0; rows.len()]);
        let (mut first, mut filled) = (0, 0);
        for block in variables.chunk_by(|a, b| a.block == b.block) {
            let slots = (first..first + block.len()).filter(|&slot| weights[slot] != 0.0);
            let jacobian =
                self.sparsity.jacobian(&weights[first..first + block.len()], 1.0 / self.damping);
            let [across, extra] =
                [jacobian.across.sqrt(), jacobian.along.sqrt() - jacobian.across.sqrt()]
                    .map(|part| part / self.damping.sqrt());
            along.fill(0.0);
            slots.clone().for_each(|slot| {
                add_scaled(&mut along, jacobian.axis(weights[slot]), features.col_as_slice(slot))
            });
            for slot in slots {
                add_scaled(root.col_as_slice_mut(filled), across, features.col_as_slice(slot));
                add_scaled(
                    root.col_as_slice_mut(filled),
                    extra * jacobian.axis(weights[slot]),
                    &along,
                );
                filled += 1;
            }
            first += block.len();
        }
        root.col_as_slice_mut(count).copy_from_slice(features.col_as_slice(variables.len()));
        root
    }

    /// Looks for where the dual stops rising. Its slope, unlike its value, keeps all its digits.
    fn search(&self, start: &Trial, direction: &[f64], run: &Run) -> Result<Trial> {
        const MAX_TRIALS: usize = 12;
        let first_slope = dot(direction, &start.gradient);
        let ([mut low, mut high], mut length, mut trials) =
            ([(0.0, first_slope), (1.0, 0.0)], 1.0, 1);
        loop {
            let mut largest_score = start.largest_score.clone();
            add_scaled(&mut largest_score, length, direction);
            let trial = self.at(largest_score, run)?;
            let slope = dot(direction, &trial.gradient);
            let is_flat =
                slope >= -FLAT * first_slope && (trials == 1 || slope <= FLAT * first_slope);
            if is_flat || trials == MAX_TRIALS || first_slope <= 0.0 {
                return Ok(trial);
            }
            *(if slope > 0.0 { &mut low } else { &mut high }) = (length, slope);
            let share = (low.1 / (low.1 - high.1)).clamp(0.1, 0.9);
            (length, trials) = (low.0 + share * (high.0 - low.0), trials + 1);
        }
    }
}
