//! Instance scores, the path, tuning and nested cross-validation, each against plain fits.

use repsel::KernelKind;
use repsel::bags::{
    BagOptions, ClassWeight, Classifier, Output, PathOptions, Penalty, Pooling, TuneOptions,
    ValidationOptions, cross_validate, path,
};
use repsel::run::Run;

use crate::data::{Data, PENALTIES};
use crate::largest_difference;

fn precise() -> BagOptions {
    BagOptions { tol: 1e-10, pooling: Some(Pooling::Normalized), ..BagOptions::default() }
}

fn tune(data: &Data, options: &TuneOptions, threads: usize) -> Classifier {
    Classifier::tune(&data.bags(), &data.labels(), options, &Run::new().with_threads(threads))
        .unwrap()
}

#[test]
fn an_instance_scores_as_a_bag_that_holds_it_alone() {
    let (data, run) = (Data::easy(0), Run::new());
    let rows = data.ids.len();
    let alone = Data { ids: (0..rows).collect(), classes: vec![0; rows], ..data.clone() };
    let kernels = [KernelKind::Rbf, KernelKind::Linear];
    for (kernel, pooling) in kernels
        .into_iter()
        .flat_map(|own| [Pooling::Normalized, Pooling::Softmax].map(|pooling| (own, Some(pooling))))
    {
        let model = data.fit(&BagOptions { kernel, pooling, ..BagOptions::default() });
        let of = |output| model.evaluate(&data.bags(), output, &run).unwrap();
        let expected = alone.probabilities(&model);
        assert!(largest_difference(&of(Output::InstanceProbabilities), &expected) < 1e-12);
        let odds: Vec<f64> = expected.iter().map(|p| (p / (1.0 - p)).ln()).collect();
        assert!(largest_difference(&of(Output::InstanceScores), &odds) < 1e-6);
    }
}

#[test]
fn l21_keeps_few_instances_of_every_bag_and_l1_keeps_witnesses() {
    let data = Data::new(40, 12, 4, 2, 3.0, 1);
    let selected =
        data.fit(&BagOptions { penalty: Penalty::L21, ..BagOptions::default() }).selected();
    assert!(selected.len() < 60 && selected.is_sorted_by(|a, b| a.weight >= b.weight));
    assert!((0..40).all(|bag| selected.iter().any(|kept| kept.position.bag == bag)));
    let top = data.fit(&BagOptions { penalty: Penalty::L1, ..BagOptions::default() }).selected()[0];
    assert_eq!((top.position.instance, top.class), (0, data.classes[top.position.bag]));
}

#[test]
fn balanced_weights_even_out_the_classes() {
    let data = Data { classes: vec![0, 0, 0, 1], ..Data::new(4, 1, 1, 2, 0.0, 0).map(|_| 1.0) };
    let model = data.fit(&BagOptions { class_weight: ClassWeight::Balanced, ..precise() });
    assert!(largest_difference(&data.probabilities(&model), &[0.5; 8]) < 1e-9);
}

#[test]
fn each_step_of_the_path_matches_a_cold_fit() {
    let data = Data::new(16, 4, 3, 3, 1.0, 2);
    for penalty in PENALTIES {
        let mut options =
            PathOptions { base: BagOptions { penalty, ..precise() }, ..Default::default() };
        options.added.steps = 5;
        let path = path(&data.bags(), &data.labels(), &options, &Run::new()).unwrap();
        assert!(path.steps.is_sorted_by(|a, b| a.regularization > b.regularization));
        for step in &path.steps {
            let cold = data.fit(&BagOptions {
                regularization: Some(step.regularization),
                ..options.base.clone()
            });
            assert!(step.report.converged, "{penalty:?}: {:?}", step.report);
            assert!((step.report.objective / cold.report().objective - 1.0).abs() < 1e-9);
        }
        assert!(path.ranking.is_sorted_by_key(|entry| entry.step));
        for entry in &path.ranking {
            let has_it = |step: &repsel::bags::PathStep| {
                step.weights.iter().any(|weight| weight.position == entry.selected.position)
            };
            assert_eq!(path.steps.iter().position(has_it), Some(entry.step));
        }
    }
}

