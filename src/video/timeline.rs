//! Cuts the stream into shots, and grades each frame by those before and after it.

use std::collections::VecDeque;

use super::features::mean;
use super::record::{Grade, Record};
use super::scale::Scale;
use super::thumbnail::Thumbnail;
use super::transition::{blend, flash, is_blurred};

/// A frame is judged once this many have followed it, and leaves after as many again.
pub(super) const REACH: usize = 64;
/// The steps on each side that measure the motion about a frame.
const MOTION_REACH: usize = 4;
/// The feature vectors on each side whose means are compared.
const SHIFT_REACH: usize = 5;
/// Animation, and footage brought up from a lower frame rate, hold a picture for this many frames.
const MAX_HOLD: usize = 7;
/// The longest step from one held picture to the next.
const HELD_MOTION: f64 = 0.35;
/// A cut changes at least this share of a picture. Less is left to `local_change`.
const CUT_AREA: f64 = 0.15;
/// Fewer frames than this between two blends are the middle of one, as in a dip to black.
const MIN_PAUSE: usize = 4;

/// When a step, measured as a dissimilarity, is a cut.
struct CutRule {
    /// The least excess of the step over the motion about it.
    least: f64,
    /// The least product of that excess and the step's ratio to the motion. A small step must stand
    /// far out, and a large one only a little.
    salience: f64,
    /// The least such ratio.
    ratio: f64,
    /// A step this long is a cut whatever the motion.
    certain: f64,
}

/// A graded frame, as it leaves the timeline.
pub(super) struct Judged {
    pub(super) record: Record,
    /// A transition belongs to the shot before it.
    pub(super) starts_shot: bool,
}

#[derive(Clone, Debug)]
struct Slot {
    record: Record,
    /// A cut comes just before it, or a blend passes through it.
    is_boundary: bool,
}

/// The latest frames.
#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    window: VecDeque<Slot>,
    /// The last clear frame to leave, and whether a boundary has left since.
    last_clear: Option<Record>,
    is_past_boundary: bool,
}

impl Timeline {
    /// Adds a frame, and gives the one that makes room for it.
    pub(super) fn push(&mut self, record: Record, scale: &Scale) -> Option<Judged> {
        self.window.push_back(Slot { record, is_boundary: false });
        self.judge(self.window.len().checked_sub(REACH + 1)?, scale);
        if self.window.len() > 2 * REACH { self.pop(scale) } else { None }
    }

    /// The frames that are left, at the end of the video.
    pub(super) fn finish(mut self, scale: &Scale) -> impl Iterator<Item = Judged> {
        let end = self.window.len();
        (end.saturating_sub(REACH)..end).for_each(|at| self.judge(at, scale));
        std::iter::from_fn(move || self.pop(scale))
    }

    fn pop(&mut self, scale: &Scale) -> Option<Judged> {
        let Slot { record, is_boundary } = self.window.pop_front()?;
        self.is_past_boundary |= is_boundary;
        let mut starts_shot = record.index == 0;
        if record.grade == Grade::Clear {
            let before = self.last_clear.replace(record.clone());
            starts_shot |= std::mem::take(&mut self.is_past_boundary)
                && before.is_some_and(|before| is_new_view(&before, &record, scale));
        }
        Some(Judged { record, starts_shot })
    }

    fn judge(&mut self, at: usize, scale: &Scale) {
        if self.window[at].record.grade == Grade::Clear {
            self.find_transition(at, scale);
        }
        let is_flash = |at: usize| self.window[at].record.grade == Grade::Flash;
        if at > 0
            && !is_flash(at - 1)
            && !is_flash(at)
            && (self.is_cut(at, scale) || self.is_shift(at, scale))
        {
            self.window[at].is_boundary = true;
        }
    }

    /// Grades all the frames of a transition that includes `at`.
    fn find_transition(&mut self, at: usize, scale: &Scale) {
        let Some(range) = scale.value_range() else { return };
        let pictures: Vec<&Thumbnail> =
            self.window.iter().filter_map(|slot| slot.record.descriptor.picture()).collect();
        let previous = self.window[at.saturating_sub(1)].record.grade;
        // The top of a fade is no flash.
        let flash = flash(&pictures, at, range).filter(|_| previous != Grade::Blended);
        let (frames, grade) = if let Some(frames) = flash {
            (frames, Grade::Flash)
        } else if let Some(frames) = blend(&pictures, at, range) {
            let mut earlier = frames.start.saturating_sub(MIN_PAUSE)..frames.start;
            let joined = earlier.find(|&i| self.window[i].record.grade == Grade::Blended);
            // A shot that fades in and straight out again keeps its brightest frame.
            let is_dip = pictures[frames.start - 1].variance < pictures[frames.end].variance;
            (joined.filter(|_| is_dip).unwrap_or(frames.start)..frames.end, Grade::Blended)
        } else if is_blurred(&pictures, at, range, previous == Grade::Blurred) {
            (at..at + 1, Grade::Blurred)
        } else {
            return;
        };
        self.window.range_mut(frames).for_each(|slot| slot.record.grade = grade);
        self.window[at].is_boundary = grade == Grade::Blended;
    }

