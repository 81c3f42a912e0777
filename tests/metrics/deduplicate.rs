//! `deduplicate`, against the greedy rule applied pair by pair.

use repsel::Metric;
use repsel::Search;
use repsel::data::Matrix;
use repsel::run::Run;
use repsel::select::{DeduplicateOptions, Deduplication, deduplicate};

use crate::Data;
use crate::sparse::{Csr, texts};

/// Each row's keeper, when rows are taken in this order.
fn brute_force(data: &Data, radius: f64, order: impl Iterator<Item = usize>) -> Vec<usize> {
    let (mut kept, mut keepers) = (Vec::new(), vec![0; data.count()]);
    for row in order {
        let found = kept.iter().copied().find(|&keeper| data.distance(row, keeper) <= radius);
        keepers[row] = found.unwrap_or(row);
        kept.extend(found.is_none().then_some(row));
    }
    keepers
}

fn keepers(x: Matrix, radius: f64, options: &DeduplicateOptions) -> Vec<usize> {
    let found = deduplicate(x, radius, None, options, &Run::new()).unwrap();
    assert!(found.indices.is_sorted() && found.matches.is_empty());
    assert_eq!(found.approximate, options.search == Search::Approximate);
    found.assignments.iter().map(|&position| found.indices[position]).collect()
}

fn with_metric(metric: Metric) -> DeduplicateOptions {
    DeduplicateOptions { metric, ..Default::default() }
}

/// Every third row is an earlier one moved by up to `noise` in each feature, so copies form chains.
fn with_copies(count: usize, dim: usize, noise: f64, seed: u64) -> Data {
    let (mut data, mut rng) = (Data::clusters(count, dim, seed), fastrand::Rng::with_seed(seed));
    for row in (1..count).step_by(3) {
        let original = rng.usize(..row);
        for j in 0..dim {
            data.values[row * dim + j] = data.row(original)[j] + noise * (2.0 * rng.f64() - 1.0);
        }
    }
    data
}

#[test]
fn the_answer_is_that_of_brute_force() {
    for (seed, (count, dim)) in (0..).zip([(1, 3), (40, 1), (700, 5), (2600, 48), (2600, 130)]) {
        for noise in [0.0, 0.03] {
            let data = with_copies(count, dim, noise, seed);
            for radius in [0.0, 0.0175, 0.38, 50.0].map(|radius| radius * (dim as f64).sqrt()) {
                let expected = brute_force(&data, radius, 0..count);
                assert_eq!(keepers(data.matrix(), radius, &Default::default()), expected);
            }
        }
    }
}

#[test]
fn a_row_at_exactly_the_radius_is_within_it() {
    let mut rng = fastrand::Rng::with_seed(0);
    let lattice = Data::from_fn(2500, 16, |_, _| 1e6 + f64::from(rng.u8(..2)));
    let expected = brute_force(&lattice, 3f64.sqrt(), 0..2500);
    assert_eq!(keepers(lattice.matrix(), 3f64.sqrt(), &Default::default()), expected);
}

#[test]
fn heavier_rows_win() {
    let data = with_copies(500, 6, 0.02, 1);
    let weights = Vec::from_iter((0..500).map(|row| f64::from(row % 7)));
    let mut order = Vec::from_iter(0..500);
    order.sort_by_key(|row| 6 - row % 7);
    let options = DeduplicateOptions { weights: Some(weights), ..Default::default() };
    assert_eq!(keepers(data.matrix(), 0.1, &options), brute_force(&data, 0.1, order.into_iter()));
}

#[test]
fn every_metric_and_sparse_rows_work() {
    let data = texts(900, 600, 2);
    let (csr, unit) = (Csr::of(&data), data.normalized());
    let square = Data::from_fn(900, 900, |i, j| unit.distance(i, j));
    for radius in [0.0, 0.9] {
        let expected = brute_force(&unit, radius + 1e-12, 0..900);
        assert_eq!(keepers(csr.matrix(), radius, &with_metric(Metric::Cosine)), expected);
        assert_eq!(keepers(data.matrix(), radius, &with_metric(Metric::Cosine)), expected);
        let given = keepers(square.matrix(), radius, &with_metric(Metric::Precomputed));
        assert_eq!(given, brute_force(&unit, radius, 0..900));
        let counts = keepers(csr.matrix(), 2.0 * radius, &Default::default());
        assert_eq!(counts, brute_force(&data, 2.0 * radius, 0..900));
    }
}

#[test]
fn new_rows_are_checked_against_a_reference() {
    let all = with_copies(900, 10, 0.02, 3);
    let (reference, x) = (all.rows(&Vec::from_iter(0..500)), all.rows(&Vec::from_iter(500..900)));
    let found =
        deduplicate(x.matrix(), 0.1, Some(reference.matrix()), &Default::default(), &Run::new());
    let (found, mut kept) = (found.unwrap(), Vec::new());
    for row in 0..400 {
        let is_near = |other: usize| all.distance(500 + row, other) <= 0.1;
        let matched = (0..500).find(|&other| is_near(other));
        assert_eq!(found.matches[row], matched.unwrap_or(Deduplication::NONE));
        let keeper = kept.iter().position(|&keeper| is_near(500 + keeper));
        let expected = matched.map_or(keeper.unwrap_or(kept.len()), |_| Deduplication::NONE);
        assert_eq!(found.assignments[row], expected);
        kept.extend((expected == kept.len()).then_some(row));
    }
    assert!(found.indices == kept && kept.len() < 330);
}

#[test]
fn the_approximate_search_misses_few_and_never_chains() {
    let (data, radius) = (with_copies(20_000, 32, 0.1, 4), 0.4);
    let options = DeduplicateOptions { search: Search::Approximate, ..Default::default() };
    let found = keepers(data.matrix(), radius, &options);
    assert!((0..20_000).all(|row| data.distance(row, found[row]) <= radius));
    let dropped = |keepers: &[usize]| (0..20_000).filter(|&row| keepers[row] != row).count() as f64;
    let share = dropped(&found) / dropped(&keepers(data.matrix(), radius, &Default::default()));
    assert!((0.99..1.01).contains(&share), "{share}");
    let alone = deduplicate(data.matrix(), radius, None, &options, &Run::new().with_threads(1));
    assert_eq!(
        Vec::from_iter((0..20_000).filter(|&row| found[row] == row)),
        alone.unwrap().indices
    );
}

#[test]
fn a_mass_of_copies_has_one_keeper() {
    let mut rng = fastrand::Rng::with_seed(5);
    for noise in [0.0, 1e-3] {
        let data = Data::from_fn(100_000, 8, |_, j| j as f64 + noise * rng.f64());
        assert_eq!(keepers(data.matrix(), 0.01, &Default::default()), vec![0; 100_000]);
    }
}

#[test]
fn bad_arguments_are_named() {
    let (x, mut reference) = (Data::clusters(9, 3, 6), Data::clusters(5, 3, 7));
    let error = |radius, reference: Option<&Data>, metric| {
        let reference = reference.map(Data::matrix);
        let found = deduplicate(x.matrix(), radius, reference, &with_metric(metric), &Run::new());
        found.unwrap_err().to_string()
    };
    assert!(error(-1.0, None, Metric::Euclidean).starts_with("radius is -1"));
    assert!(error(0.0, Some(&reference), Metric::Precomputed).contains("needs features"));
    reference.values[4] = f64::NAN;
    let expected = "reference has NaN or a missing value at row 1, column 1";
    assert_eq!(error(0.0, Some(&reference), Metric::Cosine), expected);
}
