//! `assign` and the median.

use crate::neighbors::{assign, median_squared_distance};
use crate::run::Run;

use super::data::{Data, least};

fn assert_assigned(data: &Data, picks: &[usize]) {
    let samples = data.samples();
    let (positions, distances) = assign(&samples, picks, &Run::new()).unwrap();
    for sample in 0..data.count() {
        let entries = picks.iter().map(|&pick| data.distance(sample, pick)).zip(0..).collect();
        let own = picks.iter().position(|&pick| pick == sample);
        let expected = own.unwrap_or_else(|| least(entries, 1)[0]);
        assert_eq!(positions[sample], expected, "sample {sample}");
        let distance = data.distance(sample, picks[expected]) * samples.scale().powi(2);
        assert!((distances[sample] - distance).abs() <= 1e-12 * distance);
    }
}

#[test]
fn each_sample_gets_its_nearest_pick() {
    let mut rng = fastrand::Rng::with_seed(0);
    let sets = [
        Data::uniform(700, 30, 1),
        Data::uniform(500, 1, 2),
        Data::integers(600, 6, 3, 3),
        Data::low_rank(330, 300, 4, 4),
        Data::uniform(5, 9, 5).repeated(400, 0.0),
        Data::uniform(2, 9, 6).repeated(500, 1e-9),
    ];
    for data in &sets {
        for k in [1, 7, 320] {
            let mut order: Vec<usize> = (0..data.count()).collect();
            rng.shuffle(&mut order);
            assert_assigned(data, &order[..k]);
        }
    }
    assert_assigned(&Data::uniform(1, 3, 7), &[0]);
}

fn median(data: &Data) -> f64 {
    let samples = data.samples();
    median_squared_distance(&samples, &Run::new()).unwrap() / samples.scale().powi(2)
}

#[test]
fn the_median_is_that_of_all_pairs() {
    for count in (1..40).chain([100, 257, 1200]) {
        let seed = count as u64;
        let copies = Data::uniform(2, 5, seed).repeated(count, 0.0);
        for data in [Data::uniform(count, 20, seed), Data::integers(count, 4, 3, seed), copies] {
            let expected = data.median();
            assert!((median(&data) - expected).abs() <= 1e-12 * expected, "{count} samples");
        }
    }
}

#[test]
fn the_median_of_many_samples_is_close() {
    // Half of the pairs on a unit interval are within 1 − 1/√2.
    let sorted = Data::from_fn(50_000, 1, |i, _| i as f64 / 50_000.0);
    assert!((median(&sorted).sqrt() / (1.0 - 0.5f64.sqrt()) - 1.0).abs() < 0.03);
}
