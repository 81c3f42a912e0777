//! Data as people really hold it, and requests that cannot be met.

use std::ops::ControlFlow;

use fastrand::Rng;
use repsel::data::Matrix;
use repsel::run::{ErrorKind, Run, Solver};
use repsel::select::{Method, SelectOptions, select};

use crate::data::{Data, is_distinct, normal};

fn each_method() -> impl Iterator<Item = SelectOptions> {
    [Method::Ssds, Method::Sds, Method::Smrs]
        .into_iter()
        .map(|method| SelectOptions { method, ..Default::default() })
}

#[test]
fn type_layout_unit_origin_and_threads_do_not_change_the_picks() {
    for (count, dim) in [(300, 40), (60, 200)] {
        let data =
            Data::clusters(count, dim, 1).map(|x| (128.0 + 8.0 * x).round().clamp(0.0, 255.0));
        let bytes: Vec<u8> = data.values.iter().map(|&x| x as u8).collect();
        let by_column: Vec<f32> =
            (0..count * dim).map(|at| data.row(at % count)[at / count] as f32).collect();
        let reversed: Vec<f64> = data.values.iter().rev().copied().collect();
        let moved = [data.map(|x| x * 1e-8), data.map(|x| x * 1e8), data.map(|x| x + 1e6)];
        let views = [
            Matrix::from_rows(&bytes, count, dim).unwrap(),
            Matrix::strided(&by_column, 0, [count, dim], [1, count as isize]).unwrap(),
            Matrix::strided(&reversed, count * dim - 1, [count, dim], [-(dim as isize), -1])
                .unwrap(),
        ];
        for options in each_method() {
            let clean = data.select(Some(12), &options);
            for (view, threads) in views.into_iter().zip([1, 3, 8]) {
                let found =
                    select(view, Some(12), &options, &Run::new().with_threads(threads)).unwrap();
                assert_eq!((&found.indices, found.report), (&clean.indices, clean.report));
            }
            moved.iter().for_each(|data| {
                assert_eq!(data.select(Some(12), &options).indices, clean.indices)
            });
        }
    }
}

#[test]
fn copies_come_last() {
    let (rows, mut rng) = (Data::clusters(4, 6, 2), Rng::with_seed(0));
    for noise in [0.0, 1e-12] {
        let data = Data::from_fn(32, 6, |i, j| rows.row(i % 4)[j] + noise * normal(&mut rng));
        for (options, solver) in
            each_method().flat_map(|o| [(o.clone(), Solver::Auto), (o, Solver::Fista)])
        {
            let picks = data.select(Some(6), &SelectOptions { solver, ..options }).indices;
            let sources: Vec<usize> = picks[..4].iter().map(|pick| pick % 4).collect();
            assert!(picks.len() == 6 && is_distinct(&picks) && is_distinct(&sources), "{picks:?}");
        }
    }
}

#[test]
fn degenerate_data_gives_exactly_k_or_at_least_one() {
    let clusters = Data::clusters(40, 3, 3);
    let sets = [
        Data::from_fn(10, 3, |_, _| 7.0),
        Data::from_fn(3, 10, |_, _| 0.0),
        clusters.rows(&[0]),
        clusters.rows(&[0, 1]),
        Data::clusters(30, 1, 4),
        Data::clusters(50, 2, 5).map(f64::round),
        Data::from_fn(40, 4, |i, j| if j == 3 || i == 0 { 0.0 } else { clusters.row(i)[j] }),
        Data::from_fn(5, 2, |i, _| i as f64),
    ];
    for data in sets {
        let count = data.count();
        for (options, center) in each_method().flat_map(|o| [(o.clone(), true), (o, false)]) {
            for k in [None, Some(1), Some((4 * count).div_ceil(5)), Some(count)] {
                let found = data.select(k, &SelectOptions { center, ..options.clone() });
                assert!(is_distinct(&found.indices) && !found.indices.is_empty());
                assert!(k.is_none_or(|k| k == found.indices.len()));
                assert!(
                    found.scores.iter().all(|score| score.is_finite())
                        && found.report.objective.is_finite()
                );
            }
        }
    }
    assert_eq!(Data::from_fn(10, 3, |_, _| 7.0).select(None, &Default::default()).indices.len(), 1);
}

