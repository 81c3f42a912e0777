//! Temperature scaling: the map from a function's scores to ones whose probabilities are honest.

use faer::Mat;

/// Each score becomes `scale` · score + its class's shift.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Calibration {
    pub scale: f64,
    pub shifts: Vec<f64>,
}

impl Calibration {
    pub fn identity(classes: usize) -> Self {
        Self { scale: 1.0, shifts: vec![0.0; classes] }
    }

    /// This map times a factor.
    pub fn times(&self, factor: f64) -> Self {
        let shifts = self.shifts.iter().map(|shift| factor * shift).collect();
        Self { scale: factor * self.scale, shifts }
    }

    /// `scores` has a row for each class.
    pub fn apply(&self, scores: &mut Mat<f64>) {
        for column in scores.col_iter_mut() {
            column.iter_mut().zip(&self.shifts).for_each(|(z, shift)| *z = self.scale * *z + shift);
        }
    }
}
