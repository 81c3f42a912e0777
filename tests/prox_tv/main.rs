//! The total-variation prox, against reference cases and its optimality conditions.

mod input;
mod large;
mod optimality;
mod problems;

use fastrand::Rng;
use problems::{Problem, magnitude};
use repsel::data::Matrix;
use repsel::graph::Graph;
use repsel::prox::tv::{TvPlan, WarmStart, Workspace, prox_tv};
use repsel::run::{Result, Run};

fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert!(a.iter().chain(b).all(|value| value.is_finite()));
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn prox_of_row(z: &[f64], plan: &TvPlan, weight: f64) -> Result<Vec<f64>> {
    let mut q = vec![0.0; z.len()];
    prox_tv(Matrix::from_rows(z, 1, z.len())?, plan, weight, &mut q, &Run::new())?;
    Ok(q)
}

#[test]
fn matches_the_reference_cases() {
    #[derive(serde::Deserialize)]
    struct Case {
        name: String,
        z: Vec<f64>,
        edges: Vec<(usize, usize, f64)>,
        weight: f64,
        objective: f64,
        solution: Vec<f64>,
    }
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/tv")).unwrap();
    let read = |file: std::fs::DirEntry| std::fs::read(file.path()).unwrap();
    let cases: Vec<Case> =
        files.map(|file| serde_json::from_slice(&read(file.unwrap())).unwrap()).collect();
    assert!(!cases.is_empty());
    for Case { name, z, edges, weight, objective, solution } in cases {
        let plan = TvPlan::new(&Graph::new(z.len(), edges.clone()).unwrap(), None).unwrap();
        let q = prox_of_row(&z, &plan, weight).unwrap();
        let fit: f64 = q.iter().zip(&z).map(|(q, z)| 0.5 * (q - z).powi(2)).sum();
        let variation: f64 = edges.iter().map(|&(i, j, w)| w * (q[i] - q[j]).abs()).sum();
        assert!(((fit + weight * variation) / objective - 1.0).abs() < 1e-8, "{name}");
        assert!(distance(&q, &solution) < 1e-4, "{name}");
    }
}

#[test]
fn meets_the_optimality_conditions_on_random_graphs() {
    let count = std::env::var("REPSEL_PROBLEMS")
        .map_or(4000, |count| count.parse().expect("REPSEL_PROBLEMS is a whole number"));
    for seed in 0..count {
        let problem = Problem::random(seed);
        let violation = problem.violation(&problem.solve(&Run::new()));
        assert!(violation < 1e-10, "seed {seed}: {violation}");
    }
}

#[test]
fn a_warm_start_changes_nothing() {
    // Both are carried from one graph to the next, where they must do no harm.
    let (mut warm, mut workspace) = (WarmStart::default(), Workspace::default());
    for seed in 0..500 {
        let (mut problem, rng) = (Problem::random(seed), &mut Rng::with_seed(!seed));
        let plan = problem.plan();
        for step in 0..12 {
            let mut q = problem.z.clone();
            plan.apply_warm(&mut q, problem.weight, &mut warm, &mut workspace, &Run::new())
                .unwrap();
            let scale = distance(&problem.z, &vec![0.0; q.len()]);
            let error = distance(&q, &problem.solve(&Run::new()));
            assert!(error <= 1e-11 * scale, "seed {seed}, step {step}: {error}");
            assert!(problem.violation(&q) < 1e-10, "seed {seed}, step {step}");
            let change = scale * magnitude(-6.0, 0.5, rng);
            match rng.usize(..10) {
                0 => problem.weight *= magnitude(-1.0, 1.0, rng),
                1 => problem.z.iter_mut().for_each(|z| *z *= 1e-9),
                2 => problem.z.iter_mut().for_each(|z| *z = z.round()),
                _ => problem.z.iter_mut().for_each(|z| *z += change * (rng.f64() - 0.5)),
            }
        }
    }
}

#[test]
fn stopping_short_never_understates_the_norm() {
    let (mut workspace, mut stopped_short) = (Workspace::default(), 0);
    for seed in 0..1000 {
        let problem = Problem::random(seed);
        let mass = |node: usize| problem.masses.as_ref().map_or(1.0, |masses| masses[node]);
        let dot = |a: &[f64], b: &[f64]| (0..a.len()).map(|i| mass(i) * a[i] * b[i]).sum::<f64>();
        let (z, exact) = (&problem.z, problem.solve(&Run::new()));
        let (most, least) = (dot(z, z), dot(&exact, &exact));
        for share in [-0.1, 0.01, 0.5] {
            let (goal, mut q) = (least + share * (most - least), z.clone());
            let is_short = |q: &[f64]| dot(q, q) < goal - 1e-9 * most;
            let (plan, run) = (problem.plan(), Run::new());
            plan.apply_until(&mut q, problem.weight, is_short, &mut workspace, &run).unwrap();
            assert!(q == exact || is_short(&q), "seed {seed}");
            // The prox is the point nearest to 0 of the convex set that the flows can reach.
            assert!(dot(&q, &exact) >= least - 1e-10 * most, "seed {seed}");
            stopped_short += usize::from(q != exact);
        }
    }
    assert!(stopped_short > 100);
}