#[test]
fn a_tuned_model_is_the_mean_of_its_best_settings() {
    let (data, run) = (Data::new(24, 4, 3, 2, 1.0, 3), Run::new());
    let model = tune(&data, &TuneOptions { base: precise(), ..Default::default() }, 0);
    let scores =
        |model: &Classifier| model.evaluate(&data.bags(), Output::BagScores, &run).unwrap();
    assert!(model.settings().is_sorted_by(|a, b| a.accuracy >= b.accuracy && a.share >= b.share));
    let mut mean = vec![0.0; 48];
    for setting in model.settings() {
        let (gamma, mu, regularization) =
            (Some(setting.gamma), Some(setting.mu), Some(setting.regularization));
        let own = scores(&data.fit(&BagOptions { gamma, mu, regularization, ..precise() }));
        mean.iter_mut().zip(own).for_each(|(mean, own)| *mean += setting.share * own);
    }
    assert!(largest_difference(&scores(&model), &mean) < 1e-3);
}

/// Each reference fit learns its scaling without the bag that it is tested on.
#[test]
fn held_out_scores_match_fits_that_never_saw_the_bag() {
    let (data, run) = (Data::new(10, 3, 3, 2, 0.5, 4), Run::new());
    let base = BagOptions {
        mu: Some(0.5),
        gamma: Some(0.3),
        regularization: Some(0.1),
        tol: 1e-12,
        ..precise()
    };
    let without = |bag: usize| {
        let rows = (0..data.ids.len()).filter(|&row| data.ids[row] != bag);
        let mut classes = data.classes.clone();
        classes.remove(bag);
        let ids =
            rows.clone().map(|row| data.ids[row] - usize::from(data.ids[row] > bag)).collect();
        Data { values: rows.flat_map(|row| data.row(row)).copied().collect(), dim: 3, ids, classes }
    };
    let own_class =
        |bag: usize| data.probabilities(&without(bag).fit(&base))[2 * bag + data.classes[bag]];
    let expected: Vec<f64> = (0..10).map(own_class).collect();

    let mut options = ValidationOptions::default();
    (options.base.base, options.base.added.folds, options.added.outer_folds) =
        (base.clone(), 10, 10);
    let (_, results) = cross_validate(&data.bags(), &data.labels(), &options, &run).unwrap();
    let probabilities: Vec<f64> = results.iter().map(|result| result.probability).collect();
    assert!(largest_difference(&probabilities, &expected) < 1e-6);
    let setting = tune(&data, &options.base, 0).settings()[0];
    let loss = expected.iter().map(|p| -p.ln() / 10.0).sum::<f64>();
    assert!((setting.log_loss.unwrap() - loss).abs() < 1e-3);
    assert_eq!(setting.accuracy, Some(expected.iter().filter(|&&p| p > 0.5).count() as f64 / 10.0));
}

#[test]
fn the_outer_folds_are_stratified() {
    let data = Data::new(24, 2, 3, 3, 3.0, 5);
    let options = ValidationOptions::default();
    let (_, results) = cross_validate(&data.bags(), &data.labels(), &options, &Run::new()).unwrap();
    for (fold, class) in (0..4).flat_map(|fold| (0..3).map(move |class| (fold, class))) {
        assert_eq!(
            results.iter().filter(|result| (result.fold, result.class) == (fold, class)).count(),
            2
        );
    }
    assert!(results.iter().all(|result| result.predicted == result.class));
}

#[test]
fn threads_do_not_change_a_bit() {
    let (small, large) = (Data::easy(6), Data::new(150, 8, 5, 3, 1.0, 6));
    assert_eq!(tune(&small, &TuneOptions::default(), 1), tune(&small, &TuneOptions::default(), 3));
    let fit = |threads| {
        Classifier::fit(
            &large.bags(),
            &large.labels(),
            &BagOptions::default(),
            &Run::new().with_threads(threads),
        )
    };
    assert_eq!(fit(1).unwrap(), fit(3).unwrap());
}
