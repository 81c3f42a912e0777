//! Seeded random problems: each converges, and has the objective and the gap that it claims.
//!
//! `REPSEL_PROBLEMS` sets how many each solver gets.

use std::panic::catch_unwind;

use fastrand::Rng;
use repsel::graph::{Graph, GraphOptions, dissimilarity_graph, similarity_graph};
use repsel::run::{Report, Run, Solver};
use repsel::select::{Method, SelectOptions};

use crate::data::{Data, Edges, is_distinct, normal};

/// Runs every seed before it fails, so that one run names them all.
fn for_each_seed(default: u64, test: fn(u64)) {
    let count = std::env::var("REPSEL_PROBLEMS").map_or(default, |count| count.parse().unwrap());
    let failed: Vec<u64> =
        (0..count).filter(|&seed| catch_unwind(|| test(seed)).is_err()).collect();
    assert!(failed.is_empty(), "{failed:?}");
}

fn magnitude(rng: &mut Rng, low: f64, high: f64) -> f64 {
    10f64.powf(low + (high - low) * rng.f64())
}

/// Clusters, low rank, copies, a random walk, a lattice, or samples and features of wild scales.
fn random_data(rng: &mut Rng, most: usize) -> Data {
    let (count, dim) = (rng.usize(1..=most), [1, 2, 3, 6, 12, 50, 110][rng.usize(..7)]);
    let base = Data::clusters(count, dim, rng.u64(..));
    let few = rng.usize(1..=count.min(6));
    let scales: Vec<f64> = (0..count.max(dim)).map(|_| magnitude(rng, -2.0, 2.0)).collect();
    let mix = Data::from_fn(count, few, |_, _| normal(rng));
    let noise = [0.0, 1e-12, 1e-5][rng.usize(..3)];
    let kind = rng.usize(..7);
    let unit = magnitude(rng, -8.0, 8.0);
    Data::from_fn(count, dim, |i, j| {
        unit * match kind {
            0 => base.row(i)[j],
            1 => (0..few).map(|r| mix.row(i)[r] * base.row(r)[j]).sum(),
            2 => base.row(i % few)[j] + noise * normal(rng),
            3 => (0..=i).map(|step| base.row(step)[j]).sum(),
            4 => (base.row(i)[j] / 3.0).round(),
            5 => base.row(i)[j] * scales[i],
            _ => base.row(i)[j] * scales[j],
        }
    })
}

struct Problem {
    data: Data,
    solved: Data,
    lambdas: [f64; 3],
    options: SelectOptions,
}

impl Problem {
    /// α is from 0.1 to 10 to the power `reach`. `None` if λ0 is only rounding.
    fn random(seed: u64, most: usize, reach: f64) -> Option<Self> {
        let mut rng = Rng::with_seed(seed);
        let (data, center) = (random_data(&mut rng, most), rng.usize(..4) > 0);
        let solved = if center { data.centered() } else { data.clone() };
        let alpha = if rng.bool() {
            magnitude(&mut rng, 0.2, 1.7)
        } else {
            magnitude(&mut rng, -1.0, reach)
        };
        let lambda = solved.pull(&solved) / alpha;
        let method = [Method::Sds, Method::Smrs, Method::Ssds, Method::Ssds][rng.usize(..4)];
        let mut share = || {
            if method == Method::Ssds {
                [1.0, 1.0, 0.1, 0.01, 1e-5, 100.0][rng.usize(..6)]
            } else {
                0.0
            }
        };
        let lambdas = [lambda, share() * lambda, share() * lambda];
        let options = SelectOptions {
            method,
            center,
            lambda1: Some(lambdas[0]),
            lambda2: Some(lambdas[1]),
            lambda3: Some(lambdas[2]),
            n_similar: Some([1, 2, 2, 10][rng.usize(..4)]),
            n_dissimilar: Some([1, 3, 3, 10][rng.usize(..4)]),
            ..Default::default()
        };
        (solved.pull(&solved) > 1e-14 * data.pull(&data)).then_some(Self {
            data,
            solved,
            lambdas,
            options,
        })
    }

