use std::ops::ControlFlow;

use crate::data::Matrix;
use crate::neighbors::Search;
use crate::run::{ErrorKind, Run};
use crate::select::prototypes::{PrototypeOptions, Prototypes, prototypes};

use super::{Data, count_distinct};

const SEARCHES: [Search; 2] = [Search::Auto, Search::Approximate];

fn with(search: Search) -> PrototypeOptions {
    PrototypeOptions { search, ..Default::default() }
}

fn plain() -> PrototypeOptions {
    PrototypeOptions { neighbor_graph: false, ..Default::default() }
}

/// Also checks what every result must satisfy, on a spread of the samples.
fn found(
    data: &Data,
    k: usize,
    labels: Option<&[usize]>,
    options: &PrototypeOptions,
) -> Prototypes {
    let found = prototypes(data.matrix(), k, labels, options, &Run::new()).unwrap();
    assert_eq!((found.indices.len(), count_distinct(found.indices.clone())), (k, k));
    let weight = |i: usize| options.weights.as_ref().map_or(1.0, |weights| weights[i]);
    let distance = |i: usize| data.distance(i, found.indices[found.assignments[i]]);
    for sample in (0..data.count()).step_by(1 + data.count() / 100) {
        assert!(distance(sample) <= data.nearest(sample, &found.indices) * (1.0 + 1e-7) + 1e-10);
    }
    let cost: f64 = (0..data.count()).map(|i| weight(i) * distance(i)).sum();
    assert!((found.cost - cost).abs() <= 1e-7 * (cost + 1.0));
    let mut totals = vec![0.0; k];
    (0..data.count()).for_each(|i| totals[found.assignments[i]] += weight(i));
    assert!(totals.iter().zip(&found.weights).all(|(a, b)| (a - b).abs() <= 1e-9 * (a + 1.0)));
    found
}

#[test]
fn no_single_swap_lowers_the_weighted_distances() {
    for seed in 0..30 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (count, k) = (rng.usize(10..80), rng.usize(1..9));
        let data = Data::blobs(count, rng.usize(1..20), 3, 3.0, seed);
        let weights: Vec<f64> = (0..count).map(|_| rng.f64()).collect();
        let include = vec![3; seed as usize % 2];
        let options = PrototypeOptions { weights: Some(weights.clone()), include, ..plain() };
        let found = found(&data, k, None, &options);
        assert!(found.indices.starts_with(&options.include) && !found.approximate);
        assert!(found.weights[options.include.len()..].is_sorted_by(|a, b| a >= b));
        for slot in options.include.len()..k {
            for candidate in 0..count {
                let mut picks = found.indices.clone();
                picks[slot] = candidate;
                let cost: f64 = (0..count).map(|i| weights[i] * data.nearest(i, &picks)).sum();
                assert!(cost >= found.cost * (1.0 - 2e-4), "seed {seed}");
            }
        }
    }
}

#[test]
fn the_graph_moves_picks_for_under_one_percent() {
    let mut moved = 0;
    for (seed, dim) in (0..).zip([2, 3, 5, 10, 30]) {
        let data = Data::blobs(500, dim, 8, 2.0, seed);
        let [plain, graph] = [plain(), with(Search::Auto)].map(|o| found(&data, 40, None, &o));
        assert!(graph.cost < 1.01 * plain.cost);
        moved += usize::from(graph.indices != plain.indices);
    }
    assert!(moved >= 3);
}

#[test]
fn labels_make_a_better_training_set() {
    let data = Data::blobs(900, 6, 6, 1.2, 1);
    let labels: Vec<usize> = (0..900).map(|i| 1000 * (i % 6)).collect();
    let correct = |found: Prototypes| {
        (0..900).filter(|&i| labels[found.indices[found.assignments[i]]] == labels[i]).count()
    };
    for options in SEARCHES.map(with) {
        let without = correct(found(&data, 30, None, &options));
        assert!(correct(found(&data, 30, Some(&labels), &options)) > without + 20);
    }
}

#[test]
fn every_class_gets_a_pick_if_k_allows() {
    let data = Data::blobs(1500, 4, 5, 6.0, 2);
    let labels: Vec<usize> = (0..1500).map(|i| if i % 100 == 7 { i } else { 0 }).collect();
    for options in SEARCHES.map(with) {
        found(&data, 5, Some(&labels), &options);
        for k in [16, 20, 300] {
            let picks = found(&data, k, Some(&labels), &options).indices;
            assert_eq!(count_distinct(picks.iter().map(|&pick| labels[pick])), 16);
        }
    }
}

#[test]
fn the_approximate_search_is_close_and_says_so() {
    for (dim, k) in [(2, 30), (40, 1), (40, 30), (10, 200)] {
        let data = Data::blobs(4200, dim, 12, 3.0, 3);
        let [auto, exact] = [Search::Auto, Search::Exact].map(|s| found(&data, k, None, &with(s)));
        assert!(auto.approximate && !exact.approximate);
        assert!(auto.cost < 1.02 * exact.cost, "{dim} features, k = {k}");
    }
}

#[test]
fn the_exact_search_finds_the_medoid_of_data_too_large_for_one_table() {
    let data = Data::blobs(11_700, 1, 1, 0.0, 4);
    let mut order: Vec<usize> = (0..data.count()).collect();
    order.sort_by(|&a, &b| data.values[a].total_cmp(&data.values[b]));
    let found = found(&data, 1, None, &with(Search::Exact));
    assert!(!found.approximate && found.cost <= 1.0001 * data.cost(&[order[5850]]));
}

