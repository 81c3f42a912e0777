//! The samples that resemble some examples.

use crate::data::Matrix;
use crate::neighbors::assign;
use crate::run::{Error, OptionValue, Result, Run, Value};
use crate::select::assignment::nearest_rows;
use crate::select::checks::listed;
use crate::space::{Metric, Moments, Samples};

/// Picks come from this many times as many samples. More are more varied, but less alike.
const POOL_PER_PICK: f64 = 2.5;

/// What the picks should resemble.
#[derive(Clone, Debug, PartialEq)]
pub enum Examples {
    /// Rows of X.
    Indices(Vec<usize>),
    /// Other rows, one after another.
    Rows {
        /// Their entries.
        values: Vec<f64>,
        /// The length of a row.
        cols: usize,
    },
}

impl OptionValue for Examples {
    const HOLDS_INDICES: bool = true;

    fn expected() -> String {
        "a list of indices, or a matrix".into()
    }

    fn parse(value: &Value) -> Option<Self> {
        match value {
            Value::Rows { values, cols } => {
                Some(Self::Rows { values: values.clone(), cols: *cols })
            }
            other => Vec::parse(other).filter(|list| !list.is_empty()).map(Self::Indices),
        }
    }

    fn show(&self) -> String {
        "examples".into()
    }
}

impl Examples {
    /// Each sample's distance to the nearest example, in any unit. `samples` are those of `x`.
    pub(super) fn distances(
        &self,
        x: Matrix,
        samples: &Samples,
        (metric, moments): (Metric, Option<Moments>),
        run: &Run,
    ) -> Result<Vec<f64>> {
        match self {
            Self::Indices(indices) if !indices.is_empty() => {
                Ok(assign(samples, &listed(indices, samples.count(), "like")?.0, run)?.1)
            }
            Self::Indices(_) => Err(Error::option("option 'like' has no examples")),
            Self::Rows { values, cols } => {
                let examples = Matrix::from_rows(values, values.len() / cols.max(&1), *cols)?;
                Ok(nearest_rows([x, examples], "option 'like'", metric, moments, run)?.distances)
            }
        }
    }
}

/// The `allowed` samples that `k` picks should come from: the nearest ones to an example. Copies
/// count once, and those of an example come last.
pub(super) fn pool(
    distances: &[f64],
    originals: &[usize],
    allowed: &[bool],
    k: usize,
) -> Vec<usize> {
    let mut nearest: Vec<usize> = (0..distances.len()).filter(|&sample| allowed[sample]).collect();
    let key = |&sample: &usize| if distances[sample] > 0.0 { distances[sample] } else { f64::MAX };
    nearest.sort_by(|a, b| key(a).total_cmp(&key(b)));
    let (mut is_seen, mut distinct) = (vec![false; distances.len()], 0);
    let is_needed = |&&sample: &&usize| {
        let wanted = if distances[sample] > 0.0 { POOL_PER_PICK * k as f64 } else { k as f64 };
        distinct += usize::from(!std::mem::replace(&mut is_seen[originals[sample]], true));
        distinct as f64 <= wanted.ceil()
    };
    nearest.iter().take_while(is_needed).copied().collect()
}
