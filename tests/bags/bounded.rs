//! The bounded basis against the exact problem, and the gap of softmax pooling recomputed here.

use repsel::bags::{BagOptions, BasisSize, Classifier, Penalty, Pooling};

use crate::data::{Data, PENALTIES};
use crate::largest_difference;

#[test]
fn a_basis_that_lacks_only_a_copy_reaches_the_exact_optimum() {
    for (classes, pooling) in [(2, Pooling::Normalized), (3, Pooling::Mean), (2, Pooling::Sum)] {
        // Each instance stands twice in its bag, so no one of them is needed.
        let once = Data::new(20, 4, 5, classes, 1.0, 0);
        let rows = (0..2 * once.ids.len()).map(|row| row / 2);
        let values = rows.clone().flat_map(|row| once.row(row)).copied().collect();
        let data = Data { values, ids: rows.map(|row| once.ids[row]).collect(), ..once.clone() };
        for penalty in PENALTIES {
            let options = BagOptions { penalty, pooling: Some(pooling), ..BagOptions::default() };
            let exact = data.fit(&options);
            let bounded = data.fit(&BagOptions {
                basis: BasisSize::AtMost(data.ids.len() - 1),
                regularization: Some(exact.settings()[0].regularization),
                ..options
            });
            let (own, best) = (bounded.report(), exact.report());
            let name = format!("{penalty:?}, {pooling:?}: {own:?} and {best:?}");
            // The group penalty spreads a weight over copies, so it misses one a little.
            let slack = if penalty == Penalty::Group { 2e-2 } else { 1e-3 };
            assert!(exact.is_exact() && !bounded.is_exact() && own.converged, "{name}");
            assert!((-2e-4..slack).contains(&(own.objective / best.objective - 1.0)), "{name}");
            let [own, best] = [&bounded, &exact].map(|model| data.probabilities(model));
            assert!(largest_difference(&own, &best) < 0.02, "{name}");
        }
    }
}

#[test]
fn the_length_of_a_large_bag_is_estimated_closely() {
    let mut data = Data::normal(8, 600, 3, 2, 0);
    (0..4800).for_each(|row| data.values[3 * row] += 0.3 * (row / 600 % 2) as f64);
    let options = BagOptions {
        penalty: Penalty::L2,
        pooling: Some(Pooling::Normalized),
        regularization: Some(0.01),
        ..BagOptions::default()
    };
    let bounded = data.fit(&BagOptions { basis: BasisSize::AtMost(100), ..options.clone() });
    let [own, best] = [&bounded, &data.fit(&options)].map(|model| data.probabilities(model));
    assert!(bounded.selected().len() == 100 && largest_difference(&own, &best) < 0.02);
}

/// The objective of l2_l21 under softmax pooling, and the duality gap of its tangent problem.
fn softmax_bounds(data: &Data, model: &Classifier) -> (f64, f64) {
    let (setting, classes, rows) = (model.settings()[0], model.classes().count(), data.ids.len());
    let (lambda, mu) = (setting.regularization, setting.mu);
    let kernel = |i: usize, j: usize| {
        let distance: f64 = data.row(i).iter().zip(data.row(j)).map(|(x, y)| (x - y).powi(2)).sum();
        (-setting.gamma * distance).exp()
    };
    let apply = |vector: &[f64]| -> Vec<f64> {
        (0..rows).map(|i| (0..rows).map(|j| kernel(i, j) * vector[j]).sum()).collect()
    };
    let members = |bag: usize| (0..rows).filter(move |&i| data.ids[i] == bag);
    let probabilities = data.probabilities(model);
    let mut alpha = vec![vec![0.0; rows]; classes];
    model.weights().iter().for_each(|entry| alpha[entry.class][entry.position.row] = entry.weight);
    let own_class =
        data.classes.iter().enumerate().map(|(bag, c)| probabilities[bag * classes + c]);
    let (mut objective, mut gap) = (-own_class.map(f64::ln).sum::<f64>() / lambda, 0.0);
    // A class that holds no witnesses has no function.
    for (c, alpha) in alpha.iter().enumerate().filter(|(_, own)| own.iter().any(|&a| a != 0.0)) {
        let scores = apply(alpha);
        let slope = |i: usize| {
            let bag = data.ids[i];
            let share = 1.0 / members(bag).map(|j| (scores[j] - scores[i]).exp()).sum::<f64>();
            share * (f64::from(data.classes[bag] == c) - probabilities[bag * classes + c]) / lambda
        };
        let of_loss = apply(&Vec::from_iter((0..rows).map(slope)));
        let descent = |j: usize| of_loss[j] - 2.0 * (1.0 - mu) * scores[j];
        for bag in 0..data.classes.len() {
            let sparse = mu * members(bag).map(|j| alpha[j].abs()).sum::<f64>().powi(2);
            let peak = members(bag).map(|j| descent(j).abs()).fold(0.0, f64::max);
            objective +=
                sparse + (1.0 - mu) * members(bag).map(|j| alpha[j] * scores[j]).sum::<f64>();
            gap += sparse + peak * peak / (4.0 * mu)
                - members(bag).map(|j| alpha[j] * descent(j)).sum::<f64>();
        }
    }
    (objective, gap / objective)
}

#[test]
fn the_gap_of_softmax_pooling_is_that_of_the_returned_model() {
    for seed in 0..crate::problem_count() / 6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let signal = rng.choice([0.0, 0.5, 3.0]).unwrap();
        let data = Data::new(
            rng.usize(4..24),
            rng.usize(1..8),
            rng.usize(1..6),
            rng.usize(2..5),
            signal,
            seed,
        );
        let options = BagOptions {
            pooling: Some(Pooling::Softmax),
            mu: rng.choice([0.1, 0.5, 1.0]),
            tol: rng.choice([1e-4, 1e-8]).unwrap(),
            calibrate: Some(false),
            standardize: false,
            ..BagOptions::default()
        };
        let model = data.fit(&options);
        let (report, (objective, gap)) = (model.report(), softmax_bounds(&data, &model));
        let name = format!("seed {seed}: {report:?}, but here {objective} and {gap:e}");
        assert!(model.is_exact() && report.converged, "{name}");
        assert!((report.objective / objective - 1.0).abs() < 1e-4, "{name}");
        assert!(gap < options.tol + 2e-5, "{name}");
    }
}
