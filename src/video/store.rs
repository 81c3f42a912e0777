//! A fixed number of frames that stand for the whole stream.
//!
//! When it is full, the frame that is nearest to an earlier one is folded into it. Age and
//! duration play no part, so a short shot stays for as long as nothing else looks like it.

use super::moment::{Grade, Look, Moment};
use super::spans::Spans;
use super::timeline::Verdict;
use crate::linalg::simd::vectorized;

/// Sums over this many parts of a vector make its sketch, which the search for the nearest reads.
const SKETCH: usize = 24;
/// The best matches by sketch that are then compared in full.
const SHORTLIST: usize = 8;
/// Losing the last frame of a scene costs this many times as much as thinning one.
const SCENE_COST: f64 = 16.0;

/// A stored frame.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) moment: Moment,
    pub(super) grade: Grade,
    /// Shared by the frames of a shot, and by those of any shot that repeats it.
    pub(super) scene: usize,
    /// The number of frames that it stands for.
    pub(super) frames: usize,
    pub(super) tolerance: f64,
    nearest: Option<Link>,
}

/// An earlier entry of the same grade. The link is stale once another frame has taken the slot.
#[derive(Clone, Copy, Debug)]
struct Link {
    slot: usize,
    index: usize,
    distance: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Store {
    capacity: usize,
    entries: Vec<Entry>,
    /// What folding each entry would lose.
    costs: Vec<f64>,
    /// One column for each part of the sketch, so that the search vectorises.
    sketches: [Vec<f32>; SKETCH],
    spans: Spans,
    scene: usize,
    /// The slot that stands for the latest frame.
    latest: usize,
}

impl Store {
    pub(super) fn new(capacity: usize) -> Self {
        let (entries, costs, sketches, spans) = Default::default();
        Self { capacity, entries, costs, sketches, spans, scene: 0, latest: 0 }
    }

    pub(super) fn add(&mut self, Verdict { moment, grade, tolerance, follows_cut }: Verdict) {
        let index = moment.index;
        if follows_cut {
            self.scene = index;
        }
        let mut entry =
            Entry { moment, grade, scene: self.scene, frames: 1, tolerance, nearest: None };
        entry.nearest = self.nearest(&entry, self.latest);
        self.recognise_scene(&mut entry);
        self.latest = self.place(entry);
        self.spans.push(index, self.entries[self.latest].moment.index, follows_cut);
    }

    /// The entries in time order, and the frames that each stands for.
    pub(super) fn finish(mut self) -> (Vec<Entry>, Spans) {
        self.entries.sort_by_key(|entry| entry.moment.index);
        (self.entries, self.spans)
    }

    /// Joins the current scene to an earlier one, if the frame could as well have followed it.
    fn recognise_scene(&mut self, entry: &mut Entry) {
        let Some(link) = entry.nearest.filter(|_| entry.grade != Grade::Transition) else { return };
        let Entry { scene, tolerance, .. } = self.entries[link.slot];
        if scene != self.scene && link.distance <= tolerance.min(entry.tolerance) {
            let members = self.entries.iter_mut().filter(|other| other.scene == self.scene);
            members.for_each(|member| member.scene = scene);
            (entry.scene, self.scene) = (scene, scene);
        }
    }

    /// Stores the entry or folds it, and gives the slot that now stands for it.
    fn place(&mut self, entry: Entry) -> usize {
        let (cost, sketch) = (self.cost(&entry), sketch(&entry.moment.look));
        if self.entries.len() < self.capacity {
            self.sketches.iter_mut().zip(sketch).for_each(|(column, value)| column.push(value));
            self.costs.push(cost);
            self.entries.push(entry);
            return self.entries.len() - 1;
        }
        let (slot, heir) = self.cheapest();
        if let Some(link) = entry.nearest.filter(|_| cost <= self.costs[slot]) {
            self.entries[link.slot].frames += 1;
            return link.slot;
        }
        let folded = std::mem::replace(&mut self.entries[slot], entry);
        self.entries[heir.slot].frames += folded.frames;
        self.spans.hand_over(folded.moment.index, heir.index);
        self.sketches.iter_mut().zip(sketch).for_each(|(column, value)| column[slot] = value);
        self.costs[slot] = cost;
        slot
    }

    /// The entry that is least missed, and where it would go. A stale cost is too low, if
    /// anything, so it is renewed only when it comes first.
    fn cheapest(&mut self) -> (usize, Link) {
        loop {
            let mut slot = 0;
            let mut least = f64::INFINITY;
            for (other, &cost) in self.costs.iter().enumerate() {
                if cost < least {
                    (slot, least) = (other, cost);
                }
            }
            let link = self.entries[slot].nearest.expect("only the first of a grade has no link");
            if self.entries[link.slot].moment.index == link.index {
                return (slot, link);
            }
            self.entries[slot].nearest = self.nearest(&self.entries[slot], slot);
            self.costs[slot] = self.cost(&self.entries[slot]);
        }
    }

    fn cost(&self, entry: &Entry) -> f64 {
        entry.nearest.map_or(f64::INFINITY, |link| match entry.grade {
            Grade::Clear if entry.scene != self.entries[link.slot].scene => {
                link.distance * SCENE_COST
            }
            Grade::Clear => link.distance,
            Grade::Transition | Grade::Black => link.distance / SCENE_COST,
        })
    }

    /// The nearest earlier entry of the same grade, among the shortlist and the slot `likely`.
    fn nearest(&self, entry: &Entry, likely: usize) -> Option<Link> {
        let can_take = |slot: usize| {
            (self.entries.get(slot)).is_some_and(|other| {
                other.grade == entry.grade && other.moment.index < entry.moment.index
            })
        };
        let mut shortlist: Vec<(f32, usize)> = Vec::with_capacity(SHORTLIST + 1);
        for (slot, rough) in self.sketch_distances(&entry.moment.look).into_iter().enumerate() {
            if shortlist.get(SHORTLIST - 1).is_none_or(|last| rough < last.0) && can_take(slot) {
                shortlist.insert(shortlist.partition_point(|kept| kept.0 <= rough), (rough, slot));
                shortlist.truncate(SHORTLIST);
            }
        }
        let listed = shortlist.into_iter().map(|(_, slot)| slot);
        let links = can_take(likely).then_some(likely).into_iter().chain(listed).map(|slot| {
            let Moment { index, look, .. } = &self.entries[slot].moment;
            Link { slot, index: *index, distance: look.distance(&entry.moment.look) }
        });
        links.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn sketch_distances(&self, look: &Look) -> Vec<f32> {
        let mut distances = vec![0.0; self.entries.len()];
        vectorized(
            #[inline(always)]
            || {
                for (column, own) in self.sketches.iter().zip(sketch(look)) {
                    for (distance, other) in distances.iter_mut().zip(column) {
                        *distance += (other - own) * (other - own);
                    }
                }
            },
        );
        distances
    }
}

fn sketch(look: &Look) -> [f32; SKETCH] {
    let mut parts = look.features.chunks(look.features.len().div_ceil(SKETCH));
    std::array::from_fn(|_| parts.next().map_or(0.0, |part| part.iter().sum::<f64>() as f32))
}
