//! Which frames are chosen.

use repsel::run::Run;
use repsel::video::{Format, Frame, KeyframeOptions, keyframes};

use crate::clips::{Clip, HEIGHT, WIDTH, black, once_each, picture, picture_of_size, summary};

#[test]
fn every_shot_has_one_keyframe_that_stands_for_it() {
    let mut rng = fastrand::Rng::with_seed(0);
    for first in (0..120).step_by(10) {
        let lengths = [(); 8].map(|()| rng.choice([5, 5, 8, 20, 60]).unwrap());
        let clip = Clip::of_shots(first, &lengths).with_noise(6);
        let found = clip.keyframes(None);
        assert_eq!(clip.shots_of(&found), once_each(first..first + 8), "{lengths:?}");
        assert_eq!(found.span_lengths, lengths);
        let starts: Vec<usize> = (0..8).map(|shot| lengths[..shot].iter().sum()).collect();
        assert_eq!(found.shot_starts, starts);
    }
}

#[test]
fn a_still_clip_has_one_keyframe() {
    let flat = vec![128; HEIGHT * WIDTH * 3];
    for still in [picture(0, 0.0), flat, black()] {
        for (length, noise) in [(1, 0), (2, 0), (200, 0), (3, 10), (200, 2), (200, 16)] {
            let mut clip = Clip::default();
            clip.hold(&still, length, Some(0));
            assert_eq!(clip.with_noise(noise).keyframes(None).counts, [length], "noise {noise}");
        }
    }
}

#[test]
fn no_keyframe_is_black_or_faded() {
    for fade in [0, 3, 12, 50] {
        let mut clip = Clip::default();
        for (shot, length) in [30, 5, 40].into_iter().enumerate() {
            clip.hold(&black(), 40, None);
            clip.blend_to(&picture(shot, 0.0), fade, Some(shot));
            clip.pan(shot, length, 0.002);
            clip.blend_to(&black(), fade, None);
        }
        clip.hold(&black(), 3, None);
        let clip = clip.with_noise(3);
        assert_eq!(clip.shots_of(&clip.keyframes(None)), once_each(0..3), "fade {fade}");
        assert!(!clip.shots_of(&clip.keyframes(Some(30))).contains(&None), "fade {fade}");
    }
}

#[test]
fn a_fade_may_pass_through_any_colour() {
    for (colour, hold) in [([255, 255, 255], 0), ([255, 255, 255], 20), ([20, 40, 220], 8)] {
        let (flat, mut clip) = (colour.repeat(HEIGHT * WIDTH), Clip::of_shots(0, &[30]));
        clip.blend_to(&flat, 12, None);
        clip.hold(&flat, hold, None);
        clip.blend_to(&picture(1, 0.0), 12, Some(1));
        clip.pan(1, 30, 0.002);
        let found = clip.keyframes(None);
        assert_eq!(clip.shots_of(&found), once_each(0..2), "{colour:?}, {hold}");
        assert_eq!(found.shot_starts.len(), 2);
        assert!(found.shot_starts[1].abs_diff(54 + hold) <= 2, "{:?}", found.shot_starts);
    }
}

#[test]
fn a_wipe_starts_a_shot_where_it_ends() {
    let (mut clip, next) = (Clip::of_shots(0, &[30]), picture(1, 0.0));
    let mut mixed = clip.pictures[29].clone();
    for rows in (2..HEIGHT).step_by(2) {
        mixed[..3 * WIDTH * rows].copy_from_slice(&next[..3 * WIDTH * rows]);
        clip.push(mixed.clone(), None);
    }
    clip.pan(1, 30, 0.002);
    let found = clip.keyframes(None);
    assert_eq!(clip.shots_of(&found), once_each(0..2));
    assert!(matches!(found.shot_starts[..], [0, 39..=43]), "{:?}", found.shot_starts);
}

