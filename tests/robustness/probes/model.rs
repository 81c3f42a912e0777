//! What must hold of any bytes given as a model. The seeded test and `tests/fuzz` both ask it.

use repsel::bags::{Bags, Classifier, Labels, Output, TuneOptions};
use repsel::data::Matrix;
use repsel::run::{ErrorKind, Options, Run, Value};

const BAGS: usize = 6;
const INSTANCES: usize = 12;
pub const HEADER: usize = 20;
const CHECKSUM: usize = 4;

fn bags_of(values: &[f64], features: usize) -> Bags<'_> {
    let ids = Vec::from_iter((0..INSTANCES).map(|row| row % BAGS));
    Bags::from_ids(Matrix::from_rows(values, INSTANCES, features).unwrap(), &ids, BAGS).unwrap()
}

/// Any `INSTANCES` features of these make a valid kernel too.
fn values(features: usize) -> Vec<f64> {
    let entry = |at: usize| 1.0 / (1.0 + (at / features).abs_diff(at % features) as f64);
    (0..INSTANCES * features).map(entry).collect()
}

/// Saved models, less their checksums, that between them have every part of the format.
pub fn originals() -> Vec<Vec<u8>> {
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
        let bytes = model.unwrap().to_bytes().unwrap();
        bytes[..bytes.len() - CHECKSUM].to_vec()
    };
    recipes.map(save).into()
}

/// With the length and the checksum that let the bytes reach the parser.
fn sealed(unsealed: &[u8]) -> Vec<u8> {
    let mut bytes = unsealed.to_vec();
    if let Some(length) = bytes.get_mut(HEADER - 8..HEADER) {
        length.copy_from_slice(&((unsealed.len() + CHECKSUM) as u64).to_le_bytes());
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Asks a model everything, if the bytes load once they are sealed.
pub fn loads_and_answers(unsealed: &[u8]) -> bool {
    let model = match Classifier::from_bytes(&sealed(unsealed)) {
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
