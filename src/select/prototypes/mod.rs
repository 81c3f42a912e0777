//! The k typical samples: medoids that also make a good training set.
//!
//! With m(i) the pick nearest to sample i, the picks are a local minimum of
//!
//! ```text
//! Σ_i weight_i · ( ‖x_i − x_m(i)‖ + penalty · mismatch(i, m(i)) )
//! ```
//!
//! This is facility location: the picks are facilities, and the samples clients that the nearest
//! one serves. The mismatch is 1 for a wrong label. Without labels it is how far apart the two samples lie on
//! the neighbour graph, with a penalty that adds under 1% to the sum of distances. The problem has no
//! useful dual: greedy picks are swapped for other samples until no single swap helps.

mod diffusion;
mod problem;
mod search;
mod shortlist;
mod swap_table;
mod swaps;

use self::problem::Problem;
use super::checks::{listed, require_room, require_weights};
use super::copies::fill_with_copies;
use crate::data::Matrix;
use crate::neighbors::Search;
use crate::neighbors::assign;
use crate::run::{Bounds, Error, Options, Result, Run, options};
use crate::space::{Metric, Moments, Samples, Space};

options! {
    /// The options of [`prototypes`].
    pub struct PrototypeOptions {
        /// How far apart two samples are. With `precomputed`, X is the n x n distances.
        metric: Metric = Metric::Euclidean,
        /// Give each feature a mean of 0 and a variance of 1 first.
        standardize: bool = false,
        /// How much each sample counts. A weight of 2 acts as two copies.
        weights: Option<Vec<f64>> = None => Bounds::NON_NEGATIVE,
        /// Samples that must be picked. They come first, and count towards k.
        include: Vec<usize> = Vec::new(),
        /// Without labels, prefer picks that the neighbour graph joins to the samples they stand
        /// for. Off, the picks are plain k-medoids.
        neighbor_graph: bool = true,
        /// Whether every sample is tried as a pick. `auto` does so up to 4,096 distinct samples.
        search: Search = Search::Auto,
    }
}

/// The typical samples, and which of them stands for each sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Prototypes {
    /// The picks: those included, then the rest by falling weight.
    pub indices: Vec<usize>,
    /// Each sample's nearest pick, as a position in `indices`.
    pub assignments: Vec<usize>,
    /// The total weight, or the number, of the samples assigned to each pick.
    pub weights: Vec<f64>,
    /// Σ weight · distance to the nearest pick, under the metric.
    pub cost: f64,
    /// Whether only some samples were tried as picks. The other fields are exact either way.
    pub approximate: bool,
    /// What the features were standardised by, for assigning new rows. Otherwise it is empty.
    pub moments: Moments,
}

/// Picks exactly `k` typical rows of `x`.
///
/// `labels` holds any one number for each class. Every class then gets a pick, if `k` allows.
pub fn prototypes(
    x: Matrix,
    k: usize,
    labels: Option<&[usize]>,
    options: &PrototypeOptions,
    run: &Run,
) -> Result<Prototypes> {
    options.validate()?;
    let space = Space::new(x, options.metric, options.standardize, run)?;
    let samples = space.samples(run)?.centered();
    let count = samples.count();
    let (include, _) = listed(&options.include, count, "include")?;
    require_room(k, include.len(), count, count)?;
    require_weights(options.weights.as_deref(), count)?;
    if let Some(length) = labels.map(<[usize]>::len).filter(|&length| length != count) {
        return Err(Error::input(format!("labels has {length} entries, but X has {count} rows")));
    }
    let options = &PrototypeOptions { include, ..options.clone() };
    let mut picks = options.include.clone();
    let mut approximate = false;
    if picks.len() < k {
        run.progress("prototypes", 0.0)?;
        let problem = Problem::new(&samples, k, labels, options, run)?;
        (picks, approximate) = search::choose(&problem, k, options.search, run)?;
    }
    let mut found = describe(&samples, picks, options, run)?;
    found.append_copies(k, options.weights.as_deref());
    Ok(Prototypes { approximate, moments: space.moments.clone().unwrap_or_default(), ..found })
}

/// Assigns every sample to a pick, and puts the picks in their order.
fn describe(
    samples: &Samples,
    picks: Vec<usize>,
    options: &PrototypeOptions,
    run: &Run,
) -> Result<Prototypes> {
    let weight = |sample: usize| options.weights.as_ref().map_or(1.0, |weights| weights[sample]);
    let (mut assignments, squared) = assign(samples, &picks, run)?;
    let mut totals = vec![0.0; picks.len()];
    assignments.iter().enumerate().for_each(|(sample, &slot)| totals[slot] += weight(sample));
    let cost: f64 = squared.iter().enumerate().map(|(i, squared)| weight(i) * squared.sqrt()).sum();

    let mut order: Vec<usize> = (0..picks.len()).collect();
    order[options.include.len()..].sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    let mut places = vec![0; picks.len()];
    order.iter().enumerate().for_each(|(place, &slot)| places[slot] = place);
    assignments.iter_mut().for_each(|slot| *slot = places[*slot]);
    Ok(Prototypes {
        indices: order.iter().map(|&slot| picks[slot]).collect(),
        assignments,
        weights: order.iter().map(|&slot| totals[slot]).collect(),
        cost: cost / samples.scale(),
        approximate: false,
        moments: Moments::default(),
    })
}

impl Prototypes {
    /// Once every distinct sample is picked, copies make up the count. Each stands for itself.
    fn append_copies(&mut self, k: usize, weights: Option<&[f64]>) {
        let distinct = self.indices.len();
        fill_with_copies(&vec![true; self.assignments.len()], &mut self.indices, k);
        for (place, &copy) in self.indices.iter().enumerate().skip(distinct) {
            let weight = weights.map_or(1.0, |weights| weights[copy]);
            self.weights[self.assignments[copy]] -= weight;
            self.weights.push(weight);
            self.assignments[copy] = place;
        }
    }
}
