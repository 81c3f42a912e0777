//! Splits a still shot where a part of the picture changes: a new slide, someone crossing the view.
//!
//! Pictures are compared by the edges in their fine grids, which drifting light leaves alone. Cells
//! that change all the time, such as a presenter's inset, are left out. In the others the shot is a
//! series of *rests*, in which nothing changes, with *events* between them.

use std::ops::Range;

use super::scale::ValueRange;
use super::store::Entry;
use super::thumbnail::{FINE, Thumbnail};

const CELLS: usize = FINE * FINE;
/// A cell has changed if its edge differs by this share of the range of values,
const LEAST_CHANGE: f32 = 0.04;
/// and by this many times the median change from frame to frame, which is noise,
const NOISE_RATIO: f32 = 7.0;
/// and by this share of the edge itself on top, which a change of light explains.
const LIGHT_CHANGE: f32 = 0.3;
/// A picture has changed if this many of its cells have.
const MIN_CELLS: f64 = 5.0;
/// A cell is busy if it or a neighbour changes during this share of the shot.
const BUSY_TIME: f64 = 0.2;
/// A shot is brief if it has fewer frames than this, and less than half of the video's.
const BRIEF: usize = 500;
/// The fewest frames of an event.
const MIN_EVENT: usize = 10;
/// A picture adds to another if the cells that it changes held this share of their new edge energy.
const OVERWRITTEN: f32 = 0.2;

/// A shot is still if a share `area` of its cells is not busy, and a share `time` of it lies in
/// rests of at least `rest` frames. So must that share of its middle be: what keeps moving there is
/// the subject, as in an interview, and the subtitles about it are not.
struct Stillness {
    area: f64,
    time: f64,
    rest: usize,
}

const STILL: Stillness = Stillness { area: 0.6, time: 0.4, rest: 10 };
/// A brief shot of an edited video is about one thing, so it must be stiller to be split.
const FROZEN: Stillness = Stillness { area: 0.75, time: 0.95, rest: 10 };
/// At a frame a second, a slide lasts only a few frames.
const SLIDE_SHOW: Stillness = Stillness { rest: 3, ..FROZEN };

/// Each fine cell less the mean of those about it.
type Edges = [f32; CELLS];

/// A part of a shot, as positions among its entries.
#[derive(Default)]
pub(super) struct Segment {
    /// The frames that show it fully: the finished slide, or the peak of the event.
    pub(super) shown: Vec<usize>,
    pub(super) hidden: Vec<usize>,
}

/// Where, and by how much, a shot's pictures must differ to count as changed.
pub(super) struct ChangeDetector {
    range: ValueRange,
    /// The largest change of a cell that noise explains.
    noise: f32,
    is_still: [bool; CELLS],
    min_cells: usize,
}

/// A shot's detector, and its segments if it is still. `stretch` scales the area of the least change.
pub(super) fn split(
    shot: &[&Entry],
    range: ValueRange,
    stretch: f64,
    video_frames: usize,
) -> (ChangeDetector, Option<Vec<Segment>>) {
    let pictures = shot.iter().filter_map(|entry| entry.record.descriptor.picture());
    let edges: Vec<Edges> = pictures.map(|picture| edges(picture, range)).collect();
    let frames: Vec<usize> = shot.iter().map(|entry| entry.frames).collect();
    let mut detector = ChangeDetector {
        range,
        noise: NOISE_RATIO * median_change(&edges),
        is_still: [true; CELLS],
        min_cells: ((MIN_CELLS * stretch).ceil() as usize).clamp(1, CELLS + 1),
    };
    detector.leave_out_busy_cells(&edges, &frames);
    let is_brief = frames.iter().sum::<usize>() < BRIEF.min(video_frames / 2);
    let segments = detector.segments(&edges, &frames, is_brief);
    (detector, segments)
}

