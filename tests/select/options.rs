//! Each option, against an equivalent problem that does without it.

use std::sync::Arc;

use repsel::KernelKind;
use repsel::graph::{Graph, dissimilarity_graph, similarity_graph};
use repsel::run::{Run, Solver};
use repsel::select::{Method, Ranking, SelectOptions, outlier_scores};

use crate::data::{Data, dot, is_distinct};

fn tight() -> SelectOptions {
    SelectOptions { tol: 1e-8, ..Default::default() }
}

fn by_norm() -> SelectOptions {
    SelectOptions { ranking: Ranking::Norm, ..Default::default() }
}

fn assert_close(a: f64, b: f64) {
    assert!((a / b - 1.0).abs() < 1e-5, "{a} and {b}");
}

#[test]
fn scores_and_assignments_follow_their_definitions() {
    let data = Data::clusters(80, 12, 1);
    for ranking in [Ranking::Norm, Ranking::Ratio] {
        let found = data.select(None, &SelectOptions { ranking, ..Default::default() });
        let v = data.coefficients(&found);
        assert_eq!(found.indices, found.support);
        for (&i, &score) in found.indices.iter().zip(&found.scores) {
            let divisor =
                |j: usize| if ranking == Ranking::Norm { 1.0 } else { v.row(j)[i] + f64::EPSILON };
            assert_close(
                score,
                (0..80).map(|j| (v.row(i)[j] / divisor(j)).powi(2)).sum::<f64>().sqrt(),
            );
        }
        for (i, &position) in found.assignments.iter().enumerate() {
            let nearest = data.distance(i, found.indices[position]);
            assert!(found.indices.iter().all(|&pick| data.distance(i, pick) >= nearest));
        }
    }
}

#[test]
fn k_lowers_lambda_unless_it_is_fixed() {
    let data = Data::clusters(150, 30, 2);
    let default = data.select(None, &by_norm());
    assert_eq!(data.select(Some(5), &by_norm()).indices, default.indices[..5]);
    let k = default.support.len() + 20;
    let free = data.select(Some(k), &by_norm());
    assert!(free.lambda1 < default.lambda1 && free.indices == free.support[..k]);
    let fixed = data.select(Some(k), &SelectOptions { alpha: Some(10.0), ..by_norm() });
    assert_eq!((fixed.lambda1, &fixed.indices[..k - 20]), (default.lambda1, &default.indices[..]));
    assert!(fixed.indices.len() == k && is_distinct(&fixed.indices) && fixed.scores[k - 20] == 0.0);
}

#[test]
fn tied_rows_do_not_put_near_twins_first() {
    // Samples 0 and 5 share a cluster, and the edges fuse their rows with that of sample 1.
    let data = Data::clusters(40, 20, 3);
    let graph = Graph::new(40, [(0, 5, 1e3), (5, 1, 1e3)]).unwrap();
    let options =
        SelectOptions { dissimilarity: Some(Arc::new(graph)), alpha: Some(100.0), ..tight() };
    let picks = data.select(None, &SelectOptions { ranking: Ranking::Norm, ..options }).indices;
    let at = picks.iter().position(|&pick| pick == 0).unwrap();
    assert_eq!(picks[at..at + 3], [0, 1, 5]);
}

#[test]
fn given_graphs_stand_in_for_the_built_ones() {
    let (data, run) = (Data::clusters(80, 12, 4), Run::new());
    let similarity =
        Some(Arc::new(similarity_graph(data.matrix(), &Default::default(), &run).unwrap()));
    let dissimilarity =
        Some(Arc::new(dissimilarity_graph(data.matrix(), &Default::default(), &run).unwrap()));
    let given = SelectOptions { similarity, dissimilarity, n_similar: Some(9), ..tight() };
    assert_eq!(data.select(None, &given).report, data.select(None, &tight()).report);
    let error = data.rows(&[0, 1, 2]).try_select(None, &given).unwrap_err();
    assert_eq!(error.to_string(), "option 'similarity' has 80 nodes, but X has 3 rows");
}

