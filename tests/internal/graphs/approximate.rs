//! The approximate search: when it is used, and how much it finds.

use crate::graph::{Graph, GraphOptions, weight_graphs};
use crate::neighbors::search::Recall;
use crate::neighbors::{Search, nearest};
use crate::run::Run;

use super::data::{Data, assert_exact, counts, edges};

fn by(neighbors: Search) -> GraphOptions {
    GraphOptions { neighbors, ..counts(2, 3) }
}

/// The share of the edges of `exact` that `found` has, with the same weight.
fn recall(found: &Graph, exact: &Graph) -> f64 {
    let found = edges(found);
    let is_found = |edge: &&_| found.binary_search_by(|it| it.partial_cmp(edge).unwrap()).is_ok();
    edges(exact).iter().filter(is_found).count() as f64 / exact.edges().len() as f64
}

#[test]
fn it_finds_nearly_every_edge_on_any_number_of_threads() {
    let data = Data::low_rank(30_000, 24, 8, 0);
    let (exact, found) = (data.graphs(&by(Search::Auto)), data.graphs(&by(Search::Approximate)));
    assert!(found.approximate && !exact.approximate);
    assert!(recall(&found.similarity, &exact.similarity) > 0.99);
    assert!(recall(&exact.similarity, &found.similarity) > 0.99);
    assert!(recall(&found.dissimilarity, &exact.dissimilarity) > 0.95);
    let run = Run::new().with_threads(5);
    assert!(
        weight_graphs(&data.samples(), &by(Search::Approximate), Recall::HIGH, &run).unwrap()
            == found
    );
}

#[test]
fn it_finds_the_farthest_on_a_sphere() {
    let cube = Data::uniform(20_000, 10, 5).map(|value| value - 0.5);
    let length = |i| cube.row(i).iter().map(|value| value * value).sum::<f64>().sqrt();
    let sphere = Data::from_fn(20_000, 10, |i, j| cube.row(i)[j] / length(i));
    let [exact, found] = [Search::Exact, Search::Approximate].map(|how| sphere.graphs(&by(how)));
    assert!(found.approximate && recall(&found.dissimilarity, &exact.dissimilarity) > 0.99);
}

#[test]
fn auto_turns_to_it_above_100_000_distinct_samples() {
    let data = Data::uniform(100_001, 6, 1);
    let found = nearest(&data.samples(), 3, Search::Auto, &Run::new()).unwrap();
    assert!(found.approximate);
    for owner in (0..data.count()).step_by(5000) {
        let mut indices: Vec<_> = found.of(owner).iter().map(|neighbor| neighbor.index).collect();
        indices.sort_unstable();
        assert_eq!(indices, data.neighbors(owner, 3, 1.0));
    }
    assert!(!Data::uniform(50, 6, 2).repeated(120_000, 0.0).graphs(&by(Search::Auto)).approximate);
}

#[test]
fn every_list_is_full_among_near_copies() {
    let data = Data::uniform(40, 8, 3).repeated(20_000, 1e-9);
    let found = nearest(&data.samples(), 5, Search::Approximate, &Run::new()).unwrap();
    assert!(found.approximate);
    for owner in 0..data.count() {
        assert!(found.of(owner).iter().all(|it| it.index % 40 == owner % 40 && it.index != owner));
    }
}

#[test]
fn a_cell_of_near_copies_is_split() {
    let mass = Data::uniform(1, 8, 6).repeated(4000, 1e-12);
    let data = mass.then(&Data::uniform(16_000, 8, 7));
    let found = nearest(&data.samples(), 2, Search::Approximate, &Run::new()).unwrap();
    assert!(found.approximate);
    assert!((0..4000).all(|owner| found.of(owner).iter().all(|it| it.index < 4000)));
}

#[test]
fn few_samples_are_searched_exactly() {
    assert_exact(&Data::uniform(300, 10, 4), &by(Search::Approximate));
}
