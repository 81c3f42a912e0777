//! The caller's weights steer the picks.

use repsel::run::{Result, Run};
use repsel::video::{KeyframeOptions, Keyframes, Summarizer, keyframes};

use crate::clips::{Clip, assert_consistent, frame, once_each};

fn clip() -> Clip {
    Clip::of_shots(0, &[40; 4])
}

fn weighted(k: Option<usize>, weight: impl Fn(usize) -> f64) -> Result<Keyframes> {
    let weights = Some((0..160).map(weight).collect());
    let options = KeyframeOptions { weights, ..KeyframeOptions::default() };
    let found = keyframes(&clip().frames(), k, None, &options, &Run::new())?;
    assert_consistent(&found, 160);
    Ok(found)
}

#[test]
fn equal_weights_change_nothing() {
    for (k, weight) in [(None, 1e-9), (Some(2), 1e9), (Some(7), 0.25)] {
        assert_eq!(weighted(k, |_| weight).unwrap().indices, clip().keyframes(k).indices);
    }
}

#[test]
fn a_heavy_frame_is_picked() {
    for k in [None, Some(1), Some(3), Some(9)] {
        let found = weighted(k, |index| if index == 93 { 500.0 } else { 1.0 }).unwrap();
        assert!(found.indices.contains(&93), "{k:?}: {:?}", found.indices);
    }
}

#[test]
fn relevant_shots_get_most_of_the_keyframes() {
    let found = weighted(Some(6), |index| if index / 40 == 2 { 1.0 } else { 0.001 }).unwrap();
    assert!(found.indices.iter().filter(|&index| index / 40 == 2).count() >= 4, "{found:?}");
}

#[test]
fn frames_of_weight_zero_come_last() {
    let weight = |index: usize| f64::from(index >= 80 && index.is_multiple_of(2));
    assert_eq!(clip().shots_of(&weighted(None, weight).unwrap()), once_each(2..4));
    for k in [1, 5, 40, 41, 160] {
        let picks = weighted(Some(k), weight).unwrap().indices;
        assert_eq!(picks.iter().filter(|&&index| weight(index) > 0.0).count(), k.min(40));
    }
    assert_eq!(clip().shots_of(&weighted(None, |_| 0.0).unwrap()), once_each(0..4));
}

#[test]
fn a_heavy_frame_outlasts_the_capacity() {
    let options = KeyframeOptions { capacity: 16, ..KeyframeOptions::default() };
    let mut summarizer = Summarizer::new(&options).unwrap();
    for (index, picture) in Clip::of_shots(0, &[200; 2]).pictures.iter().enumerate() {
        let weight = if index == 21 { 1e4 } else { 1.0 };
        summarizer.push_weighted(frame(picture), None, weight).unwrap();
    }
    assert_eq!(summarizer.keyframes(Some(1), &Run::new()).unwrap().indices, [21]);
}

#[test]
fn a_bad_weight_is_named() {
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        let error = weighted(None, |index| if index == 7 { bad } else { 1.0 }).unwrap_err();
        assert!(error.message(0).starts_with("the weight of frame 7 is"), "{error}");
    }
    let options = KeyframeOptions { weights: Some(vec![1.0]), ..KeyframeOptions::default() };
    let error = keyframes(&clip().frames(), None, None, &options, &Run::new()).unwrap_err();
    assert_eq!(error.to_string(), "there are 1 weights for 160 frames");
    assert!(Summarizer::new(&options).unwrap_err().to_string().contains("push each frame"));
}
