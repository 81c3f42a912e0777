//! Recognises the frames that show no shot well: blends, flashes and motion blur.
//!
//! Each function takes consecutive pictures and the position of the one to judge.

use std::ops::Range;

use super::scale::ValueRange;
use super::thumbnail::Thumbnail;
use crate::linalg::simd::squared_distance;

/// The half-lengths of blend that are tried.
const REACHES: [usize; 8] = [2, 3, 5, 8, 12, 18, 27, 40];
/// The least squared distance across a blend, as a share of that between unrelated pictures. Over
/// less, motion looks the same.
const BLEND_LENGTH: f64 = 0.15;
/// The least dissimilarity across a wipe. Something that passes in front changes less.
const WIPE_CHANGE: f64 = 0.75;
/// The most that a blend strays from its model, as a share of that squared distance.
const RESIDUAL: f64 = 0.06;
/// A dissolve shows at least this share of the loss of contrast that an exact mix has.
const CONTRAST_LOSS: f64 = 0.7;
/// A blend lasts while its pace stays within these multiples of the pace at the judged frame.
const PACE: Range<f64> = 0.15..5.0;

/// The most frames that a flash lasts.
const MAX_FLASH: usize = 5;
/// After a flash, the squared distance from the picture before it falls to this share.
const FLASH_RETURN: f64 = 0.25;

/// A blurred frame has less than this share of the sharpness on both sides of it.
const BLURRED: f64 = 0.4;
const BLUR_REACH: usize = 12;
/// The shorter of the steps into and out of a blurred frame.
const BLUR_SPEED: Range<f64> = 0.02..0.6;

/// The frames of the fade, dissolve or wipe that is under way at `at`.
pub(super) fn blend(pictures: &[&Thumbnail], at: usize, range: ValueRange) -> Option<Range<usize>> {
    REACHES.into_iter().find_map(|reach| {
        let (from, to) = (pictures[at.checked_sub(reach)?], *pictures.get(at + reach)?);
        let length = distance(from, to);
        let floor = (4.0 * range.noise()).powi(2);
        let unrelated = || from.compare(to).variances.iter().sum::<f64>() + floor;
        if length < BLEND_LENGTH * floor {
            return None;
        }
        // The projection on the line from `from`, at 0, to `to`, at 1.
        let progress = |at: usize| {
            0.5 + (distance(pictures[at], from) - distance(pictures[at], to)) / (2.0 * length)
        };
        // Two frames away, because a change of frame rate repeats some.
        let [before, now, after] = [at - 2, at, at + 2].map(progress);
        let is_under_way =
            (0.25..0.75).contains(&now) && (now - before).min(after - now) > 0.2 / reach as f64;
        let is_blend = is_under_way
            && length > BLEND_LENGTH * unrelated()
            && (is_dissolve(pictures[at], from, to, now)
                || (range.dissimilarity(from, to) > WIPE_CHANGE
                    && is_wipe(pictures[at], from, to)));
        is_blend.then(|| {
            let pace = (after - before) / 4.0;
            let keeps_pace = |[here, next, second]: [usize; 3], sign: f64| {
                let gain = |to: usize| sign * (progress(to) - progress(here)) / pace;
                gain(second) > 2.0 * PACE.start && gain(next) < PACE.end
            };
            let first = (2..at).rfind(|&i| !keeps_pace([i, i - 1, i - 2], -1.0)).unwrap_or(0);
            let end = pictures.len() - 2;
            let last = (at + 1..end).find(|&i| !keeps_pace([i, i + 1, i + 2], 1.0));
            first + 1..last.unwrap_or(end + 1)
        })
    })
}

/// A dissolve, or a fade through any colour, is a weighted mean of its ends. That has less contrast
/// than they have, by a known amount, while a pan loses none.
fn is_dissolve(picture: &Thumbnail, from: &Thumbnail, to: &Thumbnail, share: f64) -> bool {
    let (length, mixing) = (distance(from, to), share * (1.0 - share));
    let off_line = distance(picture, from) / length - share * share;
    let pattern = length - squared_distance(&from.color, &to.color);
    let loss = (1.0 - share) * from.variance + share * to.variance - picture.variance;
    off_line < RESIDUAL * 4.0 * mixing && loss > CONTRAST_LOSS * mixing * pattern - 1e-4 * length
}

/// In a wipe of any shape, each cell shows one end or the other.
fn is_wipe(picture: &Thumbnail, from: &Thumbnail, to: &Thumbnail) -> bool {
    let cells = picture.coarse.iter().zip(&from.coarse).zip(&to.coarse);
    let residual: f64 = cells.map(|((x, a), b)| (x - a).powi(2).min((x - b).powi(2))).sum();
    residual < RESIDUAL * distance(from, to)
}

/// The frames of the flash that begins at `at`: the picture brightens at once, and soon returns.
pub(super) fn flash(pictures: &[&Thumbnail], at: usize, range: ValueRange) -> Option<Range<usize>> {
    let (before, lit) = (pictures[at.checked_sub(1)?], pictures[at]);
    if lit.color[0] - before.color[0] <= range.noise() || range.is_blank(before.peak) {
        return None;
    }
    let jump = distance(before, lit);
    // Past two frames, another picture is a short shot.
    let is_other = range.dissimilarity(before, lit) > 0.7 && lit.variance > 0.5 * before.variance;
    let ends = at + 1..pictures.len().min(at + 1 + if is_other { 2 } else { MAX_FLASH });
    let remainders: Vec<_> = ends.map(|end| (end, distance(before, pictures[end]))).collect();
    let least = remainders.iter().map(|&(_, remainder)| remainder).reduce(f64::min)?;
    let (end, _) =
        remainders.into_iter().find(|&(_, remainder)| remainder < least + 0.02 * jump)?;
    let returns = least < FLASH_RETURN * jump && range.dissimilarity(before, pictures[end]) < 0.5;
    returns.then_some(at..end)
}

/// Whether the frame moves far faster than most of those about it, and is far less sharp. One that
/// is unlike both its neighbours may be a shot of its own, so it is blurred only `after_blur`.
pub(super) fn is_blurred(
    pictures: &[&Thumbnail],
    at: usize,
    range: ValueRange,
    after_blur: bool,
) -> bool {
    let around = at.saturating_sub(BLUR_REACH)..pictures.len().min(at + BLUR_REACH + 1);
    if at == around.start || at + 1 == around.end {
        return false;
    }
    let step = |to: usize| range.dissimilarity(pictures[to - 1], pictures[to]);
    let speed = step(at).min(step(at + 1));
    if !BLUR_SPEED.contains(&speed) {
        return after_blur && speed >= BLUR_SPEED.end;
    }
    let is_sharper_in = |side: Range<usize>| {
        pictures[side].iter().any(|other| pictures[at].sharpness < BLURRED * other.sharpness)
    };
    let slower = (around.start + 1..around.end).filter(|&to| 4.0 * step(to) < speed);
    is_sharper_in(around.start..at)
        && is_sharper_in(at + 1..around.end)
        && 2 * slower.count() > around.len()
}

fn distance(a: &Thumbnail, b: &Thumbnail) -> f64 {
    squared_distance(&a.coarse, &b.coarse)
}
