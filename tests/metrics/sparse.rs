//! Compressed sparse rows.

use repsel::Metric;
use repsel::data::Matrix;
use repsel::run::Run;
use repsel::select::{AssignOptions, assign};

use crate::{Data, Input, assert_same_cost, assert_same_graphs, assert_same_scores};

pub struct Csr {
    values: Vec<f64>,
    starts: Vec<usize>,
    indices: Vec<usize>,
    cols: usize,
}

impl Csr {
    /// Each entry is stored as two halves, with the columns out of order.
    pub fn of(data: &Data) -> Self {
        let mut csr = Self { values: vec![], starts: vec![0], indices: vec![], cols: data.dim };
        for row in data.values.chunks(data.dim) {
            for col in (0..data.dim).rev().chain(0..data.dim).filter(|&col| row[col] != 0.0) {
                csr.values.push(row[col] / 2.0);
                csr.indices.push(col);
            }
            csr.starts.push(csr.values.len());
        }
        csr
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::from_csr(&self.values, &self.starts, &self.indices, self.cols).unwrap()
    }
}

/// Counts of a few words from one of eight topics, with some copies and one empty text.
pub fn texts(count: usize, dim: usize, seed: u64) -> Data {
    let (mut rng, mut data) =
        (fastrand::Rng::with_seed(seed), Data::from_fn(count, dim, |_, _| 0.0));
    for text in 1..count {
        for _ in 0..rng.usize(2..8) {
            let rank = (rng.f64().powi(3) * dim as f64 / 4.0) as usize;
            data.values[text * dim + (text % 8 * dim / 8 + rank) % dim] += 1.0;
        }
    }
    data.values.copy_within(dim..6 * dim, (count - 5) * dim);
    data
}

#[test]
fn sparse_rows_give_the_answers_of_dense_ones() {
    // The narrow ones are read as dense rows.
    for data in [texts(400, 900, 0), texts(400, 40, 1)] {
        let csr = Csr::of(&data);
        let cases = [
            (Metric::Euclidean, false, data.clone()),
            (Metric::Cosine, false, data.normalized()),
            (Metric::Euclidean, true, data.standardized()),
        ];
        for (metric, standardize, expected) in cases {
            let input = Input(csr.matrix(), metric, standardize);
            assert_same_graphs(input, &expected);
            assert_same_cost(input, &expected, 16);
            assert_same_scores(input, &expected);
            let (found, dense) = (input.select(8), Input::plain(&expected).select(8));
            assert!(!found.approximate);
            assert!((found.report.objective / dense.report.objective - 1.0).abs() < 1e-3);
        }
    }
}

#[test]
fn many_sparse_rows_stay_close_to_the_dense_cost() {
    let data = texts(4600, 500, 2);
    let (csr, expected) = (Csr::of(&data), data.normalized());
    let input = Input(csr.matrix(), Metric::Cosine, false);
    assert_same_cost(input, &expected, 24);
    assert_same_cost(input, &expected, 200);
    let selection = input.select(10);
    assert!(selection.approximate && selection.report.converged);
    let assigned = |i: usize| expected.distance(i, selection.indices[selection.assignments[i]]);
    let cost: f64 = (0..4600).map(assigned).sum();
    assert!((cost / expected.cost(&selection.indices) - 1.0).abs() < 1e-7);
}

#[test]
fn billions_of_hashed_columns_cost_nothing() {
    let data = texts(100, 900, 3);
    let mut csr = Csr::of(&data);
    csr.indices.iter_mut().for_each(|col| *col <<= 20);
    csr.cols <<= 20;
    assert_same_graphs(Input(csr.matrix(), Metric::Euclidean, false), &data);
}

#[test]
fn assign_takes_sparse_rows_on_either_side() {
    let (x, picks) = (texts(200, 900, 4), texts(30, 900, 5));
    let (sparse_x, sparse_picks) = (Csr::of(&x), Csr::of(&picks));
    let options = AssignOptions { metric: Metric::Cosine, ..Default::default() };
    let found = |x, picks| assign(x, picks, &options, &Run::new()).unwrap();
    let expected = found(x.matrix(), picks.matrix());
    for other in [
        found(sparse_x.matrix(), sparse_picks.matrix()),
        found(sparse_x.matrix(), picks.matrix()),
        found(x.matrix(), sparse_picks.matrix()),
    ] {
        assert_eq!(other.assignments, expected.assignments);
        assert!(other.distances.iter().zip(&expected.distances).all(|(a, b)| (a - b).abs() < 1e-9));
    }
}

#[test]
fn a_bad_structure_or_value_is_refused() {
    let error = |starts: Vec<usize>, indices: Vec<usize>| {
        Matrix::from_csr(&vec![1.0; 2], &starts, &indices, 3).unwrap_err().to_string()
    };
    assert!(error(vec![0, 2, 1], vec![0, 1]).contains("never decrease"));
    assert!(error(vec![0, 1, 3], vec![0, 1]).contains("only 2 entries"));
    assert_eq!(error(vec![0, 1, 2], vec![0, 3]), "sparse row 1 has an index outside its 3 columns");

    let mut data = texts(50, 900, 6);
    let clean = Csr::of(&data);
    assert!(Input(clean.matrix(), Metric::Cosine, true).error().contains("dense"));
    data.values[7 * 900 + 600] = f64::NAN;
    let error = Input(Csr::of(&data).matrix(), Metric::Euclidean, false).error();
    assert_eq!(error, "X has NaN or a missing value at row 7, column 600");
}
