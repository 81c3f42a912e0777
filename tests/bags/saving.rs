//! The model's bytes.

use repsel::KernelKind;
use repsel::bags::{BagOptions, Classifier, Labels, Output, Pooling, TuneOptions};
use repsel::run::{ErrorKind, Run};

use crate::data::Data;
use crate::largest_difference;

/// Format 1, from `tuned_model`. It is never written again: every later version must load it.
const FIXTURE: &[u8] = include_bytes!("model-v1.bin");

fn tuned_model() -> Classifier {
    let data = Data::new(12, 3, 4, 3, 3.0, 0);
    let labels = data.classes.iter().map(|&class| ["wren", "owl", "grèbe"][class].into());
    let mut options = TuneOptions::default();
    options.base.pca = Some(0.9);
    Classifier::tune(&data.bags(), &Labels::Texts(labels.collect()), &options, &Run::new()).unwrap()
}

fn probe() -> Data {
    let values = vec![3.5, 0.5, 0.25, 0.5, 0.5, 0.75, 0.5, 0.0, 0.5, 1.5, 2.0, 1.0];
    Data { values, dim: 4, ids: vec![0, 0, 1], classes: vec![0, 0] }
}

#[test]
fn the_committed_model_loads_and_predicts_the_same() {
    let model = Classifier::from_bytes(FIXTURE).unwrap();
    assert_eq!(model.classes(), &Labels::Texts(["grèbe", "owl", "wren"].map(String::from).into()));
    let expected = [
        0.005970813912458705,
        0.0015096826071923292,
        0.9925195034803489,
        0.9692617932345834,
        0.011771508015645337,
        0.018966698749771173,
    ];
    assert!(largest_difference(&probe().probabilities(&model), &expected) < 1e-12);
}

/// Format 2, with both poolings and with names. It is never written again either.
#[test]
fn the_committed_model_of_format_2_loads_and_predicts_the_same() {
    let model = Classifier::from_bytes(include_bytes!("model-v2.bin")).unwrap();
    assert_eq!(model.feature_names(), ["depth", "größe", "mass", "time"]);
    assert_eq!(model.poolings(), [Pooling::Softmax, Pooling::Normalized]);
    let of = |output| model.evaluate(&probe().bags(), output, &Run::new()).unwrap();
    let bags = [0.232761879550, -0.232761879550, -14.517681993063, 14.517681993063];
    let instances = [
        -1.955758339644,
        1.955758339644,
        0.745254813513,
        -0.745254813513,
        -3.829141554283,
        3.829141554283,
    ];
    assert!(largest_difference(&of(Output::BagScores), &bags) < 1e-10);
    assert!(largest_difference(&of(Output::InstanceScores), &instances) < 1e-10);
}

#[test]
fn a_model_of_format_1_is_saved_again_whole() {
    let model = Classifier::from_bytes(FIXTURE).unwrap();
    assert_eq!((model.poolings(), model.is_exact()), (vec![Pooling::Normalized], true));
    assert_eq!(Classifier::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
    let refusal = model.with_feature_names(vec!["depth".into()]).unwrap_err().to_string();
    assert!(refusal.contains("1 names for 4 features"));
}

#[test]
fn a_loaded_model_equals_the_saved_one() {
    let data = Data::easy(1);
    let chi2 = data.fit(&BagOptions { kernel: KernelKind::Chi2, ..BagOptions::default() });
    for model in [tuned_model(), chi2] {
        assert_eq!(Classifier::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
    }
}

fn refusal(bytes: &[u8]) -> String {
    let error = Classifier::from_bytes(bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidModel);
    error.to_string()
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    for at in 0..FIXTURE.len() {
        assert!(refusal(&FIXTURE[..at]).contains("truncated"));
        let mut changed = FIXTURE.to_vec();
        changed[at] ^= 0x10;
        let expected = match at {
            0..8 => "not a repsel bag model",
            8..12 => "newer",
            12..20 => "the model is",
            _ => "damaged",
        };
        assert!(refusal(&changed).contains(expected));
    }
    assert!(refusal(&[FIXTURE, &[0]].concat()).contains("damaged"));
}