impl ChangeDetector {
    /// Whether a picture of this shot differs from one of another, in the cells still in both.
    pub(super) fn tells_apart(&self, own: &Thumbnail, other: &Self, theirs: &Thumbnail) -> bool {
        let (a, b) = (edges(own, self.range), edges(theirs, self.range));
        let changed = self.changed_cells(&a, &b).filter(|&cell| other.is_still[cell]);
        changed.filter(|&cell| other.differs(a[cell], b[cell])).count() >= self.min_cells
    }

    fn differs(&self, a: f32, b: f32) -> bool {
        self.differs_by(1.0, a, b)
    }

    /// Whether two edges differ by this share of the least change, and by more than noise.
    fn differs_by(&self, share: f32, a: f32, b: f32) -> bool {
        let lesser = if a.abs() < b.abs() { a.abs() } else { b.abs() };
        (a - b).abs() > self.noise.max(share * LEAST_CHANGE) + share * LIGHT_CHANGE * lesser
    }

    fn changed_cells(&self, a: &Edges, b: &Edges) -> impl Iterator<Item = usize> {
        (0..CELLS).filter(|&cell| self.is_still[cell] & self.differs(a[cell], b[cell]))
    }

    fn has_changed(&self, a: &Edges, b: &Edges) -> bool {
        self.changed_cells(a, b).count() >= self.min_cells
    }

    fn leave_out_busy_cells(&mut self, edges: &[Edges], frames: &[usize]) {
        // Each cell is compared with its value at its last change, so that slow motion adds up.
        // A cell that swings by half a change about that value makes a whole one from end to end.
        let (mut reference, mut busy) = (edges[0], [0.0f32; CELLS]);
        for (current, pair) in edges[1..].iter().zip(frames.windows(2)) {
            let mut changed = [0.0; CELLS];
            for cell in 0..CELLS {
                let differs = self.differs_by(0.5, reference[cell], current[cell]);
                changed[cell] = f32::from(differs);
                reference[cell] = if differs { current[cell] } else { reference[cell] };
            }
            let duration = pair[0].min(pair[1]) as f32;
            for (busy, near) in busy.iter_mut().zip(box_means(&changed)) {
                *busy += if near > 0.0 { duration } else { 0.0 };
            }
        }
        let limit = (BUSY_TIME * frames.iter().sum::<usize>() as f64) as f32;
        self.is_still = busy.map(|time| time <= limit);
    }

    /// None if the shot is not still.
    fn segments(&self, edges: &[Edges], frames: &[usize], is_brief: bool) -> Option<Vec<Segment>> {
        let duration = |part: &Range<usize>| frames[part.clone()].iter().sum::<usize>();
        let (runs, end) = (self.unchanged_runs(edges), edges.len());
        let area = self.still_area(0..FINE).min(self.still_area(FINE / 3..FINE - FINE / 3));
        let rules: &[Stillness] = if is_brief { &[FROZEN] } else { &[STILL, SLIDE_SHOW] };
        let rests = rules.iter().find_map(|rule| {
            let rests =
                Vec::from_iter(runs.iter().filter(|run| duration(run) >= rule.rest).cloned());
            let time =
                rests.iter().map(duration).sum::<usize>() as f64 / duration(&(0..end)) as f64;
            (area >= rule.area && time >= rule.time).then_some(rests)
        })?;
        let (mut segments, mut state) = (Vec::new(), Segment::default());
        for place in 0..=rests.len() {
            let (before, after) = (place.checked_sub(1).map(|i| &rests[i]), rests.get(place));
            let gap = before.map_or(0, |rest| rest.end)..after.map_or(end, |rest| rest.start);
            let from = &edges[before.map_or(gap.end, |rest| rest.end - 1)];
            let to = after.map_or(from, |rest| &edges[rest.start]);
            let is_long = duration(&gap) >= MIN_EVENT;
            match is_long.then(|| self.event_peak(edges, gap.clone(), from, to)).flatten() {
                Some(peak) => {
                    let hidden = gap.filter(|&entry| entry != peak).collect();
                    segments.push(Segment { shown: vec![peak], hidden });
                }
                None => state.hidden.extend(gap),
            }
            // Twice the change that ends a rest, so that a slow drift makes no new state.
            if self.changed_cells(from, to).count() >= 2 * self.min_cells {
                match self.adds_to(from, to) {
                    true => state.hidden.append(&mut state.shown),
                    false => segments.push(std::mem::take(&mut state)),
                }
            }
            state.shown.extend(after.cloned().unwrap_or_default());
        }
        segments.push(state);
        Some(segments)
    }

