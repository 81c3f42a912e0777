//! Element types, the cosine metric, standardising, and `assign`.

use repsel::Metric;
use repsel::data::{Elements, Matrix, f16};
use repsel::run::Run;
use repsel::select::{AssignOptions, assign};

use crate::{Data, Input, assert_same_cost, assert_same_graphs, assert_same_scores};

fn assert_same_answers(input: Input, expected: &Data) {
    assert_same_graphs(input, expected);
    assert_same_cost(input, expected, 12);
    assert_same_scores(input, expected);
    assert_eq!(input.select(8).indices, Input::plain(expected).select(8).indices);
}

#[test]
fn every_element_type_gives_the_answers_of_f64() {
    let mut data = Data::clusters(200, 40, 0);
    data.values.iter_mut().for_each(|value| *value = (*value * 15.0 + 50.0).round());
    let values = || data.values.iter().copied();
    let halves = Vec::from_iter(values().map(f16::from_f64));
    let i8s = Vec::from_iter(values().map(|value| (value - 60.0) as i8));
    let i16s = Vec::from_iter(values().map(|value| (value - 30_000.0) as i16));
    let u16s = Vec::from_iter(values().map(|value| (value + 60_000.0) as u16));
    for elements in [Elements::from(&halves), (&i8s).into(), (&i16s).into(), (&u16s).into()] {
        let x = Matrix::from_rows(elements, 200, 40).unwrap();
        assert_same_answers(Input(x, Metric::Euclidean, false), &data);
    }
}

#[test]
fn cosine_is_the_distance_between_unit_rows() {
    let mut data = Data::clusters(300, 33, 1);
    data.values[5 * 33..6 * 33].fill(0.0);
    let lengths = [1e-200, 1.0, 1e90];
    let stretched = Data::from_fn(300, 33, |i, j| data.row(i)[j] * lengths[i % 3]);
    let columns = Data::from_fn(33, 300, |j, i| stretched.row(i)[j]);
    for x in [stretched.matrix(), Matrix::strided(&columns.values, 0, [300, 33], [1, 300]).unwrap()]
    {
        assert_same_answers(Input(x, Metric::Cosine, false), &data.normalized());
    }
}

#[test]
fn wide_rows_take_the_metric_too() {
    let mut data = Data::clusters(30, 512, 2);
    data.values[..512].fill(0.0);
    assert_same_answers(Input(data.matrix(), Metric::Cosine, false), &data.normalized());
}

#[test]
fn standardising_takes_out_each_unit_and_origin() {
    let data = Data::clusters(300, 6, 3);
    let (units, origins) = ([1e-6, 1.0, 1e6, 3.0, 0.0, 1e40], [0.0, 1e4, -1e7, 2.0, 0.1, 0.0]);
    let table = Data::from_fn(300, 6, |i, j| origins[j] + units[j] * data.row(i)[j]);
    let expected = Data::from_fn(300, 6, |i, j| data.row(i)[j] * f64::from(j != 4)).standardized();
    assert_same_answers(Input(table.matrix(), Metric::Euclidean, true), &expected);
    assert_same_answers(Input(table.matrix(), Metric::Cosine, true), &expected.normalized());
}

#[test]
fn a_bad_value_is_named_under_every_metric() {
    for (metric, standardize) in [(Metric::Cosine, false), (Metric::Euclidean, true)] {
        for bad in [f64::NAN, f64::INFINITY, 1e120] {
            let mut data = Data::clusters(50, 4, 4);
            data.values[7 * 4 + 2] = bad;
            assert!(Input(data.matrix(), metric, standardize).error().ends_with("row 7, column 2"));
        }
    }
}

#[test]
fn assign_finds_the_nearest_of_other_rows() {
    let mut all = Data::clusters(420, 20, 5);
    all.values[..20].fill(0.0);
    all.values[20..40].fill(1e12);
    let (picks, x) = (all.rows(&Vec::from_iter(0..20)), all.rows(&Vec::from_iter(20..420)));
    for (metric, expected) in [(Metric::Euclidean, all.clone()), (Metric::Cosine, all.normalized())]
    {
        let options = AssignOptions { metric, ..Default::default() };
        let found = assign(x.matrix(), picks.matrix(), &options, &Run::new()).unwrap();
        for sample in 0..400 {
            let distance = |pick: usize| expected.distance(20 + sample, pick);
            let nearest = (0..20).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap();
            assert_eq!(found.assignments[sample], nearest);
            assert!((found.distances[sample] - distance(nearest)).abs() < 1e-12);
        }
    }
}

#[test]
fn new_rows_are_standardised_as_the_prototypes_were() {
    let data = Data::clusters(200, 3, 6);
    let table = Data::from_fn(200, 3, |i, j| data.row(i)[j] * [1.0, 1e3, 1e6][j]);
    let found = Input(table.matrix(), Metric::Euclidean, true).prototypes(10);
    let (means, deviations) = (found.moments.means, found.moments.deviations);
    let options = AssignOptions { means, deviations, ..Default::default() };
    let (new, picks) = (table.rows(&[0, 8, 16]), table.rows(&found.indices));
    let assigned = assign(new.matrix(), picks.matrix(), &options, &Run::new()).unwrap();
    assert_eq!(assigned.assignments, [0, 8, 16].map(|row| found.assignments[row]));
}

#[test]
fn assign_refuses_what_has_no_meaning() {
    let (x, picks) = (Data::clusters(9, 3, 7), Data::clusters(2, 4, 7));
    let error = |picks: &Data, options| {
        assign(x.matrix(), picks.matrix(), &options, &Run::new()).unwrap_err().to_string()
    };
    assert_eq!(error(&picks, Default::default()), "picks has 4 columns, but X has 3");
    let precomputed = AssignOptions { metric: Metric::Precomputed, ..Default::default() };
    assert!(error(&x, precomputed).contains("needs features"));
    assert!(
        error(&x, AssignOptions { means: vec![0.0], ..Default::default() }).contains("1 and 0")
    );
}
