//! The approximate net, by a forest of random-projection trees.
//!
//! Each tree halves the samples at the median of one random projection after another, and the exact
//! pass runs within each leaf. Some samples carry an imagined copy at exactly the radius, and trees
//! are added until nearly all of those have shared a leaf with theirs.

use faer::{Accum, Mat};

use super::{Covered, RadiusSearch};
use crate::data::rows_a_task;
use crate::linalg::{self, slice};
use crate::neighbors::ExactDistance;
use crate::run::{Result, Run, check_at, memory};

const LEAF: usize = 2048;
/// The share of the copies at exactly the radius that may be missed. Nearer ones are missed less.
const MAX_MISSED: f64 = 0.002;
/// One sample in this many carries an imagined copy.
const TRIAL_STEP: u32 = 16;
/// By now the trees have cost as much as the exact pass, unless there are millions of samples.
const MAX_TREES: usize = 200;
const PURPOSE: &str = "the search for copies";

pub(super) fn net(
    search: &RadiusSearch,
    fixed: &[u32],
    queries: &[u32],
    run: &Run,
) -> Result<Vec<Covered>> {
    // From here on a sample is its place in the order of precedence.
    let order = [fixed, queries].concat();
    memory::ensure::<[u32; 32]>(&[search.samples.count()], PURPOSE)?;
    let mut place_of = vec![0; search.samples.count()];
    order.iter().zip(0..).for_each(|(&sample, place)| place_of[sample as usize] = place);
    let mut keepers: Vec<u32> = (0..order.len() as u32).collect();
    let trial_count = order.len().div_ceil(TRIAL_STEP as usize);
    let mut is_missed = vec![true; trial_count];
    let mut missed: f64 = 1.0;
    for tree in 0..=MAX_TREES {
        run.progress("copies", missed.ln() / MAX_MISSED.ln())?;
        let kept = Vec::from_iter((0..).zip(&keepers).filter(|e| e.0 == *e.1).map(|e| e.0));
        let leaf = if tree < MAX_TREES { LEAF } else { usize::MAX };
        let (leaves, parted) = grow(search, &order, &kept, leaf, tree as u64, run)?;
        let found = run.map(leaves, |mut leaf| {
            leaf.sort_unstable();
            let first_query = leaf.partition_point(|&place| (place as usize) < fixed.len());
            leaf.iter_mut().for_each(|entry| *entry = order[*entry as usize]);
            search.net(&leaf[..first_query], &leaf[first_query..], false, run)
        })?;
        for pair in found.into_iter().flatten() {
            let [sample, keeper] = pair.map(|sample| place_of[sample as usize]);
            keepers[sample as usize] = keeper;
        }
        let was_missed = std::mem::replace(&mut is_missed, vec![false; trial_count]);
        parted.into_iter().for_each(|trial| is_missed[trial] = was_missed[trial]);
        let trials = kept.iter().filter(|&place| place % TRIAL_STEP == 0).count();
        missed = is_missed.iter().filter(|&&missed| missed).count() as f64 / trials.max(1) as f64;
        if missed <= MAX_MISSED {
            break;
        }
    }
    unchain(search, &order, keepers, run)
}

/// Leaves of at most `leaf` of the places `members`, and the trials that a cut parted.
fn grow(
    search: &RadiusSearch,
    order: &[u32],
    members: &[u32],
    leaf: usize,
    seed: u64,
    run: &Run,
) -> Result<(Vec<Vec<u32>>, Vec<usize>)> {
    let (samples, mut rng) = (search.samples, fastrand::Rng::with_seed(seed));
    let depth = members.len().div_ceil(leaf).next_power_of_two().ilog2() as usize;
    let directions = Mat::from_fn(samples.dim(), depth, |_, _| normal(&mut rng));
    let mut heights = linalg::zeros::<f32>(members.len(), depth, PURPOSE)?;
    run.for_each(linalg::strips(heights.as_mut(), rows_a_task(samples.dim())), |(out, part)| {
        let block = samples.gather(members[part].iter().map(|&at| order[at as usize] as usize));
        linalg::multiply_tile(out, Accum::Replace, block.transpose(), directions.as_ref(), 1.0);
        Ok(())
    })?;

    // Along a normal direction, two samples at the radius differ by a normal number times it.
    let radius = (search.radius * samples.scale()) as f32;
    let (mut nodes, mut parted) = (vec![Vec::from_iter(0..members.len() as u32)], Vec::new());
    for heights in heights.col_iter().map(slice) {
        let seeds = Vec::from_iter(nodes.iter().map(|_| rng.u64(..)));
        let cuts = run.map(nodes.into_iter().zip(seeds), |(node, seed)| {
            let mut line = Vec::from_iter(node.iter().map(|&at| (heights[at as usize], at)));
            let median =
                line.select_nth_unstable_by(node.len() / 2, |a, b| a.0.total_cmp(&b.0)).1.0;
            let (mut rng, mut parted) = (fastrand::Rng::with_seed(seed), Vec::new());
            for (rank, &(height, at)) in line.iter().enumerate() {
                let (place, is_low) = (members[at as usize], rank < node.len() / 2);
                if place % TRIAL_STEP == 0
                    && (height + radius * normal(&mut rng) < median) != is_low
                {
                    parted.push((place / TRIAL_STEP) as usize);
                }
            }
            let halves = <[_; 2]>::from(line.split_at(node.len() / 2));
            Ok((halves.map(|half| Vec::from_iter(half.iter().map(|entry| entry.1))), parted))
        })?;
        parted.extend(cuts.iter().flat_map(|cut| &cut.1));
        nodes = cuts.into_iter().flat_map(|cut| cut.0).collect();
    }
    nodes.iter_mut().flatten().for_each(|at| *at = members[*at as usize]);
    Ok((nodes, parted))
}

/// Close to a standard normal number.
fn normal(rng: &mut fastrand::Rng) -> f32 {
    (0..12).map(|_| rng.f32()).sum::<f32>() - 6.0
}

/// A keeper may have been covered by a later tree. Its samples follow it if that keeps them within
/// the radius, and otherwise go through the exact pass against all that are kept.
fn unchain(
    search: &RadiusSearch,
    order: &[u32],
    mut keepers: Vec<u32>,
    run: &Run,
) -> Result<Vec<Covered>> {
    let (mut kept, mut covered, mut uncovered) = (Vec::new(), Vec::new(), Vec::new());
    let mut exact = ExactDistance::new(search.samples);
    for (place, &sample) in order.iter().enumerate() {
        let (first, last) = (keepers[place] as usize, keepers[keepers[place] as usize]);
        keepers[place] = last;
        if first == place {
            kept.push(sample);
        } else if first == last as usize
            || search.is_within(&mut exact, sample, order[last as usize])
        {
            covered.push([sample, order[last as usize]]);
        } else {
            uncovered.push(sample);
        }
        check_at(place, run)?;
    }
    covered.extend(search.net(&kept, &uncovered, false, run)?);
    Ok(covered)
}
