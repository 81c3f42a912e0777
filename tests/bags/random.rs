//! Random problems, each checked against a certificate that is recomputed here from the whole
//! kernel. REPSEL_PROBLEMS sets how many there are for each penalty.

use repsel::KernelKind;
use repsel::bags::{BagOptions, BasisSize, ClassWeight, Classifier, Penalty, Pooling};
use repsel::run::Solver;

use crate::data::{Data, PENALTIES};

/// Problems on which the certificate or the steps lose most of their digits.
const HARD_SEEDS: [u64; 3] = [757, 6497, 4693];

fn problem(seed: u64, penalty: Penalty, most_bags: usize) -> (Data, BagOptions) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (classes, dim) = (rng.usize(2..=4), rng.usize(1..=6));
    let signal = rng.choice([0.0, 0.5, 2.0, 20.0]).unwrap();
    let mut data =
        Data::new(rng.usize(classes..=most_bags), rng.usize(1..=7), dim, classes, signal, seed);
    let rows = data.ids.len();
    match rng.usize(..5) {
        0 => (0..rows / 2).for_each(|_| {
            let (from, to) = (rng.usize(..rows) * dim, rng.usize(..rows) * dim);
            data.values.copy_within(from..from + dim, to);
        }),
        1 => (0..rows * dim).for_each(|at| data.values[at] = data.values[at - at % dim]),
        2 => data = data.map(f64::round),
        _ => {}
    }
    let scale = rng.choice([1.0, 1.0, 1e-6, 1e6]).unwrap();
    let data = data.map(|value| value * scale);
    let mut options = BagOptions {
        penalty,
        mu: rng.choice([0.01, 0.3, 0.5, 0.99]),
        kernel: rng.choice([KernelKind::Rbf, KernelKind::Chi2, KernelKind::Linear]).unwrap(),
        pooling: rng.choice([Pooling::Normalized, Pooling::Sum, Pooling::Mean]),
        fit_intercept: rng.usize(..4) > 0,
        standardize: false,
        basis: BasisSize::All,
        class_weight: ClassWeight::Given(
            (0..classes).map(|_| rng.choice([1.0, 1.0, 0.2, 5.0]).unwrap()).collect(),
        ),
        max_iter: Some(1),
        ..BagOptions::default()
    };
    let default = data.fit(&options).settings()[0].regularization;
    options.regularization = Some(default * 10f64.powf(12.0 * rng.f64() - 4.0));
    (data, BagOptions { max_iter: None, ..options })
}

/// The objective of a model's weights, and the dual value of its probabilities.
fn bounds(data: &Data, options: &BagOptions, model: &Classifier) -> (f64, f64) {
    let (setting, classes) = (model.settings()[0], model.classes().count());
    let (rows, lambda, mu) = (data.ids.len(), setting.regularization, setting.mu);
    let entry = |i: usize, j: usize| {
        let pairs = data.row(i).iter().zip(data.row(j));
        let decay = |distance: f64| (-setting.gamma * distance).exp();
        match options.kernel {
            KernelKind::Rbf => decay(pairs.map(|(x, y)| (x - y).powi(2)).sum()),
            KernelKind::Chi2 => decay(pairs.map(|(x, y)| (x - y).powi(2) / (x + y + 1e-300)).sum()),
            _ => pairs.map(|(x, y)| x * y).sum(),
        }
    };
    let kernel: Vec<Vec<f64>> =
        (0..rows).map(|i| (0..rows).map(|j| entry(i, j)).collect()).collect();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let apply = |vector: &[f64]| kernel.iter().map(|row| dot(row, vector)).collect::<Vec<_>>();
    let members: Vec<Vec<usize>> = (0..data.classes.len())
        .map(|bag| (0..rows).filter(|&i| data.ids[i] == bag).collect())
        .collect();
    let pooling = |own: &Vec<usize>| {
        let total: f64 = own.iter().flat_map(|&i| own.iter().map(move |&j| entry(i, j))).sum();
        match options.pooling.unwrap() {
            Pooling::Sum => 1.0,
            Pooling::Mean => 1.0 / own.len() as f64,
            Pooling::Normalized if total > 0.0 => total.powf(-0.5),
            _ => 0.0,
        }
    };
    let pooling: Vec<f64> = members.iter().map(pooling).collect();
    let ClassWeight::Given(class_weights) = &options.class_weight else { unreachable!() };
    let price = |bag: usize| class_weights[data.classes[bag]] / lambda;
    let probabilities = data.probabilities(model);
    let of_bag = |bag: usize| &probabilities[bag * classes..][..classes];
    let others = |bag: usize| {
        (0..classes).filter(move |&c| c != data.classes[bag]).map(move |c| of_bag(bag)[c])
    };
    let theta = |bag: usize, c: usize| {
        price(bag) * if c == data.classes[bag] { others(bag).sum() } else { -of_bag(bag)[c] }
    };
    let mut alpha = vec![vec![0.0; rows]; classes];
    model.weights().iter().for_each(|entry| alpha[entry.class][entry.position.row] = entry.weight);

    let (mut penalty, mut conjugate, mut ridge_conjugate, mut largest) = (0.0, 0.0, 0.0, 1f64);
    for (c, alpha) in alpha.iter().enumerate() {
        let spread: Vec<f64> = data.ids.iter().map(|&bag| pooling[bag] * theta(bag, c)).collect();
        let (of_loss, kernel_product) = (apply(&spread), apply(alpha));
        let ridge = (1.0 - mu) * dot(alpha, &kernel_product);
        penalty += ridge;
        conjugate += if mu > 0.0 { ridge } else { f64::INFINITY };
        // This sum cancels. What is below its own rounding error, as with a huge kernel, is noise.
        let size: f64 = (0..rows).map(|i| spread[i].abs() * kernel[i][i].sqrt()).sum();
        let length = dot(&spread, &of_loss) - f64::EPSILON * size * size;
        ridge_conjugate += length.max(0.0) / (4.0 * (1.0 - mu));
        for own in members.iter().filter(|_| mu > 0.0) {
            let a: Vec<f64> = own.iter().map(|&j| alpha[j].abs()).collect();
            let v: Vec<f64> = own
                .iter()
                .map(|&j| (of_loss[j] - 2.0 * (1.0 - mu) * kernel_product[j]).abs())
                .collect();
            let (total, peak) = (a.iter().sum::<f64>(), v.iter().copied().fold(0.0, f64::max));
            match options.penalty {
                Penalty::L1 => (penalty, largest) = (penalty + total, largest.max(peak)),
                Penalty::Group => {
                    (penalty, largest) =
                        (penalty + dot(&a, &a).sqrt(), largest.max(dot(&v, &v).sqrt()))
                }
                _ => {
                    (penalty, conjugate) =
                        (penalty + mu * total * total, conjugate + peak * peak / (4.0 * mu))
                }
            }
        }
        let bags = 0..members.len();
        let size: f64 = bags.clone().map(|bag| theta(bag, data.classes[bag])).sum();
        assert!(
            !options.fit_intercept
                || bags.map(|bag| theta(bag, c)).sum::<f64>().abs() <= 1e-5 * size
        );
    }
    let term = |p: f64| if p > 0.0 { -p * p.ln() } else { 0.0 };
    let (mut loss, mut entropy) = (0.0, 0.0);
    for bag in 0..members.len() {
        let wrong = others(bag).sum::<f64>() / largest;
        loss -= price(bag) * of_bag(bag)[data.classes[bag]].ln();
        entropy +=
            price(bag) * (term(1.0 - wrong) + others(bag).map(|p| term(p / largest)).sum::<f64>());
    }
    // Leaving h out gives a bound too, and one that a badly scaled kernel rounds less.
    (penalty + loss, entropy - conjugate.min(ridge_conjugate))
}

