//! The data as the search sees it: copies merged, classes numbered, and the picks it starts from.

use std::collections::HashMap;

use super::PrototypeOptions;
use crate::neighbors::originals;
use crate::run::{Result, Run, memory};
use crate::select::copies::pooled_weights;
use crate::space::Samples;

pub struct Problem<'a> {
    pub samples: &'a Samples<'a>,
    /// One sample for each set of copies with the same label, in rising order.
    pub members: Vec<usize>,
    /// By sample: a member's weight with that of its copies, relative to the largest given.
    pub weights: Vec<f64>,
    /// By sample, numbered from 0.
    pub classes: Option<Vec<usize>>,
    /// By sample: whether the caller included it.
    pub fixed: Vec<bool>,
    /// The included samples, then one of each other class if `covers_classes`.
    pub seeds: Vec<usize>,
    /// Whether there are labels, and picks enough for every class.
    pub covers_classes: bool,
    /// Whether the neighbour graph stands in for labels.
    pub uses_graph: bool,
}

impl<'a> Problem<'a> {
    pub fn new(
        samples: &'a Samples<'a>,
        k: usize,
        labels: Option<&[usize]>,
        options: &PrototypeOptions,
        run: &Run,
    ) -> Result<Self> {
        let count = samples.count();
        memory::ensure::<[usize; 16]>(&[count], "the search for prototypes")?;
        let classes = labels.map(number_classes);
        let leaders = leaders(&originals(samples, run)?, classes.as_deref(), &options.include);
        let weights = pooled_weights(&leaders, options.weights.as_deref());
        let mut fixed = vec![false; count];
        options.include.iter().for_each(|&sample| fixed[sample] = true);
        let members: Vec<usize> = (0..count).filter(|&i| leaders[i] == i || fixed[i]).collect();

        let mut seeds = options.include.clone();
        let missing = classes.as_ref().map(|classes| one_of_each_other(classes, &seeds));
        let missing = missing.filter(|missing| seeds.len() + missing.len() <= k);
        let covers_classes = missing.is_some();
        seeds.extend(missing.into_iter().flatten());
        let uses_graph = options.neighbor_graph && labels.is_none();
        Ok(Self { samples, members, weights, classes, fixed, seeds, covers_classes, uses_graph })
    }

    /// A sample's class; without labels all are in one.
    pub fn class(&self, sample: usize) -> usize {
        self.classes.as_ref().map_or(0, |classes| classes[sample])
    }
}

/// Numbers the labels in the order of their first appearance.
fn number_classes(labels: &[usize]) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |&label: &usize| {
        let next = numbers.len();
        *numbers.entry(label).or_insert(next)
    };
    labels.iter().map(number).collect()
}

/// For each sample, the first of its copies in the same class. Included samples count as first.
fn leaders(originals: &[usize], classes: Option<&[usize]>, include: &[usize]) -> Vec<usize> {
    let mut is_repeated = vec![false; originals.len()];
    for (sample, &original) in originals.iter().enumerate() {
        is_repeated[original] |= original != sample;
    }
    let mut firsts = HashMap::new();
    let mut leader = |sample: usize| match originals[sample] {
        original if is_repeated[original] => {
            *firsts.entry((original, classes.map(|classes| classes[sample]))).or_insert(sample)
        }
        _ => sample,
    };
    for &sample in include {
        leader(sample);
    }
    (0..originals.len()).map(leader).collect()
}

/// The first sample of each class that has none among `picks`.
fn one_of_each_other(classes: &[usize], picks: &[usize]) -> Vec<usize> {
    let mut is_seen = vec![false; classes.len()];
    picks.iter().for_each(|&pick| is_seen[classes[pick]] = true);
    (0..classes.len()).filter(|&i| !std::mem::replace(&mut is_seen[classes[i]], true)).collect()
}
