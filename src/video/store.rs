//! A bounded number of frames that stand for the whole stream.
//!
//! When there are too many, the most alike neighbours within a shot are merged. Whole shots are
//! merged, each into the one most like it, only when every shot is down to one frame. So a short
//! shot stays for as long as nothing else looks like it.

use std::ops::Range;

use super::embedding::Embedding;
use super::record::{Grade, Record};
use super::scale::Scale;
use super::timeline::Judged;
use crate::neighbors::{Search, nearest};
use crate::run::{Result, Run};

/// A stored frame.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) record: Record,
    /// A position in `Store::shots`.
    pub(super) shot: usize,
    /// The frames that it stands for, their number and their total weight.
    pub(super) spans: Vec<Range<usize>>,
    pub(super) frames: usize,
    pub(super) weight: f64,
}

#[derive(Clone, Copy, Debug)]
struct Shot {
    start: usize,
    /// The highest `Thumbnail::peak` of its clear frames.
    peak: f64,
}

/// Two entries that could be merged, and what that would lose.
struct Merge {
    cost: f64,
    pair: [usize; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Store {
    capacity: usize,
    /// In time order.
    entries: Vec<Entry>,
    shots: Vec<Shot>,
}

impl Store {
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, entries: Vec::new(), shots: Vec::new() }
    }

    /// The most entries at any time. The excess over the capacity is merged in one batch.
    pub(super) fn limit(&self) -> usize {
        self.capacity + self.capacity / 4 + 64
    }

    pub(super) fn add(&mut self, Judged { record, starts_shot }: Judged) {
        if starts_shot {
            self.shots.push(Shot { start: record.index, peak: 0.0 });
        }
        let shot = self.shots.len() - 1;
        if let Some(picture) = record.descriptor.picture().filter(|_| record.grade == Grade::Clear)
        {
            self.shots[shot].peak = self.shots[shot].peak.max(picture.peak);
        }
        let spans = std::iter::once(record.index..record.index + 1).collect();
        self.entries.push(Entry { shot, spans, frames: 1, weight: record.weight, record });
    }

    /// Merges entries, if there is no room for another.
    pub(super) fn make_room(&mut self, scale: &Scale) -> Result<()> {
        if self.entries.len() >= self.limit() {
            self.shrink(scale, &Run::new().with_threads(1))?;
        }
        Ok(())
    }

    /// The entries with their final grades, and the first frame of each shot.
    pub(super) fn finish(mut self, scale: &Scale, run: &Run) -> Result<(Vec<Entry>, Vec<usize>)> {
        self.shrink(scale, run)?;
        // What is blank is known only now that the whole range of values is.
        for Entry { record, .. } in &mut self.entries {
            record.grade = final_grade(record, scale);
        }
        let is_blank = |shot: &Shot| scale.value_range().is_some_and(|r| r.is_blank(shot.peak));
        if !self.shots.iter().all(is_blank) {
            self.shots.retain(|shot| !is_blank(shot));
            self.shots[0].start = 0;
        }
        Ok((self.entries, self.shots.iter().map(|shot| shot.start).collect()))
    }

    fn shrink(&mut self, scale: &Scale, run: &Run) -> Result<()> {
        while self.entries.len() > self.capacity {
            let mut merges = self.merges_within_shots(scale);
            if merges.is_empty() {
                merges = self.merges_of_shots(scale, run)?;
            }
            merges.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            merges.truncate(self.entries.len() - self.capacity);
            self.apply(&merges, scale);
        }
        Ok(())
    }

    fn merges_within_shots(&self, scale: &Scale) -> Vec<Merge> {
        let pairs = (1..self.entries.len()).map(|second| [second - 1, second]);
        let within = pairs.filter(|&[a, b]| self.entries[a].shot == self.entries[b].shot);
        let merge = |pair: [usize; 2]| {
            let [a, b] = pair.map(|entry| &self.entries[entry]);
            // Ward's criterion, which spreads the entries over a shot's length and its changes.
            let size = (a.frames * b.frames) as f64 / (a.frames + b.frames) as f64;
            let distance = scale.dissimilarity(&a.record.descriptor, &b.record.descriptor);
            let are_clear = a.record.grade.max(b.record.grade) == Grade::Clear;
            Merge { cost: if are_clear { size * distance } else { 0.0 }, pair }
        };
        within.map(merge).collect()
    }

    fn merges_of_shots(&self, scale: &Scale, run: &Run) -> Result<Vec<Merge>> {
        let embedding = Embedding::new(&self.entries, scale, run)?;
        let all = Vec::from_iter(0..self.entries.len());
        let neighbors = nearest(&embedding.samples(&all, run)?, 1, Search::Auto, run)?;
        let merge = |entry: usize| {
            let neighbor = neighbors.of(entry)[0];
            Merge { cost: neighbor.squared_distance, pair: [entry, neighbor.index] }
        };
        Ok(all.into_iter().map(merge).collect())
    }

    /// The better frame of each pair takes in the other. A pair that has lost one is skipped.
    fn apply(&mut self, merges: &[Merge], scale: &Scale) {
        for &Merge { pair, .. } in merges {
            let [a, b] = self.entries.get_disjoint_mut(pair).expect("a pair is two entries");
            if a.frames == 0 || b.frames == 0 {
                continue;
            }
            let rank = |entry: &Entry| {
                (
                    std::cmp::Reverse(final_grade(&entry.record, scale)),
                    entry.record.merit(),
                    entry.frames,
                )
            };
            if rank(b) > rank(a) { b.absorb(a) } else { a.absorb(b) }
        }
        self.entries.retain(|entry| entry.frames > 0);
    }
}

impl Entry {
    fn absorb(&mut self, other: &mut Self) {
        self.frames += std::mem::take(&mut other.frames);
        self.weight += other.weight;
        if self.spans.len() < other.spans.len() {
            std::mem::swap(&mut self.spans, &mut other.spans);
        }
        for span in other.spans.drain(..) {
            match self.spans.last_mut() {
                Some(last) if last.end == span.start => last.end = span.end,
                Some(last) if last.start == span.end => last.start = span.start,
                _ => self.spans.push(span),
            }
        }
    }
}

fn final_grade(record: &Record, scale: &Scale) -> Grade {
    if record.weight == 0.0 {
        return Grade::Unwanted;
    }
    let picture = scale.value_range().zip(record.descriptor.picture());
    record.grade.max(picture.map_or(Grade::Clear, |(range, picture)| range.grade(picture)))
}