#[test]
fn the_sharpest_of_near_equal_frames_wins() {
    let (height, width, mut rng) = (96, 128, fastrand::Rng::with_seed(0));
    let [mut sharp, other] = [0, 1].map(|shot| picture_of_size(shot, 0.0, height, width));
    sharp.iter_mut().for_each(|value| *value = value.saturating_add(rng.u8(..12)));
    let mut soft = sharp.clone();
    (0..sharp.len() - 3).for_each(|at| soft[at] = sharp[at].midpoint(sharp[at + 3]));
    let view = |pixels| Frame::packed(pixels, Format::Rgb, height, width).unwrap();
    for place in [0, 17, 39] {
        let mut frames = [vec![view(&soft); 40], vec![view(&other); 10]].concat();
        frames[place] = view(&sharp);
        assert_eq!(summary(&frames, None).indices[0], place);
        assert_eq!(summary(&frames, Some(1)).indices, [place]);
    }
}

#[test]
fn a_title_card_is_a_shot_but_no_poster() {
    let (mut clip, mut card) = (Clip::of_shots(0, &[50]), black());
    card[3 * (11 * WIDTH + 12)..][..24].fill(255);
    clip.hold(&card, 80, Some(1));
    clip.pan(2, 50, 0.002);
    assert_eq!(clip.shots_of(&clip.keyframes(None)), once_each(0..3));
    assert_ne!(clip.shots_of(&clip.keyframes(Some(1))), [Some(1)]);
}

#[test]
fn few_keyframes_go_to_the_long_shots() {
    let clip = Clip::of_shots(0, &[5, 90, 5, 5, 80, 5, 100, 5]);
    assert_eq!(clip.shots_of(&clip.keyframes(Some(3))), once_each([1, 4, 6]));
}

#[test]
fn a_fade_need_not_reach_black() {
    let mut clip = Clip::of_shots(0, &[20]);
    clip.blend_to(&picture(0, 0.04).iter().map(|value| value / 6).collect(), 20, None);
    assert_eq!(clip.shots_of(&clip.keyframes(None)), [Some(0)]);
}

#[test]
fn a_dissolve_parts_two_shots_and_has_no_keyframe() {
    for length in [4, 12, 30] {
        let mut clip = Clip::of_shots(0, &[30]);
        for shot in 1..6 {
            clip.blend_to(&picture(shot, 0.0), length, Some(shot));
            clip.pan(shot, if shot == 3 { 5 } else { 30 }, 0.002);
        }
        assert_eq!(clip.shots_of(&clip.keyframes(None)), once_each(0..6), "length {length}");
    }
}

#[test]
fn a_dissolve_parts_shots_that_are_much_alike() {
    let (mut clip, other) = (Clip::default(), picture(1, 0.0));
    let mut alike = picture(0, 0.0);
    clip.hold(&alike, 30, Some(0));
    let part = alike.len() / 4;
    alike[..part].copy_from_slice(&other[..part]);
    clip.blend_to(&alike, 12, Some(1));
    clip.hold(&alike, 30, Some(1));
    assert_eq!(clip.shots_of(&clip.keyframes(None)), once_each(0..2));
}

#[test]
fn a_short_dark_shot_between_dissolves_is_no_fade() {
    let dark: Vec<u8> = picture(1, 0.0).iter().map(|value| value / 4).collect();
    let mut clip = Clip::of_shots(0, &[30]);
    clip.blend_to(&dark, 12, Some(1));
    clip.hold(&dark, 5, Some(1));
    clip.blend_to(&picture(2, 0.0), 12, Some(2));
    clip.pan(2, 30, 0.002);
    assert_eq!(clip.shots_of(&clip.keyframes(None)), once_each(0..3));
}

#[test]
fn a_flash_is_no_shot() {
    let mut clip = Clip::of_shots(0, &[60]);
    clip.pictures[20].fill(255);
    clip.pictures[40..42].iter_mut().flatten().for_each(|x| *x = x.saturating_add(*x / 2));
    let found = clip.keyframes(None).indices;
    assert!(found.len() == 1 && ![20, 40, 41].contains(&found[0]), "{found:?}");
    assert_eq!(clip.keyframes(None).shot_starts, [0]);
}

