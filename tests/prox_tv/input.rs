//! Untidy and bad input, to graphs and to the prox.

use std::ops::ControlFlow;

use fastrand::Rng;
use repsel::data::Matrix;
use repsel::graph::Graph;
use repsel::prox::tv::{TvPlan, prox_tv};
use repsel::run::{ErrorKind, Result, Run};

use crate::problems::Problem;
use crate::prox_of_row;

fn message<T>(result: Result<T>) -> String {
    let error = result.err().expect("an error");
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    error.to_string()
}

fn listed(graph: &Graph) -> Vec<(usize, usize, f64)> {
    graph.edges().iter().map(|edge| (edge.from as usize, edge.to as usize, edge.weight)).collect()
}

#[test]
fn a_graph_drops_loops_zeros_and_repeats() {
    let edges = [(3, 1, 2.0), (2, 2, 5.0), (0, 2, -0.0), (1, 0, 1.0), (1, 3, 2.0 + 1e-9)];
    assert_eq!(listed(&Graph::new(4, edges).unwrap()), [(0, 1, 1.0), (1, 3, 2.0)]);
}

#[test]
fn a_graph_does_not_depend_on_the_order_of_its_edges() {
    for seed in 0..200 {
        let graph = Problem::random(seed).graph;
        let mirrored = listed(&graph).into_iter().map(|(i, j, weight)| (j, i, weight));
        let mut both: Vec<_> = mirrored.chain(listed(&graph)).collect();
        both.sort_by_key(|&(i, j, _)| (i, j));
        assert_eq!(Graph::new(graph.nodes(), both.clone()).unwrap(), graph);
        Rng::with_seed(seed).shuffle(&mut both);
        assert_eq!(Graph::new(graph.nodes(), both).unwrap(), graph);
    }
}

#[test]
fn a_bad_edge_is_named() {
    let fault = |edges: &[(usize, usize, f64)]| message(Graph::new(3, edges.iter().copied()));
    assert_eq!(fault(&[(1, 3, 1.0)]), "edge (1, 3) is out of range for a graph of 3 nodes");
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        let expected = format!("edge (2, 0) has weight {weight}; it must be finite and 0 or more");
        assert_eq!(fault(&[(2, 0, weight)]), expected);
    }
    let clash = "edge (0, 1) has two weights, 1 and 2";
    assert_eq!(fault(&[(0, 1, 1.0), (1, 0, 2.0)]), clash);
    assert_eq!(fault(&[(1, 2, 1.0), (0, 1, 1.0), (1, 0, 2.0)]), clash);
    assert_eq!(Graph::new(usize::MAX, []).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn bad_arguments_are_named() {
    let graph = Graph::new(2, [(0, 1, 1.0)]).unwrap();
    let plan = TvPlan::new(&graph, None).unwrap();
    let fault = |z: &[f64], weight| message(prox_of_row(z, &plan, weight));
    assert_eq!(fault(&[], 1.0), "z has no columns; it needs at least 1");
    assert_eq!(fault(&[1.0; 3], 1.0), "z has 3 values a vector; the graph has 2 nodes");
    for bad in [f64::NAN, f64::INFINITY] {
        assert!(fault(&[0.0, bad], 1.0).starts_with(&format!("z has {bad} at row 0, column 1")));
    }
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(fault(&[0.0, 1.0], bad).starts_with(&format!("weight is {bad}")));
        let expected = format!("node 1 has mass {bad}");
        assert!(message(TvPlan::new(&graph, Some(&[1.0, bad]))).starts_with(&expected));
    }
    assert_eq!(
        message(TvPlan::new(&graph, Some(&[1.0; 3]))),
        "there are 3 masses; the graph has 2 nodes"
    );
    let z = Matrix::from_rows(&[0.0; 4][..], 2, 2).unwrap();
    let short = prox_tv(z, &plan, 1.0, &mut [0.0; 3], &Run::new());
    assert_eq!(message(short), "the output holds 3 values, not 2 x 2");
}

#[test]
fn a_graph_without_edges_changes_nothing() {
    let plan = TvPlan::new(&Graph::new(2, []).unwrap(), None).unwrap();
    assert_eq!(prox_of_row(&[1.0, -2.0], &plan, 5.0).unwrap(), [1.0, -2.0]);
}

#[test]
fn the_unchecked_prox_returns_on_values_that_are_not_finite() {
    for seed in 0..600 {
        let mut problem = Problem::random(seed);
        problem.z[0] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY][seed as usize % 3];
        assert_eq!(problem.solve(&Run::new()).len(), problem.z.len());
    }
}

#[test]
fn many_vectors_of_any_layout_match_one_at_a_time() {
    const ROWS: usize = 700;
    let problem = (0..).map(Problem::random).find(|problem| problem.z.len() > 50).unwrap();
    let (plan, nodes, mut rng) = (problem.plan(), problem.z.len(), Rng::with_seed(0));
    let by_column: Vec<u8> = (0..ROWS * nodes).map(|_| rng.u8(..)).collect();
    let z = Matrix::strided(&by_column, 0, [ROWS, nodes], [1, ROWS as isize]).unwrap();
    let mut q = vec![0.0; ROWS * nodes];
    prox_tv(z, &plan, 20.0, &mut q, &Run::new().with_threads(3)).unwrap();
    for (row, q) in q.chunks(nodes).enumerate() {
        let clean: Vec<f64> = (0..nodes).map(|col| z.get(row, col)).collect();
        assert_eq!(q, prox_of_row(&clean, &plan, 20.0).unwrap());
    }
}

#[test]
fn a_long_shuffled_list_is_sorted_and_can_be_cancelled() {
    let (nodes, mut rng) = (1 << 17, Rng::with_seed(0));
    let mut sorted: Vec<_> = (0..200_000)
        .map(|_| (rng.usize(..nodes), rng.usize(..nodes)))
        .filter(|(i, j)| i != j)
        .map(|(i, j)| (i.min(j), i.max(j), (1 + i + j) as f64))
        .collect();
    sorted.sort_by_key(|&(i, j, _)| (i, j));
    sorted.dedup();
    let mut given: Vec<_> = sorted.iter().flat_map(|&(i, j, w)| [(i, j, w), (j, i, w)]).collect();
    rng.shuffle(&mut given);
    assert!(listed(&Graph::new(nodes, given.clone()).unwrap()) == sorted);

    let run = Run::new().with_progress(|_| ControlFlow::Break(()));
    assert_eq!(Graph::new_with(nodes, given, &run).unwrap_err().kind(), ErrorKind::Cancelled);
}
