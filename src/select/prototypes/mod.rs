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
mod examples;
mod problem;
mod quotas;
mod request;
mod search;
mod shortlist;
mod swap_table;
mod swaps;

pub use self::examples::Examples;
use self::request::{Picks, Request};
use super::checks::{included_and_allowed, require_room, require_weights};
use crate::data::Matrix;
use crate::neighbors::{Search, assign, originals};
use crate::run::{Bounds, Error, Options, Result, Run, options};
use crate::space::{Metric, Moments, Samples, Space};

/// The label of a sample that has none. It is not `usize::MAX`, so that −1 can be a class.
pub const UNLABELED: usize = isize::MAX as usize;

const WHOLE: Bounds =
    Bounds { text: "whole and 0 or more", contains: |x| x >= 0.0 && x.fract() == 0.0 };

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
        /// Samples that are never picked, but still need a pick to stand for them.
        exclude: Vec<usize> = Vec::new(),
        /// With labels, how many to pick of each class: one number, or one for each class by rising
        /// label. A class that has fewer gives them all. Then k may be left out.
        per_class: Option<Vec<f64>> = None => WHOLE,
        /// Examples, as rows of X or as a matrix. The picks resemble them and differ from each other.
        like: Option<Examples> = None,
        /// Without labels, prefer picks that the neighbour graph joins to the samples they stand
        /// for. Off, the picks are plain k-medoids.
        neighbor_graph: bool = true,
        /// Whether every sample is tried as a pick. `auto` does so up to 4,096 distinct samples,
        /// or 2,048 for more than 128 picks.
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
/// A row may be [`UNLABELED`]. With the option `per_class`, `k` may be 0.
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
    let request = request(samples.count(), k, labels, options)?;
    run.progress("prototypes", 0.0)?;
    let picks = match (&options.per_class, &options.like) {
        (Some(_), Some(_)) => {
            return Err(Error::option("options 'per_class' and 'like' cannot go together"));
        }
        (Some(per_class), None) => pick_per_class(&request, per_class, &samples, options, run)?,
        (None, Some(examples)) => {
            let measure = (options.metric, space.moments.clone());
            let distances = examples.distances(x, &samples, measure, run)?;
            let mut open = request.allowed.clone();
            request.included.iter().for_each(|&sample| open[sample] = false);
            let wanted = k - request.included.len();
            let mut pool = examples::pool(&distances, &originals(&samples, run)?, &open, wanted);
            pool.extend(&request.included);
            pool.sort_unstable();
            request.pick_among((&pool, k), &samples, options, run)?
        }
        (None, None) => request.pick(&samples, options, run)?,
    };
    let mut found = describe(&samples, picks.distinct, &request, run)?;
    found.append_copies(&picks.copies, options.weights.as_deref());
    let moments = space.moments.clone().unwrap_or_default();
    Ok(Prototypes { approximate: picks.approximate, moments, ..found })
}

fn request(
    count: usize,
    k: usize,
    labels: Option<&[usize]>,
    options: &PrototypeOptions,
) -> Result<Request> {
    let (included, allowed) = included_and_allowed(&options.include, &options.exclude, count)?;
    if options.per_class.is_none() {
        require_room(k, included.len(), allowed.iter().filter(|&&is| is).count(), count)?;
    }
    require_weights(options.weights.as_deref(), count)?;
    if let Some(length) = labels.map(<[usize]>::len).filter(|&length| length != count) {
        return Err(Error::input(format!("labels has {length} entries, but X has {count} rows")));
    }
    let (labels, weights) = (labels.map(<[usize]>::to_vec), options.weights.clone());
    Ok(Request { k, labels, weights, included, allowed })
}

/// The medoids of each class alone.
fn pick_per_class(
    request: &Request,
    per_class: &[f64],
    samples: &Samples,
    options: &PrototypeOptions,
    run: &Run,
) -> Result<Picks> {
    let quotas = quotas::quotas(per_class, request)?;
    let mut all = Picks { distinct: request.included.clone(), ..Default::default() };
    for quota in quotas.iter().filter(|quota| quota.picks > 0) {
        let picks = request.pick_among((&quota.members, quota.picks), samples, options, run)?;
        all.distinct.extend(&picks.distinct[quota.included..]);
        all.copies.extend(picks.copies);
        all.approximate |= picks.approximate;
    }
    Ok(all)
}

/// Assigns every sample to a pick, and puts the picks in their order.
fn describe(
    samples: &Samples,
    picks: Vec<usize>,
    request: &Request,
    run: &Run,
) -> Result<Prototypes> {
    let weight = |sample: usize| request.weights.as_ref().map_or(1.0, |weights| weights[sample]);
    let (mut assignments, squared) = assign(samples, &picks, run)?;
    let mut totals = vec![0.0; picks.len()];
    assignments.iter().enumerate().for_each(|(sample, &slot)| totals[slot] += weight(sample));
    let cost: f64 = squared.iter().enumerate().map(|(i, squared)| weight(i) * squared.sqrt()).sum();

    let mut order: Vec<usize> = (0..picks.len()).collect();
    order[request.included.len()..].sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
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
    fn append_copies(&mut self, copies: &[usize], weights: Option<&[f64]>) {
        for &copy in copies {
            let weight = weights.map_or(1.0, |weights| weights[copy]);
            self.weights[self.assignments[copy]] -= weight;
            self.weights.push(weight);
            self.assignments[copy] = self.indices.len();
            self.indices.push(copy);
        }
    }
}