#[test]
fn a_weight_counts_as_that_many_copies() {
    for dim in [8, 100] {
        let data = Data::clusters(40, dim, 5);
        let rows: Vec<usize> = (0..40).flat_map(|i| vec![i; i % 4]).collect();
        let weights = Some((0..40).map(|i| (i % 4) as f64).collect::<Vec<_>>());
        for method in [Method::Sds, Method::Smrs] {
            let weighted =
                data.select(None, &SelectOptions { method, weights: weights.clone(), ..tight() });
            let copied = data.rows(&rows).select(None, &SelectOptions { method, ..tight() });
            assert_close(weighted.report.objective, copied.report.objective);
            assert_close(weighted.scores[0], copied.scores[0]);
            assert_eq!(
                weighted.indices,
                copied.indices.iter().map(|&i| rows[i]).collect::<Vec<_>>()
            );
            let v = data.coefficients(&weighted);
            assert!((0..40).all(|j| (v.row(weighted.support[0])[j] == 0.0) == (j % 4 == 0)));
        }
    }
}

#[test]
fn weights_have_no_unit_and_suit_both_solvers() {
    let data = Data::clusters(30, 8, 6);
    let weights = |unit: f64| Some((0..30).map(|i| unit * (1 + i % 7) as f64).collect());
    for alpha in [5.0, 200.0].map(Some) {
        let options = SelectOptions { alpha, weights: weights(1.0), ..tight() };
        let found = data.select(None, &options);
        let scaled = data.select(None, &SelectOptions { weights: weights(1e6), ..options.clone() });
        assert_eq!(found.indices[..4], scaled.indices[..4]);
        let paper = data.select(None, &SelectOptions { solver: Solver::Fista, ..options });
        assert_close(found.report.objective, paper.report.objective);
    }
}

#[test]
fn kernels_match_their_precomputed_matrices() {
    let data = Data::clusters(60, 6, 7).map(f64::abs);
    let chi2 = |i, j| {
        data.row(i).iter().zip(data.row(j)).map(|(a, b)| (a - b).powi(2) / (a + b)).sum::<f64>()
    };
    for kernel in [KernelKind::Linear, KernelKind::Rbf, KernelKind::Chi2] {
        let gram = Data::from_fn(60, 60, |i, j| match kernel {
            KernelKind::Rbf => (-0.05 * data.distance(i, j)).exp(),
            KernelKind::Chi2 => (-0.05 * chi2(i, j)).exp(),
            _ => dot(data.row(i), data.row(j)),
        });
        let direct = data.select(Some(8), &SelectOptions { kernel, gamma: Some(0.05), ..tight() });
        let options = SelectOptions { kernel: KernelKind::Precomputed, ..tight() };
        let given = gram.select(Some(8), &options);
        assert_close(direct.report.objective, given.report.objective);
        assert_eq!((&direct.indices, direct.approximate), (&given.indices, false));
        assert_eq!(
            gram.map(|x| f64::from(x as f32)).select(Some(8), &options).indices,
            given.indices
        );
    }
}

#[test]
fn few_landmarks_approximate_a_kernel() {
    let data = Data::clusters(400, 3, 8);
    let exact =
        SelectOptions { kernel: KernelKind::Rbf, method: Method::Sds, ..Default::default() };
    let rough = data.select(None, &SelectOptions { landmarks: Some(150), ..exact.clone() });
    assert!(rough.approximate);
    assert!(
        (rough.report.objective / data.select(None, &exact).report.objective - 1.0).abs() < 0.02
    );
}

