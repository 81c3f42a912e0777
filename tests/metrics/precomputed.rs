//! Distances given as a square or a condensed matrix.

use repsel::Metric;
use repsel::data::Matrix;

use crate::{Data, Input, assert_same_cost, assert_same_graphs, assert_same_scores};

fn distances(data: &Data) -> Data {
    Data::from_fn(data.count(), data.count(), |i, j| data.distance(i, j))
}

fn given(distances: &Data) -> Input<'_> {
    Input(distances.matrix(), Metric::Precomputed, false)
}

#[test]
fn distances_give_the_answers_of_their_samples() {
    for count in [9, 300, 1100] {
        let data = Data::clusters(count, 12, 0);
        let square = distances(&data);
        let upper = Vec::from_iter((0..count).flat_map(|i| square.row(i)[i + 1..].to_vec()));
        let condensed =
            Input(Matrix::from_condensed(&upper, count).unwrap(), Metric::Euclidean, false);
        for input in [given(&square), condensed] {
            assert_same_graphs(input, &data);
            assert_same_cost(input, &data, 8);
            assert_same_scores(input, &data);
            let (found, expected) = (input.select(8), Input::plain(&data).select(8));
            assert!(!found.approximate);
            assert_eq!(
                (found.indices, found.assignments),
                (expected.indices, expected.assignments)
            );
        }
    }
}

#[test]
fn many_samples_and_many_picks_stay_close_to_the_dense_cost() {
    let data = Data::clusters(4500, 5, 1);
    let square = distances(&data);
    assert_same_cost(given(&square), &data, 30);
    assert_same_cost(given(&square), &data, 300);
}

#[test]
fn dissimilarities_need_not_be_euclidean() {
    let data = Data::clusters(240, 6, 2);
    let cubed = Data::from_fn(240, 240, |i, j| data.distance(i, j).powi(3));
    let selection = given(&cubed).select(8);
    assert!(selection.approximate && selection.report.converged);
    let mut clusters = Vec::from_iter(given(&cubed).prototypes(8).indices.iter().map(|i| i % 8));
    clusters.sort_unstable();
    assert_eq!(clusters, Vec::from_iter(0..8));
}

#[test]
fn one_sample_and_equal_samples_are_normal() {
    for count in [1, 2, 40] {
        let zeros = Data::from_fn(count, count, |_, _| 0.0);
        assert_eq!(given(&zeros).prototypes(count).indices.len(), count);
        assert_eq!(given(&zeros).select(count).indices.len(), count);
        assert_same_graphs(given(&zeros), &zeros);
    }
}

#[test]
fn a_bad_entry_is_refused_with_its_place() {
    let square = distances(&Data::clusters(300, 3, 3));
    let changed = |row: usize, col: usize, change: fn(f64) -> f64| {
        let mut square = square.clone();
        square.values[row * 300 + col] = change(square.values[row * 300 + col]);
        square
    };
    let error = |row, col, change| given(&changed(row, col, change)).error();
    assert_eq!(error(290, 3, |_| f64::NAN), "X has NaN or a missing value at row 290, column 3");
    assert_eq!(error(4, 200, |_| f64::INFINITY), "X has an infinite value at row 4, column 200");
    assert_eq!(error(200, 4, |_| -2.0), "X has the negative distance -2 at row 200, column 4");
    assert!(error(7, 150, |d| d + 0.01).contains("not symmetric"));
    assert!(error(7, 150, |d| d + 0.01).ends_with("at row 150, column 7"));
    assert!(error(9, 9, |_| 1.0).starts_with("X has 1 at row 9, column 9"));
    for rounded in [changed(7, 150, |d| d * (1.0 + 1e-7)), changed(9, 9, |_| -1e-12)] {
        assert_eq!(given(&rounded).prototypes(5).indices, given(&square).prototypes(5).indices);
    }
    assert!(given(&square.rows(&[0, 1])).error().contains("2 x 300"));
    assert!(Input(square.matrix(), Metric::Precomputed, true).error().contains("'standardize'"));
    assert!(Matrix::from_condensed(&vec![1.0; 4], 3).is_err());
}
