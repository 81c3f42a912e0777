//! The default ranking: every group, a low error, little junk; and `explained`.

use std::collections::BTreeSet;

use fastrand::Rng;
use repsel::KernelKind;
use repsel::select::{Method, Ranking, SelectOptions};

use crate::data::{Data, dot, is_distinct, normal};

/// Normal groups of these sizes in a random order, and each sample's group. No two centres are
/// nearer than 8 standard deviations and twice the typical distance within a group.
fn groups(sizes: &[usize], dim: usize, rng: &mut Rng) -> (Data, Vec<usize>) {
    let least = 8.0 + 2.0 * (2.0 * dim as f64).sqrt();
    let (mut centers, mut width) = (Data { values: Vec::new(), dim }, least / (dim as f64).sqrt());
    while centers.count() < sizes.len() {
        let (more, last) =
            (centers.then(&Data::from_fn(1, dim, |_, _| width * normal(rng))), centers.count());
        if (0..last).all(|other| more.distance(other, last) >= least * least) {
            centers = more;
        }
        width *= 1.01;
    }
    let mut labels: Vec<usize> = (0..sizes.len()).flat_map(|g| vec![g; sizes[g]]).collect();
    rng.shuffle(&mut labels);
    (Data::from_fn(labels.len(), dim, |i, j| centers.row(labels[i])[j] + normal(rng)), labels)
}

fn count_shown(picks: &[usize], labels: &[usize]) -> usize {
    picks.iter().map(|&pick| labels[pick]).collect::<BTreeSet<_>>().len()
}

fn error(data: &Data) -> f64 {
    dot(&data.values, &data.values)
}

#[test]
fn every_separate_group_has_a_pick() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let dim = [1, 2, 3, 8, 30, 100][seed as usize % 6];
        let sizes: Vec<usize> =
            (0..rng.usize(2..20)).map(|_| [4, 4, 5, 12, 60, 400][rng.usize(..6)]).collect();
        let ((data, labels), count) = (groups(&sizes, dim, &mut rng), sizes.len());
        let picks = data.select(Some(count + seed as usize % 5), &Default::default()).indices;
        assert_eq!(count_shown(&picks[..count], &labels), count, "seed {seed}");
    }
}

#[test]
fn groups_of_four_are_found_in_large_data() {
    for dim in [2, 24] {
        let (data, labels) = groups(&[15_000, 4000, 4, 4, 4, 9], dim, &mut Rng::with_seed(1));
        assert_eq!(count_shown(&data.select(Some(6), &Default::default()).indices, &labels), 6);
    }
}

#[test]
fn every_group_is_shown_without_k_and_under_each_option() {
    let sizes = [120, 60, 30, 12, 6, 4, 4, 4];
    for dim in [2, 16] {
        let (data, labels) = groups(&sizes, dim, &mut Rng::with_seed(2));
        let first = |group| labels.iter().position(|&label| label == group).unwrap();
        let base = SelectOptions::default;
        let unasked = data.select(None, &base());
        assert_eq!(count_shown(&unasked.indices, &labels), 8);
        assert!(unasked.indices.len() <= unasked.support.len().max(10));
        for options in [
            SelectOptions { method: Method::Smrs, ..base() },
            SelectOptions { center: false, ..base() },
            SelectOptions { kernel: KernelKind::Rbf, ..base() },
            SelectOptions {
                weights: Some((0..240).map(|i| f64::from(1 + i % 9)).collect()),
                ..base()
            },
            SelectOptions { include: vec![first(0), first(5)], ..base() },
            SelectOptions { exclude: (0..8).map(first).collect(), ..base() },
        ] {
            assert_eq!(
                count_shown(&data.select(Some(8), &options).indices, &labels),
                8,
                "{options:?}"
            );
        }
    }
}

#[test]
fn a_group_may_be_loose_or_all_copies() {
    let mut rng = Rng::with_seed(3);
    let bulk = Data::from_fn(400, 10, |_, _| normal(&mut rng));
    let loose = Data::from_fn(5, 10, |_, _| 60.0 + 4.0 * normal(&mut rng));
    let data = bulk.then(&loose).then(&Data::from_fn(4, 10, |_, j| 3.0 * j as f64));
    let labels = [vec![0; 400], vec![1; 5], vec![2; 4]].concat();
    assert_eq!(count_shown(&data.select(Some(3), &Default::default()).indices, &labels), 3);
}

#[test]
fn junk_gets_no_more_than_its_share() {
    for (count, width) in [(400, 3.0), (400, 1e3), (3000, 3.0)] {
        let mut rng = Rng::with_seed(4);
        let junk = Data::from_fn(count / 20, 30, |_, _| width * normal(&mut rng));
        let picks = Data::clusters(count, 30, 5).then(&junk).select(Some(30), &Default::default());
        assert!(picks.indices.iter().filter(|&&pick| pick >= count).count() <= 2);
    }
}