#[test]
fn included_samples_come_first_and_the_rest_explain_what_they_leave() {
    let data = Data::clusters(100, 40, 9);
    let picks = data
        .select(
            Some(6),
            &SelectOptions { include: vec![7, 1, 7, 0], prune: true, ..Default::default() },
        )
        .indices;
    assert_eq!(picks[..3], [7, 1, 0]);
    assert!(is_distinct(&picks[..5].iter().map(|pick| pick % 5).collect::<Vec<_>>()), "{picks:?}");
    let spanning = SelectOptions { include: vec![0, 1, 2], ..Default::default() };
    let found = Data::clusters(50, 2, 9).select(Some(5), &spanning);
    assert!(found.support.is_empty() && found.indices.len() == 5 && is_distinct(&found.indices));
}

#[test]
fn excluded_samples_are_never_picked() {
    let data = Data::clusters(60, 10, 10);
    let exclude = data.select(Some(10), &Default::default()).indices;
    let options = SelectOptions { exclude: exclude.clone(), ..tight() };
    assert!(data.select(Some(50), &options).indices.iter().all(|pick| !exclude.contains(pick)));
    let paper = data.select(None, &SelectOptions { solver: Solver::Fista, ..options.clone() });
    assert_close(paper.report.objective, data.select(None, &options).report.objective);
}

#[test]
fn pruning_leaves_one_pick_a_cluster() {
    let picks = Data::clusters(100, 60, 11)
        .select(None, &SelectOptions { prune: true, prune_radius: 0.3, ..Default::default() })
        .indices;
    assert!(
        picks.len() == 5 && is_distinct(&picks.iter().map(|pick| pick % 5).collect::<Vec<_>>())
    );
}

#[test]
fn rejecting_outliers_selects_from_the_rest() {
    let clean = Data::clusters(100, 20, 12);
    let strays = Data::clusters(4, 20, 13).map(|x| 6.0 * x);
    let data = Data { values: [clean.values.clone(), strays.values].concat(), dim: 20 };
    assert!(data.select(Some(10), &by_norm()).indices.iter().any(|&pick| pick >= 100));
    let options = SelectOptions { reject_outliers: true, ..Default::default() };
    let scores = outlier_scores(data.matrix(), &options, &Run::new()).unwrap();
    let kept: Vec<usize> = (0..104).filter(|&i| scores[i] <= 3.5).collect();
    assert!(kept.len() > 95 && kept.iter().all(|&i| i < 100));
    let expected = data.rows(&kept).select(Some(10), &Default::default()).indices;
    assert_eq!(
        data.select(Some(10), &options).indices,
        expected.iter().map(|&i| kept[i]).collect::<Vec<_>>()
    );
    assert!(is_distinct(&data.select(Some(104), &options).indices));
}

#[test]
fn bad_options_name_their_cause() {
    let data = Data::clusters(6, 6, 14);
    let fails = |data: &Data, k, options: SelectOptions, cause: &str| {
        let message = data.try_select(k, &options).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    };
    let base = SelectOptions::default;
    fails(&data, None, SelectOptions { alpha: Some(0.0), ..base() }, "'alpha' must be above 0");
    fails(&data, None, SelectOptions { lambda1: Some(1e-30), ..base() }, "must be at least");
    fails(&data, None, SelectOptions { weights: Some(vec![1.0]), ..base() }, "has 1 entries");
    fails(&data, None, SelectOptions { weights: Some(vec![0.0; 6]), ..base() }, "all zeros");
    fails(&data, None, SelectOptions { include: vec![6], ..base() }, "index 6");
    fails(&data, None, SelectOptions { include: vec![2], exclude: vec![2], ..base() }, "in both");
    fails(&data, Some(1), SelectOptions { include: vec![0, 1], ..base() }, "the number included");
    fails(&data, Some(6), SelectOptions { exclude: vec![0], ..base() }, "not excluded");
    fails(&data, None, SelectOptions { kernel: KernelKind::Chi2, ..base() }, "negative value");
    let precomputed = || SelectOptions { kernel: KernelKind::Precomputed, ..base() };
    fails(&data.rows(&[0, 1]), None, precomputed(), "must be square");
    fails(&data, None, precomputed(), "not symmetric");
    fails(&Data::from_fn(6, 6, |i, j| data.distance(i, j)), None, precomputed(), "semi-definite");
}
