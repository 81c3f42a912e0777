//! The ranking by residual, against projections written out.

use repsel::select::{Method, Ranking, SelectOptions};

use crate::data::{Data, dot};

#[test]
fn each_pick_lowers_the_weighted_error_most() {
    let cases = [(60, 4, Method::Ssds), (60, 12, Method::Smrs), (20, 40, Method::Sds)];
    for (count, dim, method) in cases {
        let data = Data::clusters(count, dim, 4);
        let weights: Vec<f64> = (0..count).map(|i| (1 + i % 3) as f64).collect();
        let error = |left: &Data| -> f64 {
            (0..count).map(|i| weights[i] * dot(left.row(i), left.row(i))).sum()
        };
        let options = SelectOptions {
            method,
            ranking: Ranking::Residual,
            alpha: Some(100.0),
            center: false,
            weights: Some(weights.clone()),
            include: vec![7],
            ..Default::default()
        };
        let found = data.select(None, &options);
        assert!(found.support.len() >= 4 && found.indices[1..] == found.support);
        let mut left = data.without(7);
        let slack = 1e-5 * error(&left);
        for (&pick, score) in found.indices.iter().zip(&found.scores).skip(1) {
            assert!((score * score - error(&left)).abs() <= slack);
            let errors = found.support.iter().map(|&other| error(&left.without(other)));
            let least = errors.fold(f64::INFINITY, f64::min);
            left = left.without(pick);
            assert!(error(&left) <= least + slack, "{method:?}");
        }
    }
}
