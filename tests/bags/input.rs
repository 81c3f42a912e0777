//! Untidy input gives a normal result, and bad input an error that names its cause.

use std::ops::ControlFlow;

use repsel::KernelKind;
use repsel::bags::{
    BagOptions, Bags, BasisSize, ClassWeight, Classifier, Labels, Output, Pooling, TuneOptions,
};
use repsel::data::Matrix;
use repsel::run::{ErrorKind, Options, Result, Run, Value};

use crate::data::{Data, PENALTIES};
use crate::largest_difference;

fn message<T>(result: Result<T>) -> String {
    result.err().expect("an error").message(1)
}

fn failure(data: &Data, options: &BagOptions) -> String {
    message(Classifier::fit(&data.bags(), &data.labels(), options, &Run::new()))
}

fn with_kernel(kernel: KernelKind) -> BagOptions {
    BagOptions { kernel, ..BagOptions::default() }
}

#[test]
fn interleaved_ids_and_a_list_give_the_same_model() {
    let (data, run, options) = (Data::easy(0), Run::new(), BagOptions::default());
    let tidy = data.fit(&options);
    let place_in_bag = |row: usize| row - data.ids.partition_point(|&id| id < data.ids[row]);
    let mut order: Vec<usize> = (0..data.ids.len()).collect();
    order.sort_by_key(|&row| (place_in_bag(row), usize::MAX - row));
    let mixed = Data {
        values: order.iter().flat_map(|&row| data.row(row)).copied().collect(),
        ids: order.iter().map(|&row| data.ids[row]).collect(),
        ..data.clone()
    };
    let model = mixed.fit(&options);
    assert_eq!(mixed.probabilities(&model), data.probabilities(&tidy));
    let scores = |data: &Data| model.evaluate(&data.bags(), Output::InstanceScores, &run).unwrap();
    let (mixed_scores, tidy_scores) = (scores(&mixed), scores(&data));
    for (row, &source) in order.iter().enumerate() {
        assert_eq!(mixed_scores[3 * row..][..3], tidy_scores[3 * source..][..3]);
    }

    let mut rest = &data.values[..];
    let matrix = |ids: &[usize]| {
        Matrix::from_rows(rest.split_off(..4 * ids.len()).unwrap(), ids.len(), 4).unwrap()
    };
    let list: Vec<Matrix> = data.ids.chunk_by(|a, b| a == b).map(matrix).collect();
    let listed = Classifier::fit(&Bags::from_list(&list).unwrap(), &data.labels(), &options, &run);
    assert_eq!(listed.unwrap(), tidy);
}

#[test]
fn as_many_labels_as_rows_belong_to_the_rows() {
    let values: Vec<f64> = (0..40).map(|row| f64::from(row) - 19.5).collect();
    let labels = Labels::Numbers(values.iter().map(|&x| f64::from(x > 0.0)).collect());
    let ids = Vec::from_iter((0..40).rev());
    let bags = Bags::from_ids(Matrix::from_rows(&values, 40, 1).unwrap(), &ids, 40).unwrap();
    let model = Classifier::fit(&bags, &labels, &BagOptions::default(), &Run::new()).unwrap();
    assert_eq!(model.predict(&bags, &Run::new()).unwrap(), [[1; 20], [0; 20]].concat());
}

#[test]
fn units_and_constant_features_change_nothing() {
    let (data, options) = (Data::easy(1), BagOptions { tol: 1e-9, ..BagOptions::default() });
    let expected = data.probabilities(&data.fit(&options));
    let padded = (0..data.ids.len()).flat_map(|row| [data.row(row), &[0.1]].concat());
    let padded = Data { values: padded.collect(), dim: 5, ..data.clone() };
    for other in [data.map(|x| x * 1e-200), data.map(|x| x * 1e8), data.map(|x| x + 1e6), padded] {
        assert!(largest_difference(&other.probabilities(&other.fit(&options)), &expected) < 1e-6);
    }
}

#[test]
fn equal_instances_give_the_classes_shares() {
    for (value, kernel) in
        [(0.0, KernelKind::Chi2), (0.7, KernelKind::Rbf), (0.7, KernelKind::Linear)]
    {
        let data = Data::new(5, 3, 2, 2, 0.0, 2).map(|_| value);
        for penalty in PENALTIES {
            let model = data.fit(&BagOptions { penalty, ..with_kernel(kernel) });
            assert!(model.report().converged);
            assert!(largest_difference(&data.probabilities(&model), &[0.6, 0.4].repeat(5)) < 1e-3);
        }
    }
}

#[test]
fn separable_bags_and_rare_classes_give_a_normal_result() {
    // Two bags of one number; one class that has a single bag; fewer bags than folds.
    for data in [Data::new(2, 1, 1, 2, 5.0, 3), Data::new(5, 3, 3, 3, 50.0, 3)] {
        for penalty in PENALTIES {
            let mut options = TuneOptions::default();
            options.base.penalty = penalty;
            let tuned =
                Classifier::tune(&data.bags(), &data.labels(), &options, &Run::new()).unwrap();
            let loose = data.fit(&BagOptions { regularization: Some(1e-12), ..options.base });
            for model in [tuned, loose] {
                assert!(model.report().converged, "{penalty:?}");
                assert_eq!(model.predict(&data.bags(), &Run::new()).unwrap(), data.classes);
            }
        }
    }
}