    /// Solves, and checks the objective against its definition.
    fn solve(&self, solver: Solver, seed: u64) -> Report {
        let Self { data, solved, lambdas, options } = self;
        let selection = data.try_select(None, &SelectOptions { solver, ..options.clone() });
        let selection = selection.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let report = selection.report;
        assert!(report.converged, "seed {seed}: {report:?}");
        assert!(!selection.indices.is_empty() && is_distinct(&selection.indices), "seed {seed}");
        assert!(selection.scores.is_sorted_by(|a, b| a >= b), "seed {seed}");

        let (n_similar, n_dissimilar) = (options.n_similar.unwrap(), options.n_dissimilar.unwrap());
        let graphs = GraphOptions { n_similar, n_dissimilar, ..Default::default() };
        let edges = |graph: Graph| -> Edges {
            graph.edges().iter().map(|e| (e.from as usize, e.to as usize, e.weight)).collect()
        };
        let far = edges(dissimilarity_graph(data.matrix(), &graphs, &Run::new()).unwrap());
        let near = edges(similarity_graph(data.matrix(), &graphs, &Run::new()).unwrap());
        let v = data.coefficients(&selection);
        let objective = solved.objective(&v, *lambdas, &far, &near);
        assert!(
            (objective / report.objective - 1.0).abs() < 1e-6,
            "seed {seed}: {objective} {report:?}"
        );
        match options.method {
            // This bound amplifies the rounding in V by α².
            Method::Sds if lambdas[0] > 1e-4 * solved.pull(solved) => {
                let gap = 1.0 - solved.sds_bound(&v, lambdas[0]) / objective;
                assert!(gap <= report.gap + 1e-6, "seed {seed}: {gap} {report:?}");
            }
            Method::Smrs => {
                let sum = |j: usize| (0..v.count()).map(|i| v.row(i)[j]).sum::<f64>();
                assert!((0..v.count()).all(|j| (sum(j) - 1.0).abs() < 1e-6), "seed {seed}");
            }
            _ => {}
        }
        report
    }
}

#[test]
fn the_fast_solver_converges_at_any_penalty() {
    for_each_seed(600, |seed| {
        if let Some(problem) = Problem::random(seed, 60, 7.0) {
            problem.solve(Solver::Auto, seed);
        }
    });
}

#[test]
fn neither_solver_gets_below_the_bound_of_the_other() {
    for_each_seed(200, |seed| {
        let Some(problem) = Problem::random(seed, 20, 3.0) else { return };
        let [fast, paper] = [Solver::Auto, Solver::Fista].map(|solver| problem.solve(solver, seed));
        for (one, other) in [(fast, paper), (paper, fast)] {
            assert!(one.objective * (1.0 - one.gap - 1e-9) <= other.objective, "seed {seed}");
        }
    });
}

/// At the default λ2 a few columns break and the rows hold. At a weak one the rows break too, and
/// there are enough samples that those outside the working set are bounded instead of measured.
#[test]
fn many_heavy_tailed_samples_with_broken_edges_match_fista() {
    for (seed, lambda2) in [(0, None), (1, None), (0, Some(1.0)), (1, Some(1.0))] {
        let mut rng = Rng::with_seed(seed);
        let data = Data::from_fn(320, 3, |_, _| normal(&mut rng).powi(3));
        let weights = (seed == 1).then(|| (0..320).map(|_| 0.1 + rng.f64()).collect());
        let (alpha, n_similar) = (Some(20.0), Some(3));
        let options = SelectOptions { alpha, lambda2, n_similar, weights, ..Default::default() };
        let fast = data.select(None, &SelectOptions { tol: 1e-7, ..options.clone() }).report;
        let paper = data
            .select(None, &SelectOptions { solver: Solver::Fista, tol: 1e-3, ..options })
            .report;
        assert!(fast.converged, "seed {seed}");
        assert!(fast.objective <= paper.objective * (1.0 + 1e-7), "seed {seed}");
        assert!(fast.objective >= paper.objective * (1.0 - paper.gap - 1e-9), "seed {seed}");
    }
}

