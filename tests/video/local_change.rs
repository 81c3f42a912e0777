//! Lectures and fixed cameras, where only a part of the picture changes.

use std::ops::Range;

use repsel::run::Run;
use repsel::video::{Format, Frame, KeyframeOptions, Summarizer};

use crate::clips::{Picture, picture_of_size};

const HEIGHT: usize = 96;
const WIDTH: usize = 128;

fn paint(pixels: &mut Picture, rows: Range<usize>, cols: Range<usize>, source: &Picture) {
    for row in rows {
        let span = 3 * (row * WIDTH + cols.start)..3 * (row * WIDTH + cols.end);
        pixels[span.clone()].copy_from_slice(&source[span]);
    }
}

fn summarizer(capacity: usize, pictures: impl Iterator<Item = Picture>) -> Summarizer {
    let options = KeyframeOptions { capacity, ..KeyframeOptions::default() };
    let mut summarizer = Summarizer::new(&options).unwrap();
    for pixels in pictures {
        summarizer.push(Frame::packed(&pixels, Format::Rgb, HEIGHT, WIDTH).unwrap(), None).unwrap();
    }
    summarizer
}

fn indices(summarizer: &Summarizer, k: Option<usize>) -> Vec<usize> {
    summarizer.keyframes(k, &Run::new()).unwrap().indices
}

/// Six slides of 90 frames, each built in three steps, beside a moving inset.
fn lecture() -> impl Iterator<Item = Picture> {
    let (white, ink) = (vec![250; 3 * HEIGHT * WIDTH], vec![20; 3 * HEIGHT * WIDTH]);
    let insets = Vec::from_iter((0..7).map(|t| picture_of_size(0, 0.1 * t as f64, HEIGHT, WIDTH)));
    (0..540usize).map(move |time| {
        let (mut page, mut rng) = (white.clone(), fastrand::Rng::with_seed(time as u64 / 90));
        paint(&mut page, 0..12, 0..WIDTH, &ink);
        for line in 0..2 * (time % 90 / 30 + 1) {
            for col in (8..rng.usize(50..85)).filter(|_| rng.bool()) {
                paint(&mut page, 22 + 11 * line..25 + 11 * line, col..col + 1, &ink);
            }
        }
        paint(&mut page, 70..HEIGHT, 98..WIDTH, &insets[(time % 12).abs_diff(6)]);
        page
    })
}

#[test]
fn each_slide_gives_its_finished_state() {
    for capacity in [4096, 256] {
        let summarizer = summarizer(capacity, lecture());
        let steps = |k| indices(&summarizer, k).iter().map(|index| index / 30).collect::<Vec<_>>();
        assert_eq!(steps(None), [2, 5, 8, 11, 14, 17], "capacity {capacity}");
        let few = steps(Some(4));
        assert!(few.iter().all(|step| step % 3 == 2) && few.is_sorted_by(|a, b| a < b), "{few:?}");
    }
}

#[test]
fn a_lecture_may_be_sampled_sparsely() {
    let found = indices(&summarizer(4096, lecture().step_by(5)), None);
    assert_eq!(found.iter().map(|index| index / 6).collect::<Vec<_>>(), [2, 5, 8, 11, 14, 17]);
}

/// In each 150 frames, a figure crosses from 60 to 90 if `has_figures`. The light drifts by 25%.
fn fixed_camera(has_figures: bool) -> impl Iterator<Item = Picture> {
    let (view, mut rng) = (picture_of_size(1, 0.0, HEIGHT, WIDTH), fastrand::Rng::with_seed(0));
    (0..600usize).map(move |time| {
        let (mut pixels, figure) = (view.clone(), vec![10 * (time / 150) as u8; view.len()]);
        if has_figures && (60..90).contains(&(time % 150)) {
            let (top, left) = (20 + time / 150 * 10, 4 * (time % 150 - 60));
            paint(&mut pixels, top..top + 24, left..left + 8, &figure);
        }
        let light = 1.0 - 0.25 * time as f64 / 600.0;
        pixels.iter().map(|&x| (f64::from(x) * light + 10.0 * rng.f64()) as u8).collect()
    })
}

#[test]
fn each_crossing_of_a_fixed_view_has_a_keyframe() {
    let mut found = indices(&summarizer(4096, fixed_camera(true)), None);
    assert!(found.len() <= 5, "{found:?}");
    found.retain(|index| (60..90).contains(&(index % 150)));
    assert_eq!(found.iter().map(|index| index / 150).collect::<Vec<_>>(), [0, 1, 2, 3]);
}

#[test]
fn noise_and_drifting_light_are_no_change() {
    assert_eq!(indices(&summarizer(4096, fixed_camera(false)), None).len(), 1);
}

#[test]
fn the_subtitles_of_an_interview_are_no_change() {
    let (room, ink) = (picture_of_size(1, 0.0, HEIGHT, WIDTH), vec![255; 3 * HEIGHT * WIDTH]);
    let faces = Vec::from_iter((0..4).map(|t| picture_of_size(2, 0.1 * t as f64, HEIGHT, WIDTH)));
    let interview = (0..300usize).map(|time| {
        let (mut pixels, mut rng) = (room.clone(), fastrand::Rng::with_seed(time as u64 / 50));
        paint(&mut pixels, 30..60, 52..76, &faces[(time % 6).abs_diff(3)]);
        for col in (20..108).filter(|_| rng.bool()) {
            paint(&mut pixels, 84..88, col..col + 1, &ink);
        }
        pixels
    });
    assert_eq!(indices(&summarizer(4096, interview), None).len(), 1);
}