#[test]
fn large_data_with_many_copies_or_few_features_is_solved() {
    let base = Data::clusters(1001, 8, 6);
    let copies = Data::from_fn(20_000, 8, |i, j| base.row(i.min(1000))[j]);
    let picks = copies.select(Some(30), &Default::default()).indices;
    assert!(picks.iter().filter(|&&pick| pick >= 1000).count() <= 1);
    let picks = Data::clusters(200_000, 2, 7).select(Some(40), &Default::default()).indices;
    assert!(picks.len() == 40 && is_distinct(&picks));
}

#[test]
fn bad_requests_name_their_cause() {
    let data = Data::clusters(10, 3, 8);
    let message = |data: &Data, k| data.try_select(k, &Default::default()).unwrap_err().to_string();
    assert_eq!(message(&data, Some(0)), "k is 0; it must be from 1 to 10, the number of samples");
    assert!(message(&data, Some(11)).starts_with("k is 11; it must be from 1 to 10"));
    assert!(message(&data.rows(&[]), None).contains("no rows"));
    let holed =
        Data::from_fn(10, 3, |i, j| if (i, j) == (7, 2) { f64::NAN } else { data.row(i)[j] });
    assert!(message(&holed, None).contains("NaN or a missing value at row 7, column 2"));

    let found = data.select(None, &Default::default());
    let (mut out, mut changed) = (vec![0.0; 10 * found.support.len()], data.clone());
    changed.values[13] += 1e-6;
    let error = found.coefficients(changed.matrix(), &mut out, &Run::new()).unwrap_err();
    assert!(error.to_string().contains("not the matrix"));
}

#[test]
fn each_stage_can_be_cancelled() {
    let data = Data::clusters(200, 20, 9);
    let options = SelectOptions { lambda3: Some(0.1), ..Default::default() };
    for stage in ["reading", "solving", "unfusing"] {
        let run = Run::new().with_progress(|at| match at.stage == stage {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        });
        assert_eq!(
            select(data.matrix(), None, &options, &run).unwrap_err().kind(),
            ErrorKind::Cancelled
        );
    }
}

#[test]
fn an_iteration_limit_gives_a_result_that_says_so() {
    let data = Data::clusters(200, 20, 9);
    for (solver, lambda3) in
        [(Solver::Auto, None), (Solver::Auto, Some(0.1)), (Solver::Fista, None)]
    {
        for max_iter in [0, 2] {
            let options = SelectOptions {
                solver,
                lambda3,
                max_iter,
                alpha: Some(10.0),
                ..Default::default()
            };
            let found = data.try_select(Some(5), &options).unwrap();
            assert!(
                !found.report.converged
                    && found.report.gap > 1e-4
                    && found.report.iterations <= max_iter
            );
            assert_eq!(found.indices.len(), 5);
        }
    }
}

/// Columns of zeros change no distance, but make the data wide, and so it is rotated.
#[test]
fn wide_data_gives_the_picks_of_a_narrow_copy() {
    let plain = Data::clusters(60, 50, 21);
    let mut wild = plain.clone();
    wild.values[7] = 1e7;
    let with_copies = plain.then(&plain.rows(&[3, 3, 9]));
    for narrow in [plain.map(|x| x + 40.0), plain.map(|x| x * 5e98), with_copies, wild] {
        let padded = |i, j| narrow.row(i).get(j).copied().unwrap_or(0.0);
        let wide = Data::from_fn(narrow.count(), 5000, padded);
        for center in [true, false] {
            let options = SelectOptions { center, alpha: Some(4.0), ..Default::default() };
            let [a, b] = [&narrow, &wide].map(|data| data.select(Some(8), &options));
            assert_eq!((&a.indices, &a.assignments), (&b.indices, &b.assignments));
            assert!((a.report.objective / b.report.objective - 1.0).abs() < 2e-4);
            assert!((a.explained[7] - b.explained[7]).abs() < 1e-9);
        }
    }
}
