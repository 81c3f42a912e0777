//! Finds each bag's likeliest witnesses, from which softmax pooling takes its basis and its start.
//!
//! For each class against the rest, a linear function is fitted under softmax pooling from several
//! [`starts`]. A fit reads only the instances of each bag that score highest, and after each round
//! one pass over the data chooses those again for all the fits at once. The fits are then averaged,
//! each weighted by its posterior probability.

mod sphere;
mod starts;

use faer::MatRef;

use super::bounded::features::{Features, Subsample};
use super::bounded::objective::{Link, Objective, Quadratic};
use super::loss::Loss;
use crate::bags::input::labels::Targets;
use crate::bags::input::single::Single;
use crate::bags::stage::Stage;
use crate::linalg::simd::add_scaled;
use crate::linalg::slice;
use crate::run::{Result, Run, memory};
use crate::space::kernel::spread_sample;
use sphere::Sphere;
use starts::Starts;

/// Single instances from which each class's search starts, and the length of every start.
const INSTANCE_STARTS: usize = 5;
const START_LENGTH: f64 = 8.0;
/// A fit takes this many rounds of this many steps, on this many instances of each bag.
const ROUNDS: usize = 3;
const STEPS: usize = 10;
const WORKING_SET: usize = 32;
/// After a round, only this many of a class's best fits go on.
const SURVIVORS: usize = 3;
/// In a training bag, this many likeliest witnesses of its own class come first.
const LEADERS: usize = 8;
/// λ for this many bags. It grows as the root of their number.
const LAMBDA: (f64, usize) = (0.016, 150);
/// The most bags of a class that a fit reads. It reads at most three times as many others.
const MAX_BAGS: usize = 500;
const MIN_OTHERS: usize = 200;
/// The posterior is tempered by this, as the fits overfit to different degrees.
const TEMPERATURE: f64 = 3.0;
/// Of two classes, both hold witnesses if each one's fit leaves less than this share of the loss.
const BOTH_EXPLAINED: f64 = 0.35;
/// A difference in that share which later rounds will not make up.
const FAR_BEHIND: f64 = 0.1;
/// Instances drawn from the rest of a bag, to stand for it.
const REST_SAMPLES: usize = 8;

/// Which classes hold witnesses, and where they are.
pub(crate) struct Witnesses {
    pub classes: Vec<usize>,
    /// For each training set, instances of every bag, the likeliest witness first.
    pub subsamples: Vec<Subsample>,
}

pub(crate) struct Search<'a> {
    pub single: &'a Single<'a>,
    pub targets: &'a Targets,
    pub bag_weights: &'a [f64],
    /// Sorted lists of bags. Each has a search of its own, which reads no other bag's label.
    /// The last one decides which classes hold witnesses.
    pub training_sets: &'a [&'a [usize]],
    /// The classes that hold witnesses, if that is known.
    pub classes: Option<&'a [usize]>,
    /// How many of a bag's best instances to keep.
    pub kept: usize,
}

/// One class against the rest, in one training set.
struct Problem {
    bags: Vec<usize>,
    targets: Targets,
    bag_weights: Vec<f64>,
}

/// A linear function on the sphere.
#[derive(Clone)]
struct Linear {
    weights: Vec<f64>,
    intercept: f64,
    /// Its penalised loss: the negative log of its posterior probability, but for a constant.
    loss: f64,
}