#[test]
fn a_small_far_group_in_large_data_gets_a_pick() {
    let far = Data::blobs(10, 2, 1, 0.0, 6).map(|x| x + 1e4);
    let data = Data::blobs(200_000, 2, 4, 5.0, 5).then(&far);
    assert!(found(&data, 8, None, &with(Search::Auto)).indices.iter().any(|&i| i >= 200_000));
}

#[test]
fn copies_count_as_weight_and_come_last() {
    for noise in [0.0, 1e-12] {
        let data = Data::blobs(4, 5, 1, 0.0, 1).repeated(4, 32, noise);
        let picks = found(&data, 6, None, &plain()).indices;
        assert_eq!(count_distinct(picks[..4].iter().map(|i| i % 4)), 4);
    }
    let data = Data::blobs(1000, 3, 4, 5.0, 2);
    let repeated = found(&data.then(&data.repeated(1, 19_000, 0.0)), 10, None, &plain());
    let weights = Some((0..1000).map(|i| if i == 0 { 19_001.0 } else { 1.0 }).collect());
    let weighted = found(&data, 10, None, &PrototypeOptions { weights, ..plain() });
    assert_eq!((repeated.indices, repeated.approximate), (weighted.indices, false));
}

#[test]
fn any_count_is_met_on_awkward_data() {
    let lattice = Data::blobs(700, 2, 5, 9.0, 4).map(|x| (x * 4.0).round());
    let tiny = [1, 2, 3].map(|count| Data::blobs(count, 1, 1, 0.0, 1));
    for data in tiny.into_iter().chain([lattice.repeated(1, 9, 0.0), lattice]) {
        let count = data.count();
        let labels: Vec<usize> = (0..count).map(|i| i % 3).collect();
        let weights = Some((0..count).map(|i| f64::from(i % 50 == 0)).collect());
        let sparse = PrototypeOptions { weights, include: vec![count - 1], ..Default::default() };
        for k in [1, count.min(40), count.div_ceil(2), (4 * count).div_ceil(5), count] {
            for search in SEARCHES {
                for options in [with(search), PrototypeOptions { search, ..sparse.clone() }] {
                    found(&data, k, None, &options);
                    found(&data, k, Some(&labels), &options);
                }
            }
        }
    }
}

#[test]
fn picks_depend_on_neither_units_nor_threads() {
    let data = Data::blobs(1200, 12, 7, 2.0, 8);
    for (options, k) in SEARCHES.map(with).iter().zip([25, 25]).chain([(&with(SEARCHES[1]), 150)]) {
        let picks = |data: &Data, threads| {
            let run = Run::new().with_threads(threads);
            prototypes(data.matrix(), k, None, options, &run).unwrap().indices
        };
        let expected = picks(&data, 1);
        assert_eq!(picks(&data, 3), expected);
        for changed in [data.map(|x| x * 1e-8), data.map(|x| x * 1e8), data.map(|x| x + 1e6)] {
            assert_eq!(picks(&changed, 1), expected);
        }
    }
}

#[test]
fn a_wild_value_does_not_blur_the_rest() {
    let data = Data::blobs(300, 3, 5, 50.0, 9);
    let expected = found(&data, 5, None, &plain()).cost;
    for wild in [1e9, 1e17, 1e20, 1e28, f32::MAX.into()] {
        let spoiled = data.then(&Data { values: vec![0.0, wild, 0.0], dim: 3 });
        let found = found(&spoiled, 6, None, &plain());
        assert!(found.indices.contains(&300) && found.cost <= 1.01 * expected, "{wild:e}");
    }
}

#[test]
fn bad_input_is_named() {
    let data = Data::blobs(5, 2, 1, 0.0, 1);
    let error = |x: Matrix, k, labels: Option<&[usize]>, options: PrototypeOptions| {
        prototypes(x, k, labels, &options, &Run::new()).unwrap_err().message(1)
    };
    let x = data.matrix();
    let weighted = |weights: &[f64]| PrototypeOptions { weights: Some(weights.into()), ..plain() };
    let including = |include: &[usize]| PrototypeOptions { include: include.into(), ..plain() };
    let cases = [
        (error(x, 0, None, plain()), "k is 0; it must be from 1 to 5"),
        (error(x, 6, None, plain()), "k is 6"),
        (error(x, 2, Some(&[1, 2]), plain()), "labels has 2 entries, but X has 5 rows"),
        (error(x, 2, None, weighted(&[1.0])), "'weights' has 1 entries"),
        (error(x, 2, None, weighted(&[0.0; 5])), "'weights' is all zero"),
        (error(x, 2, None, weighted(&[-1.0; 5])), "'weights' must be 0 or more"),
        (error(x, 2, None, including(&[5])), "'include' has the index 6"),
        (error(x, 1, None, including(&[1, 2, 1])), "from 2, the number included"),
        (error(data.map(|_| f64::NAN).matrix(), 1, None, plain()), "row 1, column 1"),
        (error(Matrix::from_rows(&data.values, 0, 2).unwrap(), 1, None, plain()), "no rows"),
    ];
    for (message, expected) in cases {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_progress_callback_cancels() {
    let run = Run::new().with_progress(|progress| match progress.stage {
        "prototypes" => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    let outcome = prototypes(Data::blobs(99, 2, 1, 0.0, 1).matrix(), 3, None, &plain(), &run);
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
}
