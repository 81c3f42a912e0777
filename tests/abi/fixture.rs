//! Makes the results in tests/fixture, which every language must reproduce, and checks for drift.

use std::path::Path;
use std::str::FromStr;
use std::{env, fs};

use repsel::bags::{BagOptions, Bags, Classifier, Labels, Output};
use repsel::data::Matrix;
use repsel::graph::similarity_graph;
use repsel::prox::tv::{TvPlan, prox_tv};
use repsel::run::{Result, Run};
use repsel::select::prototypes::prototypes;
use repsel::select::{Method, SelectOptions, select};
use repsel::video::{Format, Frame, keyframes};

use crate::is_update;

const SIDE: usize = 48;
const MODEL: &str = "tests/fixture/model.bin";

fn read<T: FromStr<Err: std::fmt::Debug>>(name: &str) -> Vec<T> {
    let text = fs::read_to_string(format!("tests/fixture/{name}.txt")).unwrap();
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

fn expect(name: &str, values: &[f64], cols: usize, tolerance: f64) {
    if is_update() {
        let show = |value: &f64| ((value * 1e8).round() / 1e8).to_string();
        let line = |row: &[f64]| row.iter().map(show).collect::<Vec<_>>().join(" ") + "\n";
        let text: String = values.chunks(cols).map(line).collect();
        fs::write(format!("tests/fixture/{name}.txt"), text).unwrap();
    }
    let stored: Vec<f64> = read(name);
    let agree = stored.iter().zip(values).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(agree && stored.len() == values.len(), "{name}.txt is not {values:?}");
}

fn expect_indices(name: &str, indices: &[usize]) {
    expect(name, &indices.iter().map(|&index| index as f64).collect::<Vec<_>>(), 1, 0.0);
}

#[test]
fn picks() -> Result<()> {
    let (samples, run) = (read::<u8>("samples"), &Run::new());
    let x = Matrix::from_rows(&samples, SIDE, SIDE)?;
    expect_indices("select", &select(x, Some(6), &Default::default(), run)?.indices);
    let (include, exclude) = (vec![0], (8..=15).collect());
    let options = SelectOptions { method: Method::Sds, include, exclude, ..Default::default() };
    expect_indices("select_options", &select(x, Some(6), &options, run)?.indices);
    expect_indices("prototypes", &prototypes(x, 6, None, &Default::default(), run)?.indices);

    let frames = samples.chunks(SIDE).map(|pixels| Frame::packed(pixels, Format::Gray, 6, 8));
    let frames = frames.collect::<Result<Vec<_>>>()?;
    expect_indices("keyframes", &keyframes(&frames, None, None, &Default::default(), run)?.indices);

    let plan = TvPlan::prepare(&similarity_graph(x, &Default::default(), run)?, None, run)?;
    let mut q = [0.0; SIDE];
    prox_tv(Matrix::strided(&samples, 0, [1, SIDE], [0, SIDE as isize])?, &plan, 3.0, &mut q, run)?;
    expect("prox", &q, 1, 1e-6);
    Ok(())
}

#[test]
fn classifier() -> Result<()> {
    let (samples, labels, run) = (read::<u8>("samples"), read::<String>("labels"), &Run::new());
    let x = Matrix::from_rows(&samples, SIDE, SIDE)?;
    let bags = Bags::from_ids(x, &read("bags"), labels.len())?;
    let options = BagOptions { regularization: Some(1.0), tol: 1e-9, ..Default::default() };
    let fitted = Classifier::fit(&bags, &Labels::Texts(labels), &options, run)?;
    assert!(fitted.report().converged);
    if is_update() {
        fs::write(MODEL, fitted.to_bytes()?).unwrap();
    }
    if let Some(folder) = env::var_os("REPSEL_MODELS") {
        fs::write(Path::new(&folder).join("rust.bin"), fitted.to_bytes()?).unwrap();
    }
    let stored = fs::read(MODEL).unwrap();
    let loaded = Classifier::from_bytes(&stored)?;
    assert!(loaded.to_bytes()? == stored);
    for model in [fitted, loaded] {
        expect("probabilities", &model.evaluate(&bags, Output::BagProbabilities, run)?, 3, 1e-4);
    }
    Ok(())
}
