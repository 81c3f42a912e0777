//! Recognises the frames of fades, dissolves and flashes, which show no shot well.

use super::gauge::{Gauge, LEAST_CONTRAST};
use super::moment::{Look, Moment};
use super::window::{Window, sides};
use crate::linalg::simd::{dot, squared_distance};

/// A frame of a fade is dimmer than this share of the picture that fades.
const FADED: f64 = 0.85;
/// A fade that stops short of black gets below this share.
const NEARLY_OUT: f64 = 0.35;
/// One picture is a dimmed copy of another if, at equal brightness, they are closer than this
/// share of the distance between unrelated ones.
const DIMMED_COPY: f64 = 0.3;
/// A picture stays within this share while it fades, if it also moves.
const SAME_PICTURE: f64 = 0.6;
/// The ends of a dissolve are at least this share apart. Motion is straight only over less.
const DISSOLVE_LENGTH: f64 = 0.15;
/// How far the middle of a dissolve may lie from the line between its ends, as a share of their
/// distance. Motion takes a curved path, and so lies farther off.
const OFF_LINE: f64 = 0.06;
/// A dissolve shows at least this share of the loss of contrast that an exact mix has.
const WASHED_OUT: f64 = 0.7;

/// A frame that mixes an earlier picture with a later one.
#[derive(Clone, Copy)]
pub(super) struct Dissolve {
    /// This is the first frame that has more of the later picture.
    pub(super) passes_halfway: bool,
}

/// Whether the frame is on its way along the line from an earlier picture to a later one.
pub(super) fn dissolve(window: &Window, at: usize) -> Option<Dissolve> {
    [3, 5, 8, 12, 18, 27, 40].into_iter().find_map(|reach: usize| {
        let (from, to) = (&window[at.checked_sub(reach)?].look, &window.get(at + reach)?.look);
        let length = from.distance(to);
        if length < DISSOLVE_LENGTH * Gauge::Pictures.unrelated(from, to) {
            return None;
        }
        let progress = |at: usize| {
            let look = &window[at].look;
            0.5 + (look.distance(from) - look.distance(to)) / (2.0 * length)
        };
        let [before, now, after] = [at - 1, at, at + 1].map(progress);
        let off_line = window[at].look.distance(from) / length - now * now;
        let is_moving = (now - before).min(after - now) > 0.1 / reach as f64;
        let is_between = (0.1..0.9).contains(&now) && off_line < OFF_LINE * 4.0 * now * (1.0 - now);
        let is_mix = is_moving && is_between && is_washed_out(&window[at].look, from, to, now);
        is_mix.then_some(Dissolve { passes_halfway: before < 0.5 && now >= 0.5 })
    })
}

/// A mix of two pictures has less contrast than they have, by a known amount. A pan loses none.
fn is_washed_out(look: &Look, from: &Look, to: &Look, share: f64) -> bool {
    let pattern = from.distance(to) - squared_distance(&from.color, &to.color);
    let loss = (1.0 - share) * from.contrast + share * to.contrast - look.contrast;
    loss > WASHED_OUT * share * (1.0 - share) * pattern - 0.01 * LEAST_CONTRAST
}

/// Whether the picture is brighter on one side, and dims to black, or nearly, on the other.
pub(super) fn is_fading(window: &Window, at: usize) -> bool {
    let look = &window[at].look;
    let [backwards, forwards] = sides(window, at);
    let ways = [(backwards.clone(), forwards.clone()), (forwards, backwards)];
    ways.into_iter().any(|(dimming, brightening)| {
        let ((dark, down), (bright, up)) =
            (ramp(look, dimming, -1.0), ramp(look, brightening, 1.0));
        let is_deep = down + up >= 3 && dark.brightness < NEARLY_OUT * bright.brightness;
        // A dissolve into a dark shot dims as steadily, but ends in another picture.
        let is_dip = is_deep && unlikeness(look, bright) < SAME_PICTURE;
        look.brightness < FADED * bright.brightness && (is_dip || Gauge::Pictures.is_black(dark))
    })
}

/// Follows one picture for as long as its brightness keeps changing with the given sign. Gives
/// where that ends, and the number of changes.
fn ramp<'a>(
    start: &'a Look,
    side: impl Iterator<Item = &'a Moment>,
    sign: f64,
) -> (&'a Look, usize) {
    const LEAST_CHANGE: f64 = 0.01;
    const MAX_PAUSE: usize = 2;
    let (mut end, mut changes, mut pause) = (start, 0, 0);
    for Moment { look, .. } in side {
        if Gauge::Pictures.is_black(look) {
            return (if sign < 0.0 { look } else { end }, changes);
        }
        if pause > MAX_PAUSE || !is_dimmed_copy(end, look) {
            break;
        }
        match sign * (look.brightness / end.brightness - 1.0) > LEAST_CHANGE {
            true => (end, changes, pause) = (look, changes + 1, 0),
            false => pause += 1,
        }
    }
    (end, changes)
}

/// Whether the frame is one of at most two that light up a picture, or white it out.
pub(super) fn is_flash(window: &Window, at: usize) -> bool {
    const WHITE: f64 = 0.9;
    let [Some(before), Some(after)] = sides(window, at).map(|mut side| side.nth(1)) else {
        return false;
    };
    let (before, look, after) = (&before.look, &window[at].look, &after.look);
    before.brightness.max(after.brightness) < FADED * look.brightness
        && !Gauge::Pictures.is_black(before)
        && before.distance(after) < DIMMED_COPY * Gauge::Pictures.unrelated(before, after)
        && (look.brightness > WHITE || is_dimmed_copy(before, look))
}

/// Whether two pictures, neither of them black, differ in little but brightness.
fn is_dimmed_copy(a: &Look, b: &Look) -> bool {
    unlikeness(a, b) < DIMMED_COPY
}

/// Their distance at equal brightness, as a share of that between unrelated pictures.
fn unlikeness(a: &Look, b: &Look) -> f64 {
    let distance = 2.0 - 2.0 * dot(&a.features, &b.features) / (a.brightness * b.brightness);
    let contrast = |look: &Look| look.contrast / look.brightness.powi(2) + LEAST_CONTRAST;
    distance / (contrast(a) + contrast(b))
}
