//! The data as the search sees it: copies merged, classes numbered, and the picks it starts from.

use std::collections::{HashMap, HashSet};

use super::UNLABELED;
use super::request::Request;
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
    /// By sample, numbered from 0, or [`UNLABELED`].
    pub classes: Option<Vec<usize>>,
    /// By sample: whether the caller included it.
    pub fixed: Vec<bool>,
    /// By sample: whether it may be picked.
    pub allowed: &'a [bool],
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
        request: &'a Request,
        neighbor_graph: bool,
        run: &Run,
    ) -> Result<Self> {
        let (count, allowed) = (samples.count(), &request.allowed[..]);
        memory::ensure::<[usize; 16]>(&[count], "the search for prototypes")?;
        let classes = request.labels.as_deref().map(number_classes);
        let firsts = first_copies(&originals(samples, run)?, classes.as_deref(), request);
        let weights = pooled_weights(&firsts, request.weights.as_deref());
        let mut fixed = vec![false; count];
        request.included.iter().for_each(|&sample| fixed[sample] = true);
        let members: Vec<usize> = (0..count).filter(|&i| firsts[i] == i || fixed[i]).collect();

        let mut seeds = request.included.clone();
        let missing = classes.as_ref().map(|classes| one_of_each_other(classes, &seeds, allowed));
        let missing = missing.filter(|missing| seeds.len() + missing.len() <= request.k);
        let covers_classes = missing.is_some();
        seeds.extend(missing.into_iter().flatten());
        let labelled = classes.iter().flatten().filter(|&&class| class != UNLABELED).count();
        let uses_graph = neighbor_graph && 2 * labelled < count;
        Ok(Self {
            samples,
            members,
            weights,
            classes,
            fixed,
            allowed,
            seeds,
            covers_classes,
            uses_graph,
        })
    }

    /// Those of `members` that may be picked.
    pub fn candidates(&self, members: &[usize]) -> Vec<usize> {
        members.iter().copied().filter(|&member| self.allowed[member]).collect()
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
        if label == UNLABELED { label } else { *numbers.entry(label).or_insert(next) }
    };
    labels.iter().map(number).collect()
}

/// For each sample, the first of its copies in the same class. Included samples count as first,
/// and excluded ones as last.
fn first_copies(originals: &[usize], classes: Option<&[usize]>, request: &Request) -> Vec<usize> {
    let mut is_repeated = vec![false; originals.len()];
    for (sample, &original) in originals.iter().enumerate() {
        is_repeated[original] |= original != sample;
    }
    let mut firsts = HashMap::new();
    let mut first = |sample: usize| match originals[sample] {
        original if is_repeated[original] => {
            *firsts.entry((original, classes.map(|classes| classes[sample]))).or_insert(sample)
        }
        _ => sample,
    };
    let allowed = (0..originals.len()).filter(|&sample| request.allowed[sample]);
    for sample in request.included.iter().copied().chain(allowed) {
        first(sample);
    }
    (0..originals.len()).map(first).collect()
}

/// The first allowed sample of each class that has none among `picks`.
fn one_of_each_other(classes: &[usize], picks: &[usize], allowed: &[bool]) -> Vec<usize> {
    let mut seen: HashSet<usize> = picks.iter().map(|&pick| classes[pick]).collect();
    seen.insert(UNLABELED);
    (0..classes.len()).filter(|&sample| allowed[sample] && seen.insert(classes[sample])).collect()
}

/// Whether both samples have a label, and not the same one.
#[inline(always)]
pub fn differ(class: usize, other: usize) -> bool {
    (class != other) & (class != UNLABELED) & (other != UNLABELED)
}