    /// Whether the mean of noisy feature vectors shifts at `at`, though no single step stands out.
    fn is_shift(&self, at: usize, scale: &Scale) -> bool {
        let Scale::Features(space) = scale else { return false };
        if at < 2 * SHIFT_REACH || at + 2 * SHIFT_REACH > self.window.len() {
            return false;
        }
        let mean_from = |start: usize| {
            let slots = self.window.range(start..start + SHIFT_REACH);
            mean(slots.map(|slot| slot.record.descriptor.vector()))
        };
        let shift = |at: usize| space.dissimilarity(&mean_from(at - SHIFT_REACH), &mean_from(at));
        let (own, rule) = (shift(at), cut_rule(scale));
        let is_salient = || {
            let motion = shift(at - SHIFT_REACH).max(shift(at + SHIFT_REACH));
            own - motion > rule.least && own > (1.0 + rule.ratio) * motion
        };
        let mut near = (at + 1 - SHIFT_REACH..at + SHIFT_REACH).filter(|&other| other != at);
        own > rule.least && is_salient() && near.all(|other| shift(other) < own)
    }

    /// Whether the step into `at` is far longer than the motion about it.
    fn is_cut(&self, at: usize, scale: &Scale) -> bool {
        let (rule, end) = (cut_rule(scale), self.window.len());
        let between = |a: usize, b: usize| {
            scale
                .dissimilarity(&self.window[a].record.descriptor, &self.window[b].record.descriptor)
        };
        let direct = between(at - 1, at);
        if direct <= rule.least || direct > rule.certain {
            return direct > rule.certain;
        }
        // The nearest pair across it, so that one odd frame makes no cut.
        let step = (direct.min(between(at.saturating_sub(2), at)))
            .min(between(at - 1, (at + 1).min(end - 1)));
        let steps = |reach: usize| {
            let sides = [at.saturating_sub(reach).max(1)..at, at + 1..end.min(at + reach + 1)];
            sides.map(|side| side.map(|to| between(to - 1, to)).collect::<Vec<f64>>())
        };
        let is_salient = |motion: f64| {
            step - motion > rule.least
                && step > rule.ratio * motion
                && (step - motion) * step > rule.salience * motion
        };
        // The second longest step nearby, because the longest may be another cut.
        let mut near = steps(MOTION_REACH).concat();
        near.sort_by(|a, b| b.total_cmp(a));
        // Held pictures: steps of about this length recur on both sides.
        let is_held = || {
            let sides = steps(MAX_HOLD).into_iter().filter(|side| side.len() == MAX_HOLD);
            let longest = sides.map(|side| side.into_iter().fold(0.0, f64::max));
            longest.reduce(f64::min).is_some_and(|recurring| step < 3.0 * recurring)
        };
        is_salient(near.get(1).or(near.first()).copied().unwrap_or(0.0))
            && !(step < HELD_MOTION && is_held())
    }
}

fn cut_rule(scale: &Scale) -> CutRule {
    match scale {
        Scale::Pictures(_) => CutRule { least: 0.1, salience: 2.0, ratio: 1.0, certain: 0.8 },
        // Noise may be most of the variance. In few dimensions two shots are often close, and steps
        // of noise vary widely.
        Scale::Features(space) => CutRule {
            least: (0.015 * space.dim() as f64).min(0.15),
            salience: 0.3,
            ratio: 1.0 + 12.0 / space.dim() as f64,
            certain: f64::INFINITY,
        },
    }
}

/// Whether the frames on the two sides of a boundary differ enough to be two shots.
fn is_new_view(before: &Record, after: &Record, scale: &Scale) -> bool {
    let (least, [a, b]) = (cut_rule(scale).least, [&before.descriptor, &after.descriptor]);
    let (Some(range), Some(a), Some(b)) = (scale.value_range(), a.picture(), b.picture()) else {
        return scale.dissimilarity(a, b) > least;
    };
    // A picture that slowly dims or brightens is still the same shot.
    let [pattern, color] = range.differences(a, b);
    let change = if after.index == before.index + 1 { pattern + color } else { pattern };
    change > least && a.changed_area(b, range.noise()) >= CUT_AREA
}