#[test]
fn bad_bags_and_labels_are_named() {
    let (data, run, options) = (Data::easy(4), Run::new(), BagOptions::default());
    let matrix = |rows, cols| Matrix::from_rows(&data.values, rows, cols).unwrap();
    let fit = |labels: Labels| message(Classifier::fit(&data.bags(), &labels, &options, &run));
    let (mut spoilt, mut with_nan) = (data.clone(), vec![1.0; 30]);
    (spoilt.values[9], with_nan[4]) = (f64::NAN, f64::NAN);
    let infinite = [matrix(1, 2), Matrix::from_rows(&[0.0, f64::INFINITY][..], 1, 2).unwrap()];
    let (model, narrow) = (data.fit(&options), Data::new(3, 2, 2, 2, 0.0, 0));
    let chi2 = data.fit(&with_kernel(KernelKind::Chi2));
    let two = Labels::Numbers(vec![0.0, 1.0]);
    let weights =
        BagOptions { class_weight: ClassWeight::Given(vec![1.0, 2.0]), ..BagOptions::default() };
    let raw_linear = BagOptions { standardize: false, ..with_kernel(KernelKind::Linear) };
    let faults = [
        (message(Bags::from_ids(matrix(3, 4), &[0, 2, 2], 3)), "bag 2 is empty"),
        (message(Bags::from_ids(matrix(2, 4), &[0, 1], usize::MAX)), "bag 3 is empty"),
        (message(Bags::from_ids(matrix(2, 4), &[0, 5], 2)), "row 2 is in bag 6"),
        (message(Bags::from_ids(matrix(2, 4), &[0], 1)), "2 rows, but there are 1 bag ids"),
        (message(Bags::from_list(&[matrix(2, 4), matrix(0, 4)])), "bag 2 is empty"),
        (message(Bags::from_list(&[matrix(2, 4), matrix(2, 3)])), "bag 2 has 3 features"),
        (message(Bags::from_list(&[])), "no bags"),
        (fit(Labels::Texts(vec!["a".into(); 30])), "one class"),
        (fit(two.clone()), "30 bags but 2 labels"),
        (fit(Labels::Numbers(with_nan)), "label of bag 5"),
        (failure(&spoilt, &options), "NaN or a missing value at row 3, column 2"),
        (message(model.predict(&spoilt.bags(), &run)), "row 3, column 2"),
        (
            message(Classifier::fit(&Bags::from_list(&infinite).unwrap(), &two, &options, &run)),
            "bag 2 has an infinite value at row 1, column 2",
        ),
        (failure(&data.map(|x| -x), &with_kernel(KernelKind::Chi2)), "negative value"),
        (message(chi2.predict(&data.map(|x| -x).bags(), &run)), "negative value"),
        (message(model.predict(&narrow.bags(), &run)), "2 features, but the model needs 4"),
        (failure(&data, &weights), "2 weights, but there are 3 classes"),
        (failure(&data, &BagOptions { mu: Some(2.0), ..BagOptions::default() }), "'mu' must be"),
        (failure(&data, &BagOptions { pca: Some(0.9), ..with_kernel(KernelKind::Chi2) }), "'pca'"),
        (failure(&data.map(|x| x * 1e90), &raw_linear), "scale the data down"),
        (message(TuneOptions::default().set("gama", &Value::Number(1.0))), "mean 'gamma'"),
    ];
    for (message, expected) in faults {
        assert!(message.contains(expected), "'{message}' should say '{expected}'");
    }
}

#[test]
fn a_precomputed_kernel_must_be_a_kernel() {
    let options = with_kernel(KernelKind::Precomputed);
    let kernel = |values: &[f64]| Data {
        values: values.into(),
        dim: values.len() / 3,
        ids: vec![0, 1, 1],
        classes: vec![0, 1],
    };
    assert!(failure(&kernel(&[1.0; 6]), &options).contains("square"));
    let lopsided = kernel(&[1.0, 0.5, 0.0, 0.2, 1.0, 0.0, 0.0, 0.0, 1.0]);
    assert!(failure(&lopsided, &options).contains("not symmetric"));
    let indefinite = kernel(&[1.0, -0.9, -0.9, -0.9, 1.0, -0.9, -0.9, -0.9, 1.0]);
    assert!(failure(&indefinite, &options).contains("not positive semi-definite"));
    let rounded = kernel(&[1.0, 0.0, 0.0, 1e-8, 1.0, 1.0000001, 0.0, 1.0, 1.0]);
    assert!(rounded.fit(&options).report().converged);
}

#[test]
fn a_request_that_cannot_fit_is_refused() {
    let count = 1_000_000;
    let x = Matrix::strided(&[1.0][..], 0, [count, 1], [0, 0]).unwrap();
    let bags = Bags::from_ids(x, &(0..count).collect::<Vec<_>>(), count).unwrap();
    let labels = Labels::Numbers((0..count).map(|bag| (bag % 2) as f64).collect());
    let options =
        BagOptions { basis: BasisSize::All, pooling: Some(Pooling::Mean), ..BagOptions::default() };
    let error = Classifier::fit(&bags, &labels, &options, &Run::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
    assert!(error.to_string().contains("8000.0 GB"), "{error}");
}

#[test]
fn every_stage_can_be_cancelled() {
    let data = Data::easy(5);
    for stage in ["choosing", "kernel", "solving", "tuning"] {
        let stop =
            |at: &str| if at == stage { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let run = Run::new().with_progress(|progress| stop(progress.stage));
        let options = BagOptions::default();
        let result = Classifier::fit(&data.bags(), &data.labels(), &options, &run).and_then(|_| {
            Classifier::tune(&data.bags(), &data.labels(), &TuneOptions::default(), &run)
        });
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