/// What is wrong with a fit, if anything.
fn fault(data: &Data, options: &BagOptions) -> Option<String> {
    let model = data.fit(options);
    let (report, (primal, dual)) = (model.report(), bounds(data, options, &model));
    let gap = (primal - dual) / primal;
    let is_right = report.converged
        && (report.objective / primal - 1.0).abs() < 1e-5
        && (-1e-5..2e-4).contains(&gap);
    (!is_right).then(|| {
        format!("{report:?}, but here {primal} with a gap of {gap:e}; {:?}", options.kernel)
    })
}

fn check_random_problems(penalty: Penalty) {
    check_problems(penalty, crate::problem_count(), 24);
}

fn check_problems(penalty: Penalty, count: u64, most_bags: usize) {
    let faults: Vec<String> = (0..count)
        .chain(HARD_SEEDS)
        .filter_map(|seed| {
            let (data, options) = problem(seed, penalty, most_bags);
            Some(format!("seed {seed}: {}", fault(&data, &options)?))
        })
        .collect();
    assert!(faults.is_empty(), "{} of {count}:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn l21_is_certified() {
    check_random_problems(Penalty::L21);
}

#[test]
fn l2_l21_is_certified() {
    check_random_problems(Penalty::L2L21);
}

#[test]
fn l2_l21_is_certified_on_more_bags() {
    check_problems(Penalty::L2L21, crate::problem_count() / 10, 80);
}

#[test]
fn l2_is_certified() {
    check_random_problems(Penalty::L2);
}

#[test]
fn l1_is_certified() {
    check_random_problems(Penalty::L1);
}

#[test]
fn group_is_certified() {
    check_random_problems(Penalty::Group);
}

/// FISTA needs too many steps for the worst of these, so it is stopped early.
#[test]
fn fista_claims_no_gap_that_it_does_not_have() {
    for (seed, penalty) in
        (0..crate::problem_count()).flat_map(|seed| PENALTIES.map(|own| (seed, own)))
    {
        let (data, options) = problem(seed, penalty, 24);
        let options = BagOptions { solver: Solver::Fista, max_iter: Some(60), ..options };
        let model = data.fit(&options);
        let (report, (primal, dual)) = (model.report(), bounds(&data, &options, &model));
        let gap = (primal - dual.max(0.0)) / primal;
        let is_true =
            (report.objective / primal - 1.0).abs() < 1e-5 && gap <= 1.01 * report.gap + 1e-4;
        assert!(is_true, "seed {seed}, {penalty:?}: {report:?}, but here {primal} and {gap:e}");
    }
}

/// Past the sizes where the kernel takes several tiles and the solver's model is not exact.
#[test]
fn larger_problems_are_certified() {
    let shapes = [(260, 3, 2), (4, 450, 2), (170, 3, 5)];
    for (seed, (count, most, classes)) in (0..).zip(shapes) {
        let data = Data::new(count, most, 7, classes, 1.0, seed);
        for penalty in PENALTIES {
            let options = BagOptions {
                penalty,
                kernel: [KernelKind::Rbf, KernelKind::Chi2][seed as usize % 2],
                pooling: Some(Pooling::Normalized),
                standardize: false,
                basis: BasisSize::All,
                class_weight: ClassWeight::Given(vec![1.0; classes]),
                ..BagOptions::default()
            };
            assert_eq!(fault(&data, &options), None, "{count} bags, {penalty:?}");
        }
    }
}
