//! With no options: rare witnesses, bags in which every instance counts, and honest probabilities.

use repsel::KernelKind;
use repsel::bags::{BagOptions, Classifier, Output, Pooling, TuneOptions};
use repsel::run::Run;

use crate::data::Data;

/// In each odd bag, the first instance is shifted in 3 of its 10 features.
fn rare(count: usize, size: usize, shift: f64, seed: u64) -> Data {
    let mut data = Data::normal(count, size, 10, 2, seed);
    for bag in (1..count).step_by(2) {
        data.values[bag * size * 10..][..3].iter_mut().for_each(|value| *value += shift);
    }
    data
}

fn fit(data: &Data) -> Classifier {
    let model = data.fit(&BagOptions::default());
    assert!(model.report().converged, "{:?}", model.report());
    model
}

fn accuracy(model: &Classifier, data: &Data) -> f64 {
    let predicted = model.predict(&data.bags(), &Run::new()).unwrap();
    mean(predicted.iter().zip(&data.classes).map(|(a, b)| f64::from(a == b)))
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The share of some bags whose first instance ranks first.
fn found(model: &Classifier, data: &Data, bags: impl Iterator<Item = usize>) -> f64 {
    let ranked = model.witnesses(&data.bags(), None, &Run::new()).unwrap();
    mean(bags.map(|bag| f64::from(ranked[bag][0].instance == 0)))
}

#[test]
fn one_witness_in_100_is_found_whichever_class_holds_it() {
    for is_flipped in [false, true] {
        let [mut train, mut test] = [rare(80, 100, 4.0, 0), rare(100, 100, 4.0, 1)];
        for class in train.classes.iter_mut().chain(&mut test.classes) {
            *class ^= usize::from(is_flipped);
        }
        let model = fit(&train);
        assert_eq!((model.poolings(), model.is_exact()), (vec![Pooling::Softmax], false));
        assert!(accuracy(&model, &test) >= 0.95);
        assert!(found(&model, &train, (1..80).step_by(2)) >= 0.95);
        assert!(found(&model, &test, (1..100).step_by(2)) >= 0.95);
    }
}

#[test]
fn the_other_kernels_and_self_tuning_find_witnesses_too() {
    let [train, test] = [0, 1].map(|seed| rare(60, 50, 5.0, seed).map(|x| (x + 6.0).max(0.0)));
    for kernel in [KernelKind::Linear, KernelKind::Chi2] {
        let model = train.fit(&BagOptions { kernel, ..BagOptions::default() });
        assert!(accuracy(&model, &test) >= 0.95, "{kernel:?}");
    }
    let mut options = TuneOptions::default();
    (options.added.folds, options.added.mu) = (2, vec![0.5]);
    let tuned = Classifier::tune(&train.bags(), &train.labels(), &options, &Run::new()).unwrap();
    assert!(accuracy(&tuned, &test) >= 0.95);
}

/// Noise in so many features hides these witnesses from the mean and from the principal axes.
#[test]
fn outlying_witnesses_are_found_among_many_features() {
    let [train, test] = [(80, 0), (20, 1)].map(|(count, seed)| {
        let mut data = Data::normal(count, 200, 300, 2, seed);
        for bag in (1..count).step_by(2) {
            data.values[bag * 200 * 300..][..8].iter_mut().for_each(|value| *value += 4.0);
        }
        data
    });
    assert!(accuracy(&fit(&train), &test) >= 0.95);
}

/// No half-space holds these witnesses, and they do not move a bag's mean.
#[test]
fn witnesses_in_the_midst_of_the_others_are_found() {
    let [train, test] = [0, 1].map(|seed| {
        let mut data = Data::normal(60, 60, 2, 2, seed);
        for (row, point) in data.values.chunks_mut(2).enumerate() {
            let length = point[0].hypot(point[1]);
            let factor = if row % 120 == 60 { 0.2 } else { 1.0 + 3.0 / length };
            point.iter_mut().for_each(|value| *value *= factor);
        }
        data
    });
    assert!(accuracy(&fit(&train), &test) >= 0.95);
}

#[test]
fn a_model_holds_at_other_bag_sizes_and_for_single_instances() {
    let model = fit(&rare(120, 10, 4.0, 0));
    for size in [2, 10, 40, 100] {
        assert!(accuracy(&model, &rare(100, size, 4.0, 1)) >= 0.95, "bags of {size}");
    }
    let test = rare(100, 10, 4.0, 1);
    let given = model.evaluate(&test.bags(), Output::InstanceProbabilities, &Run::new()).unwrap();
    let errors =
        given.chunks(2).enumerate().map(|(row, p)| (p[1] - f64::from(row % 20 == 10)).abs());
    assert!(mean(errors) < 0.01);
}

#[test]
fn confidence_matches_accuracy() {
    for shift in [0.0, 1.5, 2.0] {
        let model = fit(&rare(200, 10, shift, 0));
        // The calibration has seen only the first size. An accuracy on 600 bags is good to 0.04.
        for size in [10, 40] {
            let test = rare(600, size, shift, 1);
            let confidence = mean(test.probabilities(&model).chunks(2).map(|p| p[0].max(p[1])));
            let right = accuracy(&model, &test);
            assert!((confidence - right).abs() < 0.09, "{shift}, {size}: {confidence} and {right}");
        }
    }
}

#[test]
fn bags_in_which_every_instance_counts_get_both_poolings() {
    let [train, test] = [0, 1].map(|seed| {
        let mut data = Data::normal(100, 20, 5, 2, seed);
        for (row, &bag) in data.ids.iter().enumerate() {
            data.values[5 * row] += 0.8 * data.classes[bag] as f64;
        }
        data
    });
    let model = fit(&train);
    assert_eq!(model.poolings(), [Pooling::Softmax, Pooling::Normalized]);
    // The best possible is 0.963.
    assert!(accuracy(&model, &test) >= 0.88);
    // An instance's true log-odds are 0.8 x − 0.32, so of two that differ the greater x should win.
    let given = model.evaluate(&test.bags(), Output::InstanceScores, &Run::new()).unwrap();
    let rise = |row: usize| test.row(row)[0] - test.row(row - 1)[0];
    let agrees = |row: usize| (given[2 * row + 1] - given[2 * row - 1]) * rise(row) > 0.0;
    let share = mean((1..2000).filter(|&row| rise(row).abs() > 1.0).map(|row| agrees(row).into()));
    assert!(share > 0.9, "{share}");
    assert_eq!(Classifier::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
}

#[test]
fn each_of_many_classes_has_its_own_witnesses() {
    let [train, test] = [0, 1].map(|seed| {
        let mut data = Data::normal(96, 40, 12, 12, seed);
        (0..96).for_each(|bag| data.values[bag * 40 * 12 + bag % 12] += 7.0);
        data
    });
    let model = fit(&train);
    assert!(accuracy(&model, &test) >= 0.95 && found(&model, &test, 0..96) >= 0.95);
}

#[test]
fn threads_do_not_change_a_bit_of_the_search() {
    let (data, options) = (rare(40, 60, 3.0, 2), BagOptions::default());
    let [one, three] = [1, 3].map(|threads| {
        Classifier::fit(&data.bags(), &data.labels(), &options, &Run::new().with_threads(threads))
    });
    assert_eq!(one.unwrap(), three.unwrap());
}

#[test]
fn witnesses_are_found_among_more_features_than_instances() {
    const DIM: usize = 700;
    let [train, test] = [0, 1].map(|seed| {
        let mut data = Data::normal(24, 8, DIM, 2, seed);
        for bag in (1..24).step_by(2) {
            data.values[bag * 8 * DIM..][..DIM / 4].iter_mut().for_each(|value| *value += 2.0);
        }
        data
    });
    let model = fit(&train);
    assert!(accuracy(&model, &test) >= 0.95);
    assert!(found(&model, &test, (1..24).step_by(2)) >= 0.95);
}
