use crate::run::Run;
use crate::select::coverage::fill;

use super::{Data, count_distinct};

fn filled(data: &Data, start: &[usize], k: usize) -> Vec<usize> {
    let mut picks = start.to_vec();
    fill(&data.samples(), None, &vec![true; data.count()], &mut picks, k, &Run::new()).unwrap();
    assert_eq!((picks.len(), count_distinct(picks.clone())), (k, k));
    picks
}

#[test]
fn each_pick_lowers_the_weighted_cost_most() {
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let data = Data::blobs(50, rng.usize(1..40), 4, 5.0, seed);
        let weights: Vec<f64> = (0..50).map(|_| rng.f64()).collect();
        let allowed: Vec<bool> = (0..50).map(|i| i % 3 > 0).collect();
        let mut picks = vec![7; seed as usize % 2];
        let given = picks.len();
        fill(&data.samples(), Some(&weights), &allowed, &mut picks, 12, &Run::new()).unwrap();
        for step in given..12 {
            let cost_with = |candidate: usize| -> f64 {
                let picks = [&picks[..step], &[candidate]].concat();
                (0..50).map(|i| weights[i] * data.nearest(i, &picks)).sum()
            };
            let best = (0..50).filter(|&i| allowed[i]).map(cost_with).fold(f64::INFINITY, f64::min);
            assert!(allowed[picks[step]] && cost_with(picks[step]) <= best * 1.0002, "seed {seed}");
        }
    }
}

#[test]
fn copies_of_a_pick_come_last() {
    for noise in [0.0, 1e-12] {
        let data = Data::blobs(4, 5, 1, 0.0, 1).repeated(4, 32, noise);
        for start in [&[][..], &[13]] {
            assert_eq!(count_distinct(filled(&data, start, 6)[..4].iter().map(|i| i % 4)), 4);
        }
    }
}

#[test]
fn rare_samples_among_many_copies_come_first() {
    let rare = Data::blobs(60, 3, 1, 0.0, 2);
    let data = Data::blobs(2, 3, 1, 0.0, 3).repeated(2, 20_000, 1e-12).then(&rare);
    assert_eq!(filled(&data, &[], 62).iter().filter(|&&pick| pick >= 20_000).count(), 60);
}

#[test]
fn any_count_up_to_all_the_samples_is_met() {
    let data = Data::blobs(7000, 2, 5, 9.0, 4).map(|x| (x * 40.0).round());
    for k in [1, 300, 5600, 7000] {
        filled(&data, &[5], k);
    }
    assert_eq!(filled(&data.repeated(1, 5, 0.0), &[], 5), [0, 1, 2, 3, 4]);
}

#[test]
fn a_few_allowed_samples_are_found_among_many() {
    let data = Data::blobs(9000, 2, 8, 100.0, 5);
    let allowed: Vec<bool> = (0..9000).map(|i| i < 16).collect();
    let mut picks = Vec::new();
    fill(&data.samples(), None, &allowed, &mut picks, 20, &Run::new()).unwrap();
    assert_eq!(picks.len(), 16);
    assert_eq!(count_distinct(picks[..8].iter().map(|i| i % 8)), 8);
}
