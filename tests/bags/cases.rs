//! The reference cases, which an interior-point solver answered.

use repsel::bags::{BagOptions, Bags, Classifier, Labels, Output};
use repsel::data::Matrix;
use repsel::run::{Options, Run, Solver, Value};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    description: String,
    x: Vec<Vec<f64>>,
    bag: Vec<usize>,
    y: Vec<f64>,
    kernel: String,
    gamma: f64,
    penalty: String,
    mu: f64,
    lambda: f64,
    pooling: String,
    intercept: bool,
    objective: f64,
    bag_probabilities: Vec<Vec<f64>>,
}

/// `slack` is the error allowed in the objective and in the probabilities.
fn check_cases(solver: Solver, tol: f64, slack: [f64; 2]) {
    let files = std::fs::read_dir("tests/cases/bags").unwrap();
    let read =
        |file: std::fs::DirEntry| serde_json::from_slice(&std::fs::read(file.path()).unwrap());
    let cases: Vec<Case> = files.map(|file| read(file.unwrap()).unwrap()).collect();
    assert_eq!(cases.len(), 16);
    for case in cases {
        let mut options = BagOptions {
            mu: Some(case.mu),
            regularization: Some(case.lambda),
            gamma: (case.gamma > 0.0).then_some(case.gamma),
            fit_intercept: case.intercept,
            standardize: false,
            solver,
            tol,
            ..BagOptions::default()
        };
        for (name, text) in
            [("kernel", case.kernel), ("penalty", case.penalty), ("pooling", case.pooling)]
        {
            options.set(name, &Value::Text(text)).unwrap();
        }
        let (values, run, name) = (case.x.concat(), Run::new(), case.description);
        let x = Matrix::from_rows(&values, case.x.len(), case.x[0].len()).unwrap();
        let bags = Bags::from_ids(x, &case.bag, case.y.len()).unwrap();
        let model = Classifier::fit(&bags, &Labels::Numbers(case.y), &options, &run).unwrap();
        let report = model.report();
        assert!(report.converged, "{name}: {report:?}");
        assert!((report.objective / case.objective - 1.0).abs() < slack[0], "{name}: {report:?}");
        let probabilities = model.evaluate(&bags, Output::BagProbabilities, &run).unwrap();
        let error = crate::largest_difference(&probabilities, &case.bag_probabilities.concat());
        assert!(error < slack[1], "{name}: probabilities are off by {error}");
    }
}

#[test]
fn the_fast_solver_matches_every_case() {
    check_cases(Solver::Auto, 1e-10, [1e-7, 1e-4]);
}

#[test]
fn fista_matches_every_case() {
    check_cases(Solver::Fista, 1e-7, [2e-7, 1e-3]);
}