#[test]
fn a_lone_sample_that_stands_far_out_comes_after_the_groups() {
    let (data, labels) = groups(&[100, 100, 4], 40, &mut Rng::with_seed(7));
    let data = data.then(&Data::from_fn(1, 40, |_, _| 100.0));
    let picks = data.select(Some(4), &Default::default()).indices;
    assert!(picks[3] == 204 && count_shown(&picks[..3], &labels) == 3, "{picks:?}");
}

#[test]
fn a_sparse_group_behind_a_narrow_gap_is_not_junk() {
    let mut rng = Rng::with_seed(9);
    let sparse =
        Data { values: vec![7.0, 0.0, 9.0, 3.0, 9.0, -3.0, 11.0, 1.0, 11.0, -2.0], dim: 2 };
    let data = Data::from_fn(1000, 2, |_, _| normal(&mut rng)).then(&sparse);
    assert!(data.select(Some(12), &Default::default()).indices.iter().any(|&pick| pick >= 1000));
}

#[test]
fn many_near_copies_do_not_make_junk_of_the_rest() {
    let (varied, mut rng) = (Data::clusters(100, 12, 5), Rng::with_seed(5));
    let copies = Data::from_fn(400, 12, |_, j| varied.row(0)[j] + 1e-3 * normal(&mut rng));
    let picks = varied.then(&copies).select(Some(20), &Default::default()).indices;
    assert!(picks.iter().filter(|&&pick| pick >= 100).count() <= 2, "{picks:?}");
}

#[test]
fn the_error_is_near_that_of_greedy_column_selection() {
    let mut rng = Rng::with_seed(6);
    let data = Data::from_fn(150, 40, |_, j| normal(&mut rng) / (1.0 + j as f64).sqrt()).centered();
    let (mut greedy, mut left) = (data.clone(), data.clone());
    for pick in data.select(Some(12), &Default::default()).indices {
        let choices = (0..150).map(|sample| greedy.without(sample));
        greedy = choices.min_by(|a, b| error(a).total_cmp(&error(b))).unwrap();
        left = left.without(pick);
        assert!(error(&left) <= 1.08 * error(&greedy));
    }
}

#[test]
fn many_picks_are_distinct_and_cover_the_data() {
    let data = Data::clusters(3000, 3, 7);
    let found = data.select(Some(1500), &Default::default());
    assert!(found.indices.len() == 1500 && is_distinct(&found.indices));
    let cost = |picks: &[usize]| -> f64 {
        let nearest = |i| picks.iter().map(|&pick| data.distance(i, pick)).fold(f64::MAX, f64::min);
        (0..3000).map(|i| nearest(i).sqrt()).sum()
    };
    for count in [100, 1500] {
        assert!(cost(&found.indices[..count]) < 0.9 * cost(&Vec::from_iter(0..count)));
    }
}

#[test]
fn the_path_stops_early_and_the_report_is_about_where_it_stopped() {
    let curve = Data::from_fn(400, 3, |i, j| (i as f64 * 0.02 * (1 + j) as f64).sin());
    for data in [Data::clusters(300, 20, 8), curve] {
        let found = data.select(Some(100), &Default::default());
        let lambda = Some(found.lambda1);
        assert!(found.lambda1 > 0.099 * data.centered().pull(&data.centered()));
        let (lambda1, lambda2, lambda3, ranking) = (lambda, lambda, lambda, Ranking::Norm);
        let paper = SelectOptions { lambda1, lambda2, lambda3, ranking, ..Default::default() };
        let objective = data.select(None, &paper).report.objective;
        assert!((found.report.objective / objective - 1.0).abs() < 2e-4);
    }
}

#[test]
fn explained_is_the_share_of_the_variance_that_the_first_picks_rebuild() {
    for (count, dim, ranking) in [(60, 5, Ranking::Coverage), (20, 50, Ranking::Norm)] {
        let data = Data::clusters(count, dim, 9);
        let rows: Vec<usize> = (0..count).flat_map(|i| vec![i; 1 + i % 3]).collect();
        let weights = Some((0..count).map(|i| (1 + i % 3) as f64).collect());
        let options = SelectOptions { ranking, weights, include: vec![7], ..Default::default() };
        let found = data.select(Some(9), &options);
        let mut left = data.rows(&rows).centered();
        let total = error(&left);
        for (place, pick) in found.indices.iter().enumerate() {
            if ranking == Ranking::Coverage {
                assert!((found.scores[place].powi(2) - error(&left)).abs() < 1e-9 * total);
            }
            left = left.without(rows.binary_search(pick).unwrap());
            assert!((found.explained[place] - (1.0 - error(&left) / total)).abs() < 1e-9);
        }
    }
}