/// A false certificate would be undercut by a solve to a far smaller gap.
#[test]
fn the_bound_holds_where_only_a_few_edges_break() {
    for_each_seed(60, |seed| {
        let mut rng = Rng::with_seed(seed);
        let data = Data::from_fn(rng.usize(40..120), rng.usize(4..30), |_, _| normal(&mut rng));
        let weights = rng.bool().then(|| (0..data.count()).map(|_| 0.2 + rng.f64()).collect());
        let alpha = Some(magnitude(&mut rng, 0.8, 1.5));
        let options = SelectOptions { alpha, weights, ..Default::default() };
        let [rough, fine] = [3e-3, 1e-8]
            .map(|tol| data.select(None, &SelectOptions { tol, ..options.clone() }).report);
        assert!(rough.converged && fine.converged, "seed {seed}: {fine:?}");
        assert!(rough.objective * (1.0 - rough.gap - 1e-12) <= fine.objective, "seed {seed}");
        assert!(fine.objective * (1.0 - fine.gap - 1e-12) <= rough.objective, "seed {seed}");
    });
}

/// A closed curve, or a random walk, with far more samples than it has bends.
fn smooth_sequence(count: usize, seed: u64) -> Data {
    let (mut rng, dim) = (Rng::with_seed(seed), 4);
    let mut position: Vec<f64> = (0..dim).map(|_| 6.0 * rng.f64()).collect();
    Data::from_fn(count, dim, |i, j| match seed % 2 {
        0 => (6.0 * (1 + j) as f64 * i as f64 / count as f64 + position[j]).sin(),
        _ => {
            position[j] += normal(&mut rng);
            position[j]
        }
    })
}

/// Most rows are only bounded here, by the flows of their neighbours. A bound that was too low would
/// leave a certificate that the reversed sequence, whose measured rows differ, undercuts.
#[test]
fn smooth_sequences_are_certified_with_few_rows() {
    for_each_seed(4, |seed| {
        let (count, alpha) = (700, Some(30.0));
        let data = smooth_sequence(count, seed);
        let weights: Option<Vec<f64>> =
            (seed > 1).then(|| (0..count).map(|i| 1.0 + (i % 3) as f64).collect());
        let options = SelectOptions { alpha, weights, ..Default::default() };
        let rough = data.select(None, &SelectOptions { tol: 1e-3, ..options.clone() });
        assert!(rough.support.len() < count / 5, "seed {seed}: {}", rough.support.len());
        let reversed = data.rows(&Vec::from_iter((0..count).rev()));
        let weights = options.weights.map(|weights| weights.into_iter().rev().collect());
        let fine = reversed
            .select(None, &SelectOptions { tol: 1e-6, alpha, weights, ..Default::default() })
            .report;
        let rough = rough.report;
        assert!(rough.objective * (1.0 - rough.gap) <= fine.objective, "seed {seed}");
        assert!(fine.objective * (1.0 - fine.gap) <= rough.objective, "seed {seed}");
    });
}

/// Few samples of many features, each like the last, as frames are: the steps work by atom.
#[test]
fn wide_sequences_have_the_gap_that_they_claim() {
    for_each_seed(6, |seed| {
        let (mut rng, mut frame) = (Rng::with_seed(seed), [0.0; 200]);
        let data = Data::from_fn(120, frame.len(), |_, j| {
            frame[j] += normal(&mut rng) / (1 + j) as f64;
            frame[j]
        });
        let (alpha, tol) = ([3.0, 40.0, 500.0][seed as usize % 3], [1e-4, 1e-7][seed as usize % 2]);
        let options =
            SelectOptions { method: Method::Sds, alpha: Some(alpha), tol, ..Default::default() };
        let (selection, solved) = (data.select(None, &options), data.centered());
        let (v, lambda) = (data.coefficients(&selection), solved.pull(&solved) / alpha);
        let objective = solved.objective(&v, [lambda, 0.0, 0.0], &Vec::new(), &Vec::new());
        assert!(1.0 - solved.sds_bound(&v, lambda) / objective <= 1.1 * tol, "seed {seed}");
    });
}
