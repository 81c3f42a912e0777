//! Graphs large enough to overflow a recursion, to start threads and to be cancelled.

use std::ops::ControlFlow;

use fastrand::Rng;
use repsel::prox::tv::{TvPlan, WarmStart, Workspace};
use repsel::run::{ErrorKind, Run};

use crate::problems::{Pairs, Problem, chain, grid, scattered, star, tree};

/// A slow wave with this much noise on it.
fn wave(pairs: Pairs, nodes: usize, noise: f64, weight: f64) -> Problem {
    let mut rng = Rng::with_seed(nodes as u64);
    let z = (0..nodes).map(|i| (9.0 * i as f64 / nodes as f64).sin() + noise * rng.f64()).collect();
    Problem::new(pairs, z, weight, || 1.0 + noise * rng.f64())
}

fn assert_optimal_on_any_threads(problem: &Problem) {
    let q = problem.solve(&Run::new().with_threads(1));
    let violation = problem.violation(&q);
    assert!(violation < 1e-8, "weight {}: {violation}", problem.weight);
    assert!(q == problem.solve(&Run::new().with_threads(3)), "weight {}", problem.weight);
}

#[test]
fn long_chains() {
    const NODES: usize = 300_000;
    // Smooth input is the worst case of the scan, and goes to dynamic programming.
    for (noise, weight) in [(1.0, 0.05), (1.0, 3.0), (1.0, 1e3), (0.0, 1.0), (0.0, 1e3), (0.0, 1e9)]
    {
        let mut problem = wave(chain(NODES), NODES, noise, weight);
        assert_optimal_on_any_threads(&problem);
        problem.masses = Some((0..NODES).map(|node| 1.0 + (node % 3) as f64).collect());
        assert_optimal_on_any_threads(&problem);
    }
}

#[test]
fn a_deep_tree_and_a_big_star() {
    const NODES: usize = 100_000;
    for pairs in [tree(NODES, 2, &mut Rng::with_seed(0)), star(NODES)] {
        for weight in [0.3, 30.0] {
            assert_optimal_on_any_threads(&wave(pairs.clone(), NODES, 1.0, weight));
        }
    }
}

#[test]
fn large_graphs_with_cycles() {
    const NODES: usize = 40_000;
    let cycle = [chain(NODES), vec![(0, NODES - 1)]].concat();
    assert_optimal_on_any_threads(&wave(cycle, NODES, 0.0, 100.0));
    assert_optimal_on_any_threads(&wave(grid(NODES, 200), NODES, 1.0, 0.3));
    assert_optimal_on_any_threads(&wave(grid(NODES, 2), NODES, 1.0, 5.0));
    let random = scattered(NODES, 2 * NODES, &mut Rng::with_seed(0));
    // The second weight fuses most nodes into one group.
    for weight in [0.05, 0.3] {
        assert_optimal_on_any_threads(&wave(random.clone(), NODES, 1.0, weight));
    }
    let layers = (0..NODES - 1200).map(|node| (node, node + 1200));
    let solid = grid(NODES, 30).into_iter().chain(layers).collect();
    assert_optimal_on_any_threads(&wave(solid, NODES, 1.0, 0.1));
}

#[test]
fn a_cancelled_call_does_not_spoil_the_next() {
    const NODES: usize = 40_000;
    for pairs in [chain(NODES), star(NODES), grid(NODES, 200)] {
        let problem = wave(pairs, NODES, 1.0, 0.1);
        let (plan, mut warm, mut workspace) =
            (problem.plan(), WarmStart::default(), Workspace::default());
        let mut solve = |run: &Run| {
            let mut q = problem.z.clone();
            plan.apply_warm(&mut q, problem.weight, &mut warm, &mut workspace, run).map(|()| q)
        };
        let cancelling = Run::new().with_progress(|_| ControlFlow::Break(()));
        assert_eq!(solve(&cancelling).unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(problem.violation(&solve(&Run::new()).unwrap()) < 1e-8);
    }
}

#[test]
fn planning_can_be_cancelled() {
    let problem = wave(grid(40_000, 200), 40_000, 1.0, 0.1);
    let cancelling = Run::new().with_progress(|_| ControlFlow::Break(()));
    let error = TvPlan::prepare(&problem.graph, None, &cancelling).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}
