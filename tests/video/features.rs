//! Streams of the caller's own feature vectors.

use repsel::Metric;
use repsel::run::{Result, Run};
use repsel::video::{Format, Frame, KeyframeOptions, Keyframes, keyframes};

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

/// Twenty shots of 50 frames. `noise` is relative to the spread of the shots.
fn embeddings(dim: usize, noise: f64) -> Vec<Vec<f64>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut bell = || (0..3).map(|_| 2.0 * rng.f64() - 1.0).sum::<f64>();
    let centres: Vec<Vec<f64>> = (0..20).map(|_| (0..dim).map(|_| bell()).collect()).collect();
    (0..1000).map(|time| centres[time / 50].iter().map(|x| x + noise * bell()).collect()).collect()
}

fn shots_with(rows: &[Vec<f64>], metric: Metric, standardize: bool) -> Result<Vec<usize>> {
    let frames: Vec<Frame> = rows.iter().map(|row| Frame::features(row).unwrap()).collect();
    let options = KeyframeOptions { metric, standardize, ..KeyframeOptions::default() };
    let found = keyframes(&frames, None, None, &options, &Run::new())?;
    Ok(found.indices.iter().map(|index| index / 50).collect())
}

#[test]
fn noise_as_large_as_the_signal_hides_no_shot() {
    for (dim, noise) in [(16, 0.5), (64, 0.5), (64, 1.0), (512, 1.5)] {
        let shots = shots_with(&embeddings(dim, noise), Metric::Euclidean, false).unwrap();
        assert_eq!(shots, Vec::from_iter(0..20), "dim {dim}, noise {noise}");
    }
}

#[test]
fn cosine_ignores_lengths_and_standardize_ignores_units() {
    let (mut rng, all) = (fastrand::Rng::with_seed(2), Vec::from_iter(0..20));
    let (mut stretched, mut mixed) = (embeddings(64, 0.3), embeddings(64, 0.3));
    for (row, other) in stretched.iter_mut().zip(&mut mixed) {
        let length = 1.0 + 99.0 * rng.f64();
        row.iter_mut().for_each(|x| *x *= length);
        other[..2].copy_from_slice(&[1e4 * rng.f64(), 7.0]);
    }
    assert_eq!(shots_with(&stretched, Metric::Cosine, false).unwrap(), all);
    assert_ne!(shots_with(&mixed, Metric::Euclidean, false).unwrap(), all);
    for metric in [Metric::Euclidean, Metric::Cosine] {
        assert_eq!(shots_with(&mixed, metric, true).unwrap(), all);
    }
}

#[test]
fn a_metric_with_no_meaning_is_refused() {
    let refusal =
        |metric| shots_with(&[vec![1.0], vec![0.0]], metric, false).unwrap_err().message(0);
    assert!(refusal(Metric::Precomputed).contains("must be euclidean or cosine"));
    assert_eq!(refusal(Metric::Cosine), "frame 1 is all zeros, so it has no cosine distance");
    let picture = Frame::packed(&[0u8; 4][..], Format::Gray, 2, 2).unwrap();
    let options = KeyframeOptions { standardize: true, ..KeyframeOptions::default() };
    let error = keyframes(&[picture], None, None, &options, &Run::new()).unwrap_err();
    assert_eq!(
        error.message(0),
        "option 'standardize' is for feature vectors, but frame 0 is a picture"
    );
}