#[test]
fn black_bars_do_not_make_shots_alike() {
    let mut clip = Clip::default();
    for shot in 0..10 {
        let mut upright = picture(shot, 0.0);
        for row in upright.chunks_mut(3 * WIDTH) {
            row[..33].fill(0);
            row[63..].fill(0);
        }
        clip.hold(&upright, 5, Some(shot));
    }
    assert_eq!(clip.shots_of(&clip.keyframes(None)), once_each(0..10));
}

#[test]
fn flat_colours_are_shots() {
    let colours = [[0; 3], [60; 3], [120; 3], [180; 3], [255; 3], [0, 0, 128], [200, 0, 0]];
    let mut clip = Clip::default();
    for (shot, colour) in colours.iter().enumerate() {
        clip.hold(&colour.repeat(HEIGHT * WIDTH), 6, Some(shot));
    }
    assert_eq!(clip.shots_of(&clip.keyframes(None)), once_each(1..7));
}

#[test]
fn slides_that_share_a_background_are_told_apart() {
    let mut clip = Clip::default();
    for slide in 0..5 {
        let mut pixels = picture(0, 0.0);
        pixels[(4 * slide * WIDTH + 4) * 3..][..40].fill(255);
        clip.hold(&pixels, 25, Some(slide));
    }
    let clip = clip.with_noise(3);
    assert_eq!(clip.shots_of(&clip.keyframes(None)), once_each(0..5));
}

#[test]
fn a_shot_that_returns_keeps_its_one_keyframe() {
    let mut clip = Clip::default();
    [0, 1, 0, 1, 2, 0].into_iter().for_each(|shot| clip.pan(shot, 20, 0.002));
    let found = clip.with_noise(4).keyframes(None);
    let mut counts = found.counts;
    counts.sort_unstable();
    assert_eq!(counts, [20, 40, 60]);
}

#[test]
fn held_frames_are_not_cuts() {
    let mut clip = Clip::default();
    (0..12).for_each(|time| clip.hold(&picture(3, time as f64 * 0.02), 6, Some(3)));
    assert!(clip.keyframes(None).indices.len() <= 2);
}

#[test]
fn dropped_frames_are_not_cuts() {
    let mut clip = Clip::default();
    for time in (0..60).filter(|time| time % 15 > 2) {
        clip.push(picture(3, time as f64 * 0.004), Some(3));
    }
    assert!(clip.keyframes(None).indices.len() <= 2);
}

#[test]
fn unrelated_pictures_are_all_keyframes() {
    let clip = Clip::of_shots(0, &[1; 12]);
    assert_eq!(clip.shots_of(&clip.keyframes(None)), once_each(0..12));
}

#[test]
fn a_long_pan_has_several_keyframes_and_more_at_a_smaller_radius() {
    let mut clip = Clip::default();
    clip.pan(0, 300, 0.01);
    let count = |radius: f64| {
        let options = KeyframeOptions { radius, ..KeyframeOptions::default() };
        keyframes(&clip.frames(), None, None, &options, &Run::new()).unwrap().indices.len()
    };
    let counts = [4.0, 1.0, 0.5].map(count);
    assert!(counts[0] == 1 && counts[1] > 1 && counts[2] > counts[1], "{counts:?}");
}

#[test]
fn any_k_is_met_exactly_and_black_comes_last() {
    let mut clip = Clip::default();
    clip.hold(&black(), 4, None);
    clip.hold(&picture(0, 0.0), 10, Some(0));
    clip.pan(1, 5, 0.002);
    clip.pan(2, 25, 0.03);
    for k in 1..=44 {
        let found = clip.keyframes(Some(k));
        let mut shots = clip.shots_of(&found);
        assert_eq!(shots.len(), k);
        assert_eq!(shots.iter().filter(|shot| shot.is_none()).count(), k.saturating_sub(40));
        shots.retain(Option::is_some);
        shots.dedup();
        assert_eq!(shots.len(), k.min(3), "no shot has two before each has one");
    }
}