    /// The share of a square of cells that is not busy.
    fn still_area(&self, sides: Range<usize>) -> f64 {
        let cells = sides.clone().flat_map(|row| &self.is_still[row * FINE..][sides.clone()]);
        cells.filter(|&&is_still| is_still).count() as f64 / sides.len().pow(2) as f64
    }

    /// Cuts the shot wherever it has changed since the last such cut.
    fn unchanged_runs(&self, edges: &[Edges]) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (entry, current) in edges.iter().enumerate() {
            match runs.last_mut() {
                Some(run) if !self.has_changed(&edges[run.start], current) => run.end += 1,
                _ => runs.push(entry..entry + 1),
            }
        }
        runs
    }

    /// The frame that shows the most of what is in neither rest, nor in a blend of them.
    fn event_peak(
        &self,
        edges: &[Edges],
        gap: Range<usize>,
        from: &Edges,
        to: &Edges,
    ) -> Option<usize> {
        let novelty = |entry: usize| {
            let current = &edges[entry];
            let between =
                std::array::from_fn(|i| current[i].clamp(from[i].min(to[i]), from[i].max(to[i])));
            self.changed_cells(current, &between).count()
        };
        let (cells, peak) = gap.map(|entry| (novelty(entry), entry)).max()?;
        (cells >= self.min_cells).then_some(peak)
    }

    /// Whether the change fills only places that were empty, as when a slide is built in steps.
    fn adds_to(&self, from: &Edges, to: &Edges) -> bool {
        let energy =
            |edges: &Edges| self.changed_cells(from, to).map(|i| edges[i].powi(2)).sum::<f32>();
        energy(from) <= OVERWRITTEN * energy(to)
    }
}

fn edges(picture: &Thumbnail, range: ValueRange) -> Edges {
    let fine = picture.fine(range.low, range.span());
    let means = box_means(&fine);
    std::array::from_fn(|cell| fine[cell] - means[cell])
}

/// The mean of the 5 × 5 cells about each. The border cells repeat outwards.
fn box_means(grid: &[f32; CELLS]) -> [f32; CELLS] {
    let rows = grid.as_chunks::<FINE>().0;
    let mut means = [0.0; CELLS];
    for (row, out) in means.as_chunks_mut::<FINE>().0.iter_mut().enumerate() {
        let mut sums = [0.0; FINE + 4];
        for offset in 0..5 {
            let line = &rows[(row + offset).clamp(2, FINE + 1) - 2];
            (0..FINE).for_each(|col| sums[col + 2] += line[col]);
        }
        let (first, last) = (sums[2], sums[FINE + 1]);
        sums[..2].fill(first);
        sums[FINE + 2..].fill(last);
        *out = std::array::from_fn(|col| sums[col..col + 5].iter().sum::<f32>() / 25.0);
    }
    means
}

/// The median change of a cell from one frame to the next, over a few steps of the shot.
fn median_change(edges: &[Edges]) -> f32 {
    let steps = edges.windows(2).step_by(edges.len().div_ceil(5));
    let mut changes: Vec<f32> =
        steps.flat_map(|pair| (0..CELLS).map(|i| (pair[0][i] - pair[1][i]).abs())).collect();
    let middle = changes.len() / 2;
    if changes.is_empty() { 0.0 } else { *changes.select_nth_unstable_by(middle, f32::total_cmp).1 }
}
