//! The total-variation prox, against reference cases and its optimality conditions.

mod optimality;
mod problems;

use fastrand::Rng;
use problems::{Problem, magnitude};
use repsel::data::Matrix;
use repsel::graph::Graph;
use repsel::prox::tv::{TvPlan, WarmStart, Workspace, prox_tv};
use repsel::run::Run;

fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert!(a.iter().chain(b).all(|value| value.is_finite()));
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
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
        let mut q = vec![0.0; z.len()];
        let row = Matrix::from_rows(&z, 1, z.len()).unwrap();
        prox_tv(row, &plan, weight, &mut q, &Run::new()).unwrap();
        let fit: f64 = q.iter().zip(&z).map(|(q, z)| 0.5 * (q - z).powi(2)).sum();
        let variation: f64 = edges.iter().map(|&(i, j, w)| w * (q[i] - q[j]).abs()).sum();
        assert!(((fit + weight * variation) / objective - 1.0).abs() < 1e-8, "{name}");
        assert!(distance(&q, &solution) < 1e-4, "{name}");
    }
}

#[test]
fn meets_the_optimality_conditions_on_random_graphs() {
    for seed in 0..4000 {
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