#[test]
fn many_short_chains_and_cycles_do_not_disturb_each_other() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (mut pairs, mut nodes) = (Vec::new(), 0);
        for _ in 0..60 {
            let size = magnitude(0.0, 1.3, rng) as usize;
            let closing = (seed % 3 > 0 && rng.bool()).then_some((0, size - 1));
            let walk = problems::chain(size).into_iter().chain(closing);
            pairs.extend(walk.map(|(i, j)| (nodes + i, nodes + j)));
            nodes += size;
        }
        let z = (0..nodes).map(|_| rng.i32(-3..=3) as f64).collect();
        let mut problem = Problem::new(pairs, z, 0.5, || rng.usize(1..4) as f64);
        problem.masses = rng.bool().then(|| (0..nodes).map(|_| rng.usize(1..4) as f64).collect());
        let violation = problem.violation(&problem.solve(&Run::new()));
        assert!(violation < 1e-10, "seed {seed}: {violation}");
    }
}

#[test]
fn a_long_run_of_warm_starts_does_not_drift() {
    let rng = &mut Rng::with_seed(1);
    let z = (0..100).map(|_| 1e3 + rng.f64()).collect();
    let mut problem = Problem::new(problems::grid(100, 10), z, 0.15, || 1.0);
    let (plan, mut warm, mut workspace) =
        (problem.plan(), WarmStart::default(), Workspace::default());
    for step in 0..5000 {
        problem.z.iter_mut().for_each(|z| *z += 0.01 * (rng.f64() - 0.5));
        let mut q = problem.z.clone();
        plan.apply_warm(&mut q, problem.weight, &mut warm, &mut workspace, &Run::new()).unwrap();
        assert!(distance(&q, &problem.solve(&Run::new())) < 1e-11, "step {step}");
    }
}

#[test]
fn ties_come_out_exactly_equal() {
    // Small whole numbers give levels that are either equal or far apart.
    let problems = (0..6000).map(|seed| (seed, Problem::random(seed)));
    for (seed, problem) in problems.filter(|(_, problem)| problem.is_whole()) {
        let q = problem.solve(&Run::new());
        for edge in problem.graph.edges() {
            let step = (q[edge.from as usize] - q[edge.to as usize]).abs();
            assert!(step == 0.0 || step > 1e-9, "seed {seed}: a step of {step}");
        }
    }
}

#[test]
fn follows_any_scale_and_shift() {
    for seed in 0..300 {
        let problem = Problem::random(seed);
        let (plan, expected) = (problem.plan(), problem.solve(&Run::new()));
        for (scale, shift) in [(1e-300, 0.0), (1e-8, 0.0), (1e8, 0.0), (1e307, 0.0), (1.0, 1e6)] {
            let z: Vec<f64> = problem.z.iter().map(|z| z * scale + shift).collect();
            let q = prox_of_row(&z, &plan, problem.weight * scale).unwrap();
            let undone: Vec<f64> = q.iter().map(|q| (q - shift) / scale).collect();
            let error = distance(&undone, &expected);
            assert!(error < 1e-11 + 1e-13 * shift, "seed {seed}, {scale} z + {shift}: {error}");
        }
    }
}

#[test]
fn extreme_weights_leave_the_values_or_fuse_them() {
    for seed in 0..300 {
        let mut problem = Problem::random(seed);
        assert_eq!(prox_of_row(&problem.z, &problem.plan(), 0.0).unwrap(), problem.z);
        for weight in [1e-320, 1e-30] {
            let q = prox_of_row(&problem.z, &problem.plan(), weight).unwrap();
            let error = distance(&q, &problem.z);
            assert!(error < 1e-12, "seed {seed}: {error}");
        }
        problem.weight = f64::MAX;
        assert!(problem.violation(&problem.solve(&Run::new())) < 1e-10, "seed {seed}");
    }
}

#[test]
fn edges_of_any_strength_can_be_mixed() {
    for seed in 0..1000 {
        let (mut problem, rng) = (Problem::random(seed), &mut Rng::with_seed(!seed));
        let edges = problem.graph.edges().iter();
        let wild = edges
            .map(|e| (e.from as usize, e.to as usize, [1e-200, 1.0, 1e12, 1e308][rng.usize(..4)]));
        problem.graph = Graph::new(problem.z.len(), wild).unwrap();
        let violation = problem.violation(&problem.solve(&Run::new()));
        assert!(violation < 1e-8, "seed {seed}: {violation}");
    }
}

#[test]
fn constant_values_are_left_exactly() {
    for seed in 0..200 {
        let mut problem = Problem::random(seed);
        problem.z.fill([0.0, 0.1][seed as usize % 2]);
        assert_eq!(problem.solve(&Run::new()), problem.z, "seed {seed}");
    }
}
