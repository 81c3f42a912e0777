//! Which stored frame stands for each frame of the stream, as runs of consecutive frames.

/// Past this many runs, short ones join their neighbours.
const MAX_SPANS: usize = 1 << 17;

/// The frames from `start` to the next span. A stored frame starts a span that it owns itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) start: usize,
    /// The frame that stands for them. It is never later than `start`.
    pub(super) owner: usize,
    follows_cut: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Spans {
    spans: Vec<Span>,
    /// The number that the last coarsening left.
    coarsened: usize,
}

impl Spans {
    /// Records the next frame of the stream.
    pub(super) fn push(&mut self, frame: usize, owner: usize, follows_cut: bool) {
        if self.spans.last().is_some_and(|last| last.owner == owner) {
            return;
        }
        if self.spans.len() >= MAX_SPANS.max(2 * self.coarsened) {
            self.coarsen(frame);
        }
        self.spans.push(Span { start: frame, owner, follows_cut });
    }

    /// Gives all that the stored frame `from` stands for to the earlier stored frame `to`.
    pub(super) fn hand_over(&mut self, from: usize, to: usize) {
        let place = self.containing(from);
        self.spans[place].owner = to;
    }

    /// Every span, with an owner that is still stored.
    pub(super) fn resolved(&mut self) -> &[Span] {
        for place in 0..self.spans.len() {
            self.spans[place].owner = self.spans[self.containing(self.spans[place].owner)].owner;
        }
        &self.spans
    }

    fn containing(&self, frame: usize) -> usize {
        self.spans.partition_point(|span| span.start <= frame) - 1
    }

    /// Halves the spans that can go, shortest first. A cut outlasts the other boundaries.
    fn coarsen(&mut self, end: usize) {
        const CUT_WEIGHT: usize = 64;
        self.resolved();
        let can_go = |spans: &[Span]| spans.iter().filter(|span| span.owner != span.start).count();
        let target = can_go(&self.spans) / 2;
        let mut longest = 2;
        while can_go(&self.spans) > target {
            let mut kept = vec![self.spans[0]];
            for (place, span) in self.spans.iter().enumerate().skip(1) {
                let next = self.spans.get(place + 1).map_or(end, |next| next.start);
                let joined = next - kept[kept.len() - 1].start;
                let weight = if span.follows_cut { CUT_WEIGHT } else { 1 };
                if span.owner == span.start || joined * weight > longest {
                    kept.push(*span);
                }
            }
            self.spans = kept;
            longest *= 2;
        }
        self.coarsened = self.spans.len();
    }
}
