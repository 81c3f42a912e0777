//! Recognises the frames of fades and dissolves, which show no shot well.

use super::gauge::{Gauge, LEAST_CONTRAST};
use super::moment::{Look, Moment};
use super::window::{Window, sides};
use crate::data::simd::{dot, squared_distance};

/// A frame of a fade is dimmer than this share of the picture that fades.
const FADED: f64 = 0.85;
/// One picture is a dimmed copy of another if, at equal brightness, they are closer than this
/// share of the distance between unrelated ones.
const DIMMED_COPY: f64 = 0.3;
/// The ends of a dissolve are at least this share of that distance apart.
const DISSOLVE_LENGTH: f64 = 0.4;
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

/// Whether the picture dims to black on one side, and is brighter on the other.
pub(super) fn is_fading(window: &Window, at: usize, gauge: Gauge) -> bool {
    let look = &window[at].look;
    let [backwards, forwards] = sides(window, at);
    let ways = [(backwards.clone(), forwards.clone()), (forwards, backwards)];
    ways.into_iter().any(|(dark, bright)| {
        dark.clone().any(|moment| gauge.is_black(&moment.look))
            && gauge.is_black(ramp_end(look, dark, -1.0, gauge))
            && look.brightness < FADED * ramp_end(look, bright, 1.0, gauge).brightness
    })
}

/// Follows one picture for as long as its brightness keeps changing with the given sign.
fn ramp_end<'a>(
    start: &'a Look,
    side: impl Iterator<Item = &'a Moment>,
    sign: f64,
    gauge: Gauge,
) -> &'a Look {
    const LEAST_CHANGE: f64 = 0.01;
    const MAX_PAUSE: usize = 2;
    let (mut end, mut pause) = (start, 0);
    for Moment { look, .. } in side {
        if gauge.is_black(look) {
            return look;
        }
        if pause > MAX_PAUSE || !is_dimmed_copy(end, look) {
            break;
        }
        match sign * (look.brightness / end.brightness - 1.0) > LEAST_CHANGE {
            true => (end, pause) = (look, 0),
            false => pause += 1,
        }
    }
    end
}

/// Whether two pictures, neither of them black, differ in little but brightness.
fn is_dimmed_copy(a: &Look, b: &Look) -> bool {
    let distance = 2.0 - 2.0 * dot(&a.features, &b.features) / (a.brightness * b.brightness);
    let contrast = |look: &Look| look.contrast / look.brightness.powi(2) + LEAST_CONTRAST;
    distance < DIMMED_COPY * (contrast(a) + contrast(b))
}
