//! Judges each frame by those before and after it: does it follow a cut, is it in a transition?

use super::gauge::Gauge;
use super::moment::{Grade, Look, Moment};
use super::transition::{dissolve, is_fading, is_flash};
use super::window::{REACH, Window, sides};

/// The steps on each side that measure the motion about a frame.
const NEAR: usize = 4;
/// Footage brought up from a lower frame rate repeats each picture up to this many times.
const MAX_HOLD: usize = 7;
/// A cut is this many times the (squared) steps about it.
const CUT_RATIO: f64 = 4.0;
/// Dropped frames jolt the picture. So a step within this share of the distance between unrelated
/// pictures is a cut only at a higher ratio, as when a slide changes.
const JOLT: f64 = 0.15;
const JOLT_RATIO: f64 = 36.0;
/// A step between held pictures is motion up to this share of that distance.
const HELD_MOTION: f64 = 0.35;
/// A step within this share of that distance repeats the picture.
const REPEAT: f64 = 1e-4;

/// A frame, and what its neighbours say of it.
#[derive(Clone, Debug)]
pub(super) struct Verdict {
    pub(super) moment: Moment,
    pub(super) grade: Grade,
    /// The distance within which a frame from elsewhere shows the same thing.
    pub(super) tolerance: f64,
    pub(super) follows_cut: bool,
}

/// The latest frames.
#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    window: Window,
}

impl Timeline {
    /// The number of frames so far.
    pub(super) fn len(&self) -> usize {
        self.window.back().map_or(0, |last| last.index + 1)
    }

    /// Adds a frame, and gives the verdict that was waiting for it.
    pub(super) fn push(&mut self, look: Look, timestamp: f64, gauge: Gauge) -> Option<Verdict> {
        let step = self.window.back().map_or(0.0, |last| last.look.distance(&look));
        self.window.push_back(Moment { index: self.len(), timestamp, look, step });
        if self.window.len() > 2 * REACH + 1 {
            self.window.pop_front();
        }
        Some(self.judge(self.window.len().checked_sub(REACH + 1)?, gauge))
    }

    /// The verdicts on the frames that are still waiting, were the video to end here.
    pub(super) fn waiting(&self, gauge: Gauge) -> impl Iterator<Item = Verdict> {
        let end = self.window.len();
        (end.saturating_sub(REACH)..end).map(move |at| self.judge(at, gauge))
    }

    fn judge(&self, at: usize, gauge: Gauge) -> Verdict {
        let moment = self.window[at].clone();
        let (before, look) = (&self.window[at.saturating_sub(1)].look, &moment.look);
        let motion = self.motion(at, gauge.unrelated(before, look), gauge);
        let tolerance = gauge.tolerance(look, motion);
        let is_picture = matches!(gauge, Gauge::Pictures);
        let dissolve = is_picture.then(|| dissolve(&self.window, at)).flatten();
        let is_passing = || is_fading(&self.window, at) || is_flash(&self.window, at);
        let grade = match gauge.is_black(look) {
            true => Grade::Black,
            false if dissolve.is_some() || (is_picture && is_passing()) => Grade::Transition,
            false => Grade::Clear,
        };
        let follows_cut = moment.step > gauge.longest_step(before, look, motion)
            || gauge.is_black(before) != gauge.is_black(look)
            || dissolve.is_some_and(|dissolve| dissolve.passes_halfway);
        Verdict { moment, grade, tolerance, follows_cut }
    }

    /// The longest step that the motion about `at` explains.
    fn motion(&self, at: usize, unrelated: f64, gauge: Gauge) -> f64 {
        let usual = self.usual_step(at);
        let held = match usual <= REPEAT * unrelated {
            true => (CUT_RATIO * self.recurring_step(at)).min(HELD_MOTION * unrelated),
            false => 0.0,
        };
        let jolt = match gauge {
            Gauge::Pictures => (JOLT_RATIO * usual).min(JOLT * unrelated),
            // Distinct shots can be that close in the caller's features.
            Gauge::Vectors { .. } => 0.0,
        };
        (CUT_RATIO * usual).max(held).max(jolt)
    }

    /// The second longest step near `at`: the longest may be another cut.
    fn usual_step(&self, at: usize) -> f64 {
        let near = sides(&self.window, at).into_iter().flat_map(|side| side.take(NEAR));
        let [_, second] = near.fold([0f64; 2], |[first, second], moment| {
            [first.max(moment.step), second.max(first.min(moment.step))]
        });
        second
    }

    /// The length of step that occurs on both sides of `at`, or on one where the video ends.
    fn recurring_step(&self, at: usize) -> f64 {
        let longest = sides(&self.window, at).into_iter().filter_map(|side| {
            let steps = side.filter(|moment| moment.index > 0).take(MAX_HOLD);
            let (count, longest) =
                steps.fold((0, 0f64), |(count, most), moment| (count + 1, most.max(moment.step)));
            (count == MAX_HOLD).then_some(longest)
        });
        longest.reduce(f64::min).unwrap_or(0.0)
    }
}
