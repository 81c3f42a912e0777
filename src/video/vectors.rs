//! The caller's own feature vectors. They have no unit, so their variance serves as one.

use super::moment::Look;
use crate::data::Matrix;
use crate::run::{Error, Result, memory};

/// The running mean and scatter of a stream of vectors.
#[derive(Clone, Debug, Default)]
pub(super) struct Vectors {
    /// The first vector. It is taken from every one, which keeps sums accurate far from zero.
    origin: Vec<f64>,
    mean: Vec<f64>,
    scatter: f64,
    count: usize,
}

impl Vectors {
    pub(super) fn read(&mut self, matrix: &Matrix) -> Result<Look> {
        let dim = matrix.rows() * matrix.cols();
        if self.count > 0 && dim != self.origin.len() {
            let text = format!("frame # has {dim} features; the others have {}", self.origin.len());
            return Err(Error::input(text).at(&[self.count]));
        }
        let mut values = memory::filled(0.0, dim, "a feature vector")?;
        matrix.read_rows(&(0..matrix.rows()).collect::<Vec<_>>(), &mut values);
        if self.count == 0 {
            memory::ensure::<f64>(&[3, dim], "a feature vector")?;
            (self.origin, self.mean) = (values.clone(), vec![0.0; dim]);
        }
        self.count += 1;
        let share = 1.0 / self.count as f64;
        for ((value, origin), mean) in values.iter_mut().zip(&self.origin).zip(&mut self.mean) {
            *value -= origin;
            let change = *value - *mean;
            *mean += change * share;
            self.scatter += change * (*value - *mean);
        }
        Ok(Look::new(values))
    }

    /// The mean squared distance from the mean.
    pub(super) fn variance(&self) -> f64 {
        self.scatter / self.count as f64
    }
}