impl Search<'_> {
    pub fn run(&self, stage: Stage, run: &Run) -> Result<Witnesses> {
        let sphere = &Sphere::new(self.single, run)?;
        let all: Vec<usize> = (0..self.targets.classes.count()).collect();
        let mut classes = self.classes.unwrap_or(&all).to_vec();
        let pairs =
            self.training_sets.iter().flat_map(|&bags| classes.iter().map(move |&c| (bags, c)));
        let problems: Vec<Problem> = pairs.map(|(bags, class)| self.problem(bags, class)).collect();
        stage.report(0.0, run)?;
        let mut fits = self.starts(sphere, &problems, run)?;
        for round in 0..ROUNDS {
            stage.report((round + 1) as f64 / (ROUNDS + 1) as f64, run)?;
            fits = survivors(improved(sphere, &problems, &fits, run)?);
            if self.classes.is_none() && classes.len() == 2 {
                // The problems alternate between the two classes.
                classes = sides(&problems, &fits, round + 1 == ROUNDS);
                fits.retain(|(problem, _)| classes.contains(&(problem % 2)));
            }
        }
        let functions: Vec<Linear> = fits.chunk_by(|a, b| a.0 == b.0).map(posterior_mean).collect();
        let subsamples = self.subsamples(sphere, &classes, &functions, run)?;
        Ok(Witnesses { classes, subsamples })
    }

    fn problem(&self, bags: &[usize], class: usize) -> Problem {
        let (own, others): (Vec<usize>, _) =
            bags.iter().partition(|&&bag| self.targets.of_bag[bag] == class);
        let most_others = (3 * own.len().min(MAX_BAGS)).max(MIN_OTHERS);
        let thinned = |bags: Vec<usize>, most: usize| {
            spread_sample(bags.len(), most.min(bags.len())).into_iter().map(move |at| bags[at])
        };
        let mut bags: Vec<usize> =
            thinned(own, MAX_BAGS).chain(thinned(others, most_others)).collect();
        bags.sort_unstable();
        let mean = bags.iter().map(|&bag| self.bag_weights[bag]).sum::<f64>() / bags.len() as f64;
        let bag_weights = bags.iter().map(|&bag| self.bag_weights[bag] / mean).collect();
        Problem { targets: self.targets.one_against_rest(class, &bags), bags, bag_weights }
    }

    /// Every start, with the position of its problem.
    fn starts(
        &self,
        sphere: &Sphere,
        problems: &[Problem],
        run: &Run,
    ) -> Result<Vec<(usize, Linear)>> {
        let starts = Starts::new(sphere, self.targets, run)?;
        let directions = run
            .map(problems, |own| starts.of_class(&own.bags, &own.targets, INSTANCE_STARTS, run))?;
        let linear = |direction: Vec<f64>| {
            let weights = direction.iter().map(|entry| START_LENGTH * entry).collect();
            Linear { weights, intercept: 0.0, loss: 0.0 }
        };
        let of_problem = |(problem, own): (usize, Vec<_>)| {
            own.into_iter().map(move |own| (problem, linear(own)))
        };
        Ok(directions.into_iter().enumerate().flat_map(of_problem).collect())
    }

    /// `functions` has one for each training set and class.
    fn subsamples(
        &self,
        sphere: &Sphere,
        classes: &[usize],
        functions: &[Linear],
        run: &Run,
    ) -> Result<Vec<Subsample>> {
        let sets = self.training_sets;
        let of_bag = |bag: usize, scores: MatRef<f32>| -> Vec<Vec<(usize, f32)>> {
            let first = sphere.bags().starts()[bag];
            let of_set = |(set, bags): (usize, &&[usize])| {
                let columns = set * classes.len()..(set + 1) * classes.len();
                let score = |i: usize, column: usize| {
                    scores[(i, column)] + functions[column].intercept as f32
                };
                let best =
                    |i| columns.clone().map(|column| score(i, column)).fold(f32::MIN, f32::max);
                let mut keys: Vec<f32> = (0..scores.nrows()).map(best).collect();
                // In a training bag, the likeliest witnesses of its own class come first.
                let own = classes.iter().position(|&class| class == self.targets.of_bag[bag]);
                if let Some(own) = own.filter(|_| bags.binary_search(&bag).is_ok()) {
                    let leaders = highest(slice(scores.col(columns.start + own)), LEADERS);
                    leaders.iter().enumerate().for_each(|(rank, &i)| keys[i] = 1e6 - rank as f32);
                }
                stand_ins(&keys, self.kept)
                    .into_iter()
                    .map(|(i, weight)| (first + i, weight))
                    .collect()
            };
            sets.iter().enumerate().map(of_set).collect()
        };
        let kept = self.kept.saturating_add(REST_SAMPLES).saturating_mul(sphere.bags().count());
        memory::ensure::<(usize, f32)>(
            &[2, sets.len(), kept.min(sphere.bags().instance_count())],
            "the search",
        )?;
        let weights: Vec<&[f64]> = functions.iter().map(|function| &function.weights[..]).collect();
        let bags = sphere.map_scores(&weights, of_bag, run)?;
        Ok((0..sets.len())
            .map(|set| Subsample::new(bags.iter().map(|bag| bag[set].iter().copied())))
            .collect())
    }
}

