//! The model loader, under mutations that its checksum does not catch.

use std::panic::catch_unwind;

use fastrand::Rng;
use repsel::bags::{Bags, Classifier, Labels, Output, TuneOptions};
use repsel::data::Matrix;
use repsel::run::{ErrorKind, Options, Run, Value};

use crate::{EDGES, problems};

const BAGS: usize = 6;
const INSTANCES: usize = 12;
const HEADER: usize = 20;

fn bags_of(values: &[f64], features: usize) -> Bags<'_> {
    let ids = Vec::from_iter((0..INSTANCES).map(|row| row % BAGS));
    Bags::from_ids(Matrix::from_rows(values, INSTANCES, features).unwrap(), &ids, BAGS).unwrap()
}

/// Any `INSTANCES` features of these make a valid kernel too.
fn values(features: usize) -> Vec<f64> {
    let entry = |at: usize| 1.0 / (1.0 + (at / features).abs_diff(at % features) as f64);
    (0..INSTANCES * features).map(entry).collect()
}

/// Saved models that between them have every part of the format.
fn originals() -> Vec<Vec<u8>> {
    let numbers = Labels::Numbers(vec![0.0, 0.0, 1.0, 1.0, 2.0, 2.0]);
    let texts = Labels::Texts(["a", "a", "a", "é", "é", "é"].map(String::from).into());
    let recipes = [
        ("rbf", 3, &numbers, ("pca", Value::Number(0.9))),
        ("linear", 2, &texts, ("pooling", Value::Text("normalized".into()))),
        ("chi2", 2, &numbers, ("pooling", Value::Text("sum".into()))),
        ("precomputed", INSTANCES, &texts, ("penalty", Value::Text("l1".into()))),
    ];
    let save = |(kernel, features, labels, (name, value)): (&str, _, _, (_, _))| {
        let (mut options, values) = (TuneOptions::default(), values(features));
        options.set("kernel", &Value::Text(kernel.into())).unwrap();
        options.set("regularization", &Value::Numbers(vec![0.01, 0.1])).unwrap();
        options.set(name, &value).unwrap();
        let model = Classifier::tune(&bags_of(&values, features), labels, &options, &Run::new());
        model.unwrap().to_bytes().unwrap()
    };
    recipes.map(save).into()
}

fn mutated(original: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = original[..original.len() - 4].to_vec();
    for _ in 0..rng.usize(1..5) {
        // Fields are 8 bytes wide, and labels of any length lie between the two ends.
        let words = 8 * rng.usize(..(bytes.len() - HEADER) / 8);
        let at = if rng.bool() { HEADER + words } else { bytes.len() - 8 - words };
        let mut write = |word: u64| bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
        match rng.u8(..12) {
            0..5 => write(rng.choice(EDGES).unwrap().to_bits()),
            5..7 => write(rng.u64(..5)),
            7 => write(u64::MAX >> rng.u8(..64)),
            8 | 9 => bytes[at + rng.usize(..8)] ^= 1 << rng.u8(..8),
            10 => drop(bytes.drain(at..at + 8)),
            _ => drop(bytes.splice(at..at, rng.u64(..3).to_le_bytes())),
        }
    }
    let length = bytes.len() as u64 + 4;
    bytes[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Asks a model everything, if the bytes load.
fn loads_and_answers(bytes: &[u8]) -> bool {
    let model = match Classifier::from_bytes(bytes) {
        Ok(model) => model,
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::InvalidModel);
            return false;
        }
    };
    assert_eq!(Classifier::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
    assert!(model.selected().iter().all(|row| !row.weight.is_nan()));
    assert!(model.weights().iter().all(|row| !row.weight.is_nan()));
    let features = model.features().min(INSTANCES);
    let (values, run) = (values(features), Run::new().with_threads(1));
    let bags = bags_of(&values, features);
    for class in model.predict(&bags, &run).unwrap_or_default() {
        assert!(class < model.classes().count());
    }
    for output in [Output::BagProbabilities, Output::InstanceScores] {
        let answers = model.evaluate(&bags, output, &run).unwrap_or_default();
        assert!(answers.iter().all(|answer| !answer.is_nan()), "{output:?} has NaN");
    }
    true
}

#[test]
fn an_altered_model_with_a_good_checksum_is_refused_or_works() {
    let (originals, count) = (originals(), problems(20_000));
    let loads = |&seed: &u64| {
        let rng = &mut Rng::with_seed(seed);
        let bytes = mutated(rng.choice(&originals).unwrap(), rng);
        catch_unwind(|| loads_and_answers(&bytes)).unwrap_or_else(|_| panic!("seed {seed}"))
    };
    let loaded = (0..count).filter(loads).count() as u64;
    assert!(loaded > count / 10, "only {loaded} mutations got past the loader");
}
