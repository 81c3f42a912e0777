//! Streams of the caller's own feature vectors.

use repsel::video::{Frame, Keyframes};

use crate::clips::summary;

/// Each shot scatters about a point of its own.
fn stream(lengths: &[usize], dim: usize, noise: f64) -> Vec<Vec<f64>> {
    let mut rng = fastrand::Rng::with_seed(dim as u64);
    let mut rows = Vec::new();
    for (shot, &length) in lengths.iter().enumerate() {
        let centre: Vec<f64> = (0..dim).map(|_| 4.0 * rng.f64() + (shot * 6 % 25) as f64).collect();
        for _ in 0..length {
            let mut bell = || (0..4).map(|_| rng.f64() - 0.5).sum::<f64>();
            rows.push(centre.iter().map(|value| value + noise * bell()).collect());
        }
    }
    rows
}

fn summarize(rows: &[Vec<f64>], k: Option<usize>) -> Keyframes {
    summary(&rows.iter().map(|row| Frame::features(row).unwrap()).collect::<Vec<_>>(), k)
}

#[test]
fn every_shot_has_one_keyframe() {
    let lengths = [80, 5, 120, 8, 40];
    for dim in [1, 2, 8, 200] {
        assert_eq!(summarize(&stream(&lengths, dim, 0.1), None).counts, lengths, "dim {dim}");
    }
}

#[test]
fn a_still_stream_has_one_keyframe() {
    for dim in [1, 2, 8, 200] {
        for noise in [0.0, 1e-12, 1.0] {
            let found = summarize(&stream(&[500], dim, noise), None);
            assert_eq!(found.counts, [500], "dim {dim}, noise {noise}");
        }
    }
}

#[test]
fn scale_and_shift_change_nothing() {
    let rows = stream(&[30, 5, 40], 16, 0.5);
    for (scale, shift) in [(1e-8, 0.0), (1e8, 0.0), (1.0, 1e6)] {
        let moved: Vec<Vec<f64>> =
            rows.iter().map(|row| row.iter().map(|x| x * scale + shift).collect()).collect();
        for k in [None, Some(2), Some(9)] {
            assert_eq!(summarize(&moved, k).indices, summarize(&rows, k).indices);
        }
    }
}
