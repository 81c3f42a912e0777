//! The exact searches give the graphs of the definition.

use std::fs;

use crate::graph::GraphOptions;
use crate::neighbors::{Search, nearest};
use crate::run::Run;
use serde::Deserialize;

use super::data::{Data, Edges, assert_edges, assert_exact, counts};

#[derive(Deserialize)]
struct Case {
    x: Vec<Vec<f64>>,
    n_similar: usize,
    n_dissimilar: usize,
    similarity: Edges,
    dissimilarity: Edges,
}

#[test]
fn the_reference_cases_have_these_graphs() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/select");
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(files.len() >= 14);
    for file in files {
        let case: Case = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        let data = Data { values: case.x.concat(), dim: case.x[0].len() };
        let graphs = data.graphs(&counts(case.n_similar, case.n_dissimilar));
        assert_edges(&graphs.similarity, &case.similarity, 1e-12);
        assert_edges(&graphs.dissimilarity, &case.dissimilarity, 1e-12);
    }
}

#[test]
fn random_shapes_and_counts() {
    let mut rng = fastrand::Rng::with_seed(0);
    for seed in 0..150 {
        let (count, dim) = (rng.usize(1..140), [1, 2, 3, 7, 32, 65, 259][seed as usize % 7]);
        let data = match seed % 3 {
            0 => Data::uniform(count, dim, seed),
            1 => Data::integers(count, dim, rng.u8(2..5), seed),
            _ => Data::uniform(rng.usize(1..20), dim, seed).repeated(count, 0.0),
        };
        assert_exact(&data, &counts(rng.usize(0..12), rng.usize(0..12)));
    }
}

#[test]
fn several_tiles_and_spans() {
    assert_exact(&Data::uniform(700, 40, 1), &counts(2, 3));
    assert_exact(&Data::integers(600, 24, 2, 2), &counts(10, 4));
    assert_exact(&Data::low_rank(300, 1100, 5, 3), &counts(2, 3));
    assert_exact(&Data::uniform(300, 5, 4), &counts(280, 500));
}

#[test]
fn distances_too_close_for_the_estimates() {
    for noise in [1e-3, 1e-6, 1e-12] {
        assert_exact(&Data::uniform(3, 20, 5).repeated(500, noise), &counts(2, 3));
        assert_exact(&Data::uniform(4, 6, 6).repeated(32, noise), &counts(2, 3));
    }
    let all_equally_far = Data::from_fn(200, 200, |i, j| f64::from(u8::from(i == j)));
    assert_exact(&all_equally_far, &counts(2, 3));
}

#[test]
fn wild_values_beside_tiny_ones() {
    for wild in [1e6, 1e20, 1e90] {
        let mut data = Data::uniform(200, 12, 7);
        data.values[100] = wild;
        assert_exact(&data, &counts(2, 3));
    }
    let mut rng = fastrand::Rng::with_seed(8);
    assert_exact(&Data::from_fn(200, 9, |i, _| rng.f64() * 0.7f64.powi(i as i32)), &counts(3, 3));
}

#[test]
fn many_samples_with_few_features() {
    let options = GraphOptions { bandwidth: Some(1.0), ..counts(3, 2) };
    assert_exact(&Data::uniform(4200, 3, 9), &options);
    assert_exact(&Data::integers(4200, 2, 40, 10), &options);
}

/// Above 4,096 samples with 128 features or more, principal axes rule pairs out.
#[test]
fn many_samples_near_a_subspace() {
    let options = GraphOptions { bandwidth: Some(1.0), ..counts(2, 3) };
    let bulk = Data::low_rank(3900, 129, 6, 13);
    let near_copies = Data::low_rank(1, 129, 6, 13).repeated(200, 1e-7);
    let data = bulk.then(&near_copies).then(&Data::uniform(20, 129, 14));
    assert_exact(&data, &options);
    let both = data.graphs(&options);
    let [near, far] = [counts(2, 0), counts(0, 3)]
        .map(|counts| data.graphs(&GraphOptions { bandwidth: Some(1.0), ..counts }));
    assert!(near.similarity == both.similarity && far.dissimilarity == both.dissimilarity);
}

/// Above 4,096 samples, balls rule pairs out. The second table is also too fine for the estimates.
#[test]
fn many_samples_with_few_dimensions_of_their_own() {
    let options = GraphOptions { bandwidth: Some(1.0), ..counts(2, 3) };
    let mut rng = fastrand::Rng::with_seed(15);
    for ratio in [0.3f64, 1e-3] {
        let skewed = |_, j: usize| (3.0 * rng.f64()).exp() * ratio.powi(j as i32);
        assert_exact(&Data::from_fn(4300, 6, skewed), &options);
    }
    let curve = |i: usize, j: usize| (i as f64 * (j + 1) as f64 * 1e-3).sin();
    assert_exact(&Data::from_fn(4300, 9, curve), &options);
    assert_exact(&Data::uniform(12, 7, 16).repeated(4300, 1e-6), &options);
}

#[test]
fn samples_on_a_line_leave_most_axes_empty() {
    let place = |i: usize| (i * i) as f64;
    let data = Data::from_fn(5000, 128, |i, j| place(i) * (j % 3) as f64);
    let found = nearest(&data.samples(), 1, Search::Exact, &Run::new()).unwrap();
    assert!((1..5000).all(|i| found.of(i)[0].index == i - 1));
}

#[test]
fn nearest_lists_every_sample_copies_included() {
    let copies = |dim, count| Data::uniform(30, dim, 11).repeated(count, 0.0);
    for data in [Data::uniform(90, 8, 12).then(&copies(8, 300)), copies(2, 4200)] {
        let samples = data.samples();
        let found = nearest(&samples, 4, Search::Exact, &Run::new()).unwrap();
        for owner in (0..data.count()).step_by(7) {
            let list = found.of(owner);
            assert!(list.is_sorted_by_key(|neighbor| neighbor.squared_distance));
            for neighbor in list {
                let expected = data.distance(owner, neighbor.index) * samples.scale().powi(2);
                assert!((neighbor.squared_distance - expected).abs() <= 1e-12);
            }
            let mut indices: Vec<_> = list.iter().map(|neighbor| neighbor.index).collect();
            indices.sort_unstable();
            assert_eq!(indices, data.neighbors(owner, 4, 1.0));
        }
    }
}
