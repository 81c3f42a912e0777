//! The summariser as part of a running pipeline.

use std::ops::ControlFlow;

use repsel::run::{ErrorKind, Run};
use repsel::video::{Frame, KeyframeOptions, Summarizer, keyframes};

use crate::clips::{Clip, assert_consistent, frame, once_each};

fn with_capacity(capacity: usize) -> Summarizer {
    Summarizer::new(&KeyframeOptions { capacity, ..KeyframeOptions::default() }).unwrap()
}

fn push_all(summarizer: &mut Summarizer, clip: &Clip) {
    clip.frames().into_iter().for_each(|frame| summarizer.push(frame, None).unwrap());
}

#[test]
fn asking_midway_gives_the_video_so_far_and_changes_nothing() {
    let clip = Clip::of_shots(0, &[50, 5, 70, 30]);
    let mut summarizer = with_capacity(4096);
    for (index, picture) in clip.pictures.iter().enumerate() {
        summarizer.push(frame(picture), None).unwrap();
        if index % 9 == 0 {
            let found = summarizer.keyframes(None, &Run::new()).unwrap();
            assert_eq!(clip.shots_of(&found), once_each(0..=clip.shots[index].unwrap()));
        }
    }
    assert_eq!(summarizer.keyframes(None, &Run::new()).unwrap(), clip.keyframes(None));
}

#[test]
fn a_short_early_shot_outlasts_a_stream_far_beyond_the_capacity() {
    let mut summarizer = with_capacity(64);
    push_all(&mut summarizer, &Clip::of_shots(100, &[40, 5]));
    // Far more cuts than the capacity, between shots that come round again.
    let mut rest = Clip::default();
    (0..20).for_each(|shot| rest.pan(shot, 25, 0.0005));
    let rest = rest.with_noise(6);
    (0..30).for_each(|_| push_all(&mut summarizer, &rest));
    let found = summarizer.keyframes(None, &Run::new()).unwrap();
    assert_consistent(&found, 15_045);
    assert!((40..45).contains(&found.indices[1]));
    assert_eq!(found.counts, [[40, 5].as_slice(), &[750; 20]].concat());
}

#[test]
fn k_may_reach_the_capacity_and_no_further() {
    let mut summarizer = with_capacity(16);
    // There are more shots, too, than frames can be kept.
    push_all(&mut summarizer, &Clip::of_shots(0, &[6; 40]));
    let found = summarizer.keyframes(Some(16), &Run::new()).unwrap();
    assert_consistent(&found, 240);
    assert_eq!(found.indices.len(), 16);
    let error = summarizer.keyframes(Some(17), &Run::new()).unwrap_err();
    assert_eq!(error.to_string(), "k is 17, but 16 frames are kept; raise the option 'capacity'");
}

#[test]
fn spans_grow_only_with_the_shots() {
    let mut summarizer = with_capacity(16);
    let count = 40_000;
    for index in 0..count {
        let value = [if (50..55).contains(&index) { 100.0 } else { (index / 2 % 4) as f64 }];
        summarizer.push(Frame::features(&value).unwrap(), None).unwrap();
    }
    let found = summarizer.keyframes(Some(5), &Run::new()).unwrap();
    assert_consistent(&found, count);
    assert!(
        found.span_lengths.len() <= 16 + found.shot_starts.len(),
        "{}",
        found.span_lengths.len()
    );
    assert!(found.indices.iter().any(|index| (50..55).contains(index)));
}

#[test]
fn the_callers_timestamps_come_back() {
    let clip = Clip::of_shots(0, &[10, 10, 60, 60]);
    let time =
        |index: usize| 1e9 + index.min(20) as f64 / 5.0 + index.saturating_sub(20) as f64 / 30.0;
    for stride in [1, 10] {
        let frames: Vec<Frame> = clip.frames().into_iter().step_by(stride).collect();
        let times: Vec<f64> = (0..140).step_by(stride).map(time).collect();
        let options = KeyframeOptions::default();
        let found = keyframes(&frames, None, Some(&times), &options, &Run::new()).unwrap();
        let shots: Vec<_> = found.indices.iter().map(|index| clip.shots[index * stride]).collect();
        assert_eq!(shots, once_each(0..4));
        assert!(found.indices.iter().map(|&index| times[index]).eq(found.timestamps));
    }
}

#[test]
fn threads_change_nothing_and_a_cancelled_call_leaves_the_summariser_usable() {
    let mut summarizer = with_capacity(4096);
    push_all(&mut summarizer, &Clip::of_shots(0, &[12; 25]).with_noise(4));
    let cancelling = Run::new().with_progress(|_| ControlFlow::Break(()));
    assert_eq!(summarizer.keyframes(None, &cancelling).unwrap_err().kind(), ErrorKind::Cancelled);
    for k in [None, Some(7), Some(60)] {
        let on = |threads| summarizer.keyframes(k, &Run::new().with_threads(threads)).unwrap();
        assert_eq!(on(1), on(3));
    }
}
