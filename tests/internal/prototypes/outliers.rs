use crate::run::Run;
use crate::select::outliers::{rejected, scores};

use super::Data;

fn scored(data: &Data) -> Vec<f64> {
    scores(&data.samples(), &Run::new()).unwrap()
}

fn count_rejected(scores: &[f64]) -> usize {
    rejected(scores).into_iter().filter(|&out| out).count()
}

#[test]
fn scattered_clustered_and_repeated_outliers_are_all_rejected() {
    let scattered = Data::blobs(60, 20, 1, 0.0, 2).map(|x| 4.0 * x);
    let clustered = Data::blobs(40, 20, 1, 0.0, 3).map(|x| 0.1 * x + 2.0);
    let wild = scattered.repeated(1, 1, 0.0).map(|x| 1e9 * x);
    for outliers in [scattered.repeated(1, 80, 0.0), scattered, clustered, wild] {
        for count in [400, 3000] {
            let scores = scored(&Data::blobs(count, 20, 1, 0.0, 1).then(&outliers));
            assert_eq!(count_rejected(&scores[count..]), outliers.count());
            assert!(count_rejected(&scores[..count]) <= count / 100);
        }
    }
}

#[test]
fn plain_outliers_expose_marginal_ones() {
    let clean = Data::blobs(600, 30, 1, 0.0, 1);
    let marginal = Data::blobs(30, 30, 1, 0.0, 2).map(|x| 1.3 * x);
    let [near, far] = [1.8, 6.0].map(|width| Data::blobs(40, 30, 1, 0.0, 3).map(|x| width * x));
    let alone = scored(&clean.then(&marginal));
    let vouched = scored(&clean.then(&marginal).then(&near).then(&far));
    assert!(count_rejected(&vouched[600..630]) >= count_rejected(&alone[600..]) + 8);
    assert!(count_rejected(&vouched[..600]) <= 60);
}

#[test]
fn a_lone_sample_between_clusters_is_rejected() {
    let cluster = |seed, shift: f64| Data::blobs(200, 8, 1, 0.0, seed).map(|x| x + shift);
    let between = Data { values: vec![5.0; 8], dim: 8 };
    let data = cluster(1, 0.0).then(&cluster(2, 10.0)).then(&between);
    assert!(rejected(&scored(&data))[400]);
}

#[test]
fn clean_data_loses_little() {
    for (dim, clusters) in [(1, 1), (2, 1), (2, 6), (10, 10), (100, 4)] {
        let scores = scored(&Data::blobs(1000, dim, clusters, 6.0, 7));
        assert!(count_rejected(&scores) <= 30, "{dim} features, {clusters} clusters");
    }
}

#[test]
fn distant_clusters_are_no_outliers_whatever_their_size_or_width() {
    for (count, width) in [(300, 1.0), (300, 3.0), (300, 0.1), (60, 1.0), (8, 1.0)] {
        let cluster = Data::blobs(count, 16, 1, 0.0, 2).map(|x| width * x + 12.0);
        let noise = Data::blobs(20, 16, 1, 0.0, 3).map(|x| 20.0 * x);
        let clean = Data::blobs(700, 16, 1, 0.0, 1).then(&cluster);
        assert!(count_rejected(&scored(&clean)) <= 10, "{count} of width {width}");
        assert_eq!(count_rejected(&scored(&clean.then(&noise))[clean.count()..]), 20);
    }
}

#[test]
fn lattices_and_long_tails_lose_little() {
    let mut rng = fastrand::Rng::with_seed(0);
    for (dim, levels) in [(1, 100), (3, 10), (5, 4), (12, 2)] {
        let values = (0..3000 * dim).map(|_| f64::from(rng.u8(..levels))).collect();
        assert!(count_rejected(&scored(&Data { values, dim })) <= 60, "{dim} features");
    }
    for dim in [1, 2, 5] {
        let skewed = Data::blobs(2000, dim, 1, 0.0, 4).map(f64::exp);
        assert!(count_rejected(&scored(&skewed)) <= 200, "{dim} features");
    }
}

#[test]
fn copies_and_tiny_data_are_not_outliers() {
    let data = Data::blobs(100, 30, 1, 0.0, 1);
    assert!(count_rejected(&scored(&data.repeated(1, 1900, 0.0).then(&data))) <= 1);
    for distinct in [1, 2, 9] {
        assert_eq!(scored(&data.repeated(distinct, 18, 0.0)), [0.0; 18]);
    }
}

#[test]
fn scores_are_unit_free() {
    let data = Data::blobs(300, 6, 3, 4.0, 1);
    for changed in [data.map(|x| x * 1e-8), data.map(|x| x * 1e8), data.map(|x| x + 1e6)] {
        assert!(scored(&data).iter().zip(scored(&changed)).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}
