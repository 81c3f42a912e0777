//! Class labels, from a column or from a file of their own.

use std::path::Path;

use anyhow::{Context, Result};
use repsel::UNLABELED;

use super::npy::{Npy, is_npy};
use super::{Data, map, records};

/// Each row's class, numbered by rising label. `source` names a column of `data`, a `.npy` file, or
/// a text file with one label a line.
pub fn read_labels(source: &str, data: &Data) -> Result<Vec<usize>> {
    if let Some(labels) = data.table().and_then(|table| table.text(source)) {
        return Ok(classes(labels));
    }
    let file = map(Path::new(source));
    let file = file.with_context(|| format!("'{source}' is not a column or a readable file"))?;
    if is_npy(&file) {
        return Ok(classes(&Vec::from_iter(Npy::new(file)?.values().iter().map(f64::to_string))));
    }
    let lines: Vec<String> =
        records::decode(&file)?.lines().map(|line| line.trim().into()).collect();
    let has_header = lines.len() == data.matrix()?.rows() + 1 && !lines[lines.len() - 1].is_empty();
    Ok(classes(&lines[usize::from(has_header)..]))
}

fn classes(labels: &[String]) -> Vec<usize> {
    let is_blank = |label: &str| ["", "NA", "NaN", "nan"].contains(&label);
    // Numbers sort by value, so that 10 follows 9 and 1.0 is 1.
    let compare = |a: &&String, b: &&String| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => a.total_cmp(&b),
        (first, second) => (first.is_err(), a).cmp(&(second.is_err(), b)),
    };
    let mut distinct: Vec<&String> = labels.iter().filter(|label| !is_blank(label)).collect();
    distinct.sort_by(compare);
    distinct.dedup_by(|a, b| compare(a, b).is_eq());
    let class = |label| distinct.binary_search_by(|other| compare(other, &label));
    labels.iter().map(|label| class(label).unwrap_or(UNLABELED)).collect()
}