/// One round: chooses each fit's working set, and takes some steps on it.
fn improved(
    sphere: &Sphere,
    problems: &[Problem],
    fits: &[(usize, Linear)],
    run: &Run,
) -> Result<Vec<(usize, Linear)>> {
    let readings = fits.iter().map(|(problem, _)| problems[*problem].bags.len()).sum();
    memory::ensure::<usize>(&[readings, WORKING_SET + 6], "the search")?;
    // For each bag, the fits that read it, in order, each with its working set there.
    let of_bag = |bag: usize, scores: MatRef<f32>| -> Vec<(usize, Vec<usize>)> {
        let readers =
            (0..fits.len()).filter(|&fit| problems[fits[fit].0].bags.binary_search(&bag).is_ok());
        readers.map(|fit| (fit, highest(slice(scores.col(fit)), WORKING_SET))).collect()
    };
    let weights: Vec<&[f64]> = fits.iter().map(|(_, fit)| &fit.weights[..]).collect();
    let working_sets = sphere.map_scores(&weights, of_bag, run)?;
    run.map(fits.iter().enumerate(), |(fit, (index, start))| {
        let Problem { bags, targets, bag_weights } = &problems[*index];
        let layout = Subsample::new(bags.iter().map(|&bag| {
            let (span, readers) = (sphere.bags().span(bag), &working_sets[bag]);
            let own = &readers[readers.partition_point(|reader| reader.0 < fit)].1;
            own.iter().map(move |i| (span.start + i, -(span.len() as f32).ln()))
        }));
        let features =
            Features { values: sphere.gather(&layout.instances, run)?, unit: 1.0, layout };
        let (mut loss, link) = (Loss::new(targets, bag_weights, true), Link::Contrast(vec![1]));
        let lambda = LAMBDA.0 * (bags.len() as f64 / LAMBDA.1 as f64).sqrt();
        loss.lambda = lambda;
        let mut objective = Objective::new(&features, loss, &link, Quadratic::Identity);
        let (weights, value) = objective.descend(start.weights.clone(), STEPS, run)?;
        Ok((
            *index,
            Linear { weights, intercept: 2.0 * objective.intercepts[0], loss: lambda * value },
        ))
    })
}

/// Each problem's best fits, best first.
fn survivors(mut fits: Vec<(usize, Linear)>) -> Vec<(usize, Linear)> {
    fits.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.loss.total_cmp(&b.1.loss)));
    fits.chunk_by(|a, b| a.0 == b.0).flat_map(|own| own.iter().take(SURVIVORS)).cloned().collect()
}

fn posterior_mean(fits: &[(usize, Linear)]) -> Linear {
    let loss = fits.iter().map(|(_, fit)| fit.loss).fold(f64::INFINITY, f64::min);
    let odds = |fit: &Linear| ((loss - fit.loss) / TEMPERATURE).exp();
    let total: f64 = fits.iter().map(|(_, fit)| odds(fit)).sum();
    let mut mean = Linear { weights: vec![0.0; fits[0].1.weights.len()], intercept: 0.0, loss };
    for (_, fit) in fits {
        add_scaled(&mut mean.weights, odds(fit) / total, &fit.weights);
        mean.intercept += odds(fit) / total * fit.intercept;
    }
    mean
}

/// Which of two classes hold witnesses, by the last training set. Before the last round, a class is
/// ruled out only if it is far behind.
fn sides(problems: &[Problem], fits: &[(usize, Linear)], is_final: bool) -> Vec<usize> {
    let [first, second] = [problems.len() - 2, problems.len() - 1].map(|index| {
        let loss = Loss::new(&problems[index].targets, &problems[index].bag_weights, true);
        let best = fits.iter().find(|(problem, _)| *problem == index).expect("each has a fit");
        best.1.loss / (loss.copies() * loss.baseline().1)
    });
    let margin = if is_final { 0.0 } else { FAR_BEHIND };
    match first.max(second) < BOTH_EXPLAINED + margin || (first - second).abs() < margin {
        true => vec![0, 1],
        false => vec![usize::from(second <= first)],
    }
}

/// The positions of the `count` highest keys, highest first.
fn highest(keys: &[f32], count: usize) -> Vec<usize> {
    // One integer orders by falling key, and then by position.
    let rank = |(i, key): (usize, &f32)| {
        let bits = key.to_bits();
        let falling = if key.is_sign_negative() { bits } else { !bits & (u32::MAX >> 1) };
        u64::from(falling) << 32 | i as u64
    };
    let mut ranks: Vec<u64> = keys.iter().enumerate().map(rank).collect();
    if count < ranks.len() {
        ranks.select_nth_unstable(count);
        ranks.truncate(count);
    }
    ranks.sort_unstable();
    ranks.iter().map(|&rank| rank as u32 as usize).collect()
}

/// The `kept` highest keys and a sample of the rest, each with the log of the share it stands for.
fn stand_ins(keys: &[f32], kept: usize) -> Vec<(usize, f32)> {
    let (size, own) = (keys.len(), -(keys.len() as f32).ln());
    let best = highest(keys, if size.saturating_sub(REST_SAMPLES) <= kept { size } else { kept });
    let mut is_best = vec![false; size];
    best.iter().for_each(|&i| is_best[i] = true);
    let rest: Vec<usize> = (0..size).filter(|&i| !is_best[i]).collect();
    let drawn = spread_sample(rest.len(), REST_SAMPLES.min(rest.len()));
    let weight = own + (rest.len() as f32 / REST_SAMPLES as f32).ln();
    best.iter().map(|&i| (i, own)).chain(drawn.iter().map(|&at| (rest[at], weight))).collect()
}
