//! Problems solved by an interior-point method.

use repsel::run::{Options, Solver, Value};
use repsel::select::SelectOptions;

use crate::data::{Data, Edges, dot};

#[derive(serde::Deserialize)]
struct Case {
    name: String,
    method: String,
    center: bool,
    x: Vec<Vec<f64>>,
    n_similar: usize,
    n_dissimilar: usize,
    similarity: Edges,
    dissimilarity: Edges,
    alpha: f64,
    lambda1: f64,
    lambda2: f64,
    lambda3: f64,
    objective: f64,
    row_norms: Vec<f64>,
}

fn check_cases(solver: Solver) {
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/select")).unwrap();
    let read = |file: std::fs::DirEntry| std::fs::read(file.path()).unwrap();
    let cases: Vec<Case> =
        files.map(|file| serde_json::from_slice(&read(file.unwrap())).unwrap()).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let (name, data) = (&case.name, Data { values: case.x.concat(), dim: case.x[0].len() });
        let mut options = SelectOptions {
            center: case.center,
            n_similar: Some(case.n_similar),
            n_dissimilar: Some(case.n_dissimilar),
            alpha: Some(case.alpha),
            lambda2: Some(case.lambda2),
            lambda3: Some(case.lambda3),
            solver,
            tol: 1e-9,
            ..Default::default()
        };
        options.set("method", &Value::Text(case.method)).unwrap();
        let selection = data.try_select(None, &options).unwrap();
        let report = selection.report;
        assert!(report.converged, "{name}: {report:?}");
        assert!((selection.lambda1 / case.lambda1 - 1.0).abs() < 1e-9, "{name}");
        assert!((report.objective / case.objective - 1.0).abs() < 1e-7, "{name}: {report:?}");

        let v = data.coefficients(&selection);
        for (i, expected) in case.row_norms.iter().enumerate() {
            assert!((dot(v.row(i), v.row(i)).sqrt() - expected).abs() < 1e-3, "{name}: row {i}");
        }
        let solved = if case.center { data.centered() } else { data.clone() };
        let lambdas = [case.lambda1, case.lambda2, case.lambda3];
        let objective = solved.objective(&v, lambdas, &case.dissimilarity, &case.similarity);
        assert!((objective / case.objective - 1.0).abs() < 1e-7, "{name}");

        for tol in [1e-1, 1e-2, 1e-4] {
            let loose = data.select(None, &SelectOptions { tol, ..options.clone() }).report;
            assert!(
                1.0 - case.objective / loose.objective <= loose.gap + 1e-8,
                "{name}: {loose:?}"
            );
        }
    }
}

#[test]
fn the_fast_solver_matches_and_its_gap_bounds_its_error() {
    check_cases(Solver::Auto);
}

#[test]
fn fista_matches_and_its_gap_bounds_its_error() {
    check_cases(Solver::Fista);
}
