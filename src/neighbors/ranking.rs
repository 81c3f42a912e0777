//! The nearest or farthest few by exact distance, and the rule that breaks their ties.

/// Squared distances within this share of each other tie, and the lower index wins. Changing the
/// data's unit or origin rounds it, which must not reorder samples that were equally far.
pub(super) const TIE: f64 = 1e-8;

/// Which neighbours are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    Nearest,
    Farthest,
}

impl Side {
    /// A squared distance times this is a *key*: on either side, the least keys are wanted.
    #[inline(always)]
    pub(crate) fn sign(self) -> f32 {
        match self {
            Self::Nearest => 1.0,
            Self::Farthest => -1.0,
        }
    }
}

/// Keeps the `count` least `(key, index)` entries, in rising order of key. Of those that tie for
/// the last places, the lowest indices stay.
pub(crate) fn keep_least(entries: &mut Vec<(f64, u32)>, count: usize) {
    if count == 0 {
        return entries.clear();
    }
    // In this order each offer goes to the end.
    entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut ranking = Ranking::new(Side::Nearest, count);
    entries.drain(..).for_each(|(key, index)| ranking.offer(index, key));
    entries.extend(ranking.finish().map(|(index, key)| (key, index)));
    entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
}

/// Chooses among the candidates offered to it, whatever their order.
pub(crate) struct Ranking {
    sign: f64,
    wanted: usize,
    /// The `wanted` least keys, rising.
    leaders: Vec<f64>,
    /// The greatest key that could still tie for the last place.
    bar: f64,
    entries: Vec<(f64, u32)>,
}

impl Ranking {
    /// `wanted` must be at least 1.
    pub(crate) fn new(side: Side, wanted: usize) -> Self {
        let (leaders, entries) = Default::default();
        Self { sign: side.sign().into(), wanted, leaders, bar: f64::INFINITY, entries }
    }

    /// Whether a candidate at this squared distance could be chosen.
    #[inline(always)]
    pub(crate) fn admits(&self, distance: f64) -> bool {
        self.sign * distance <= self.bar
    }

    #[inline(always)]
    pub(crate) fn offer(&mut self, index: u32, distance: f64) {
        if self.admits(distance) {
            self.enter(index, self.sign * distance);
        }
    }

    /// Like [`Self::offer`] where indices only rise, so that a mass of ties is never stored.
    pub(crate) fn offer_in_order(&mut self, index: u32, distance: f64) {
        let key = self.sign * distance;
        if self.leaders.get(self.wanted - 1).is_none_or(|&last| key < last) {
            self.enter(index, key);
        }
    }

    fn enter(&mut self, index: u32, key: f64) {
        self.entries.push((key, index));
        self.leaders.insert(self.leaders.partition_point(|&leader| leader <= key), key);
        self.leaders.truncate(self.wanted);
        if let Some(last) = self.leaders.get(self.wanted - 1) {
            self.bar = last + TIE * last.abs();
        }
    }

    /// The chosen indices with their squared distances. The ranking is then empty, for reuse.
    pub(crate) fn finish(&mut self) -> impl Iterator<Item = (u32, f64)> {
        let bar = std::mem::replace(&mut self.bar, f64::INFINITY);
        self.entries.retain(|entry| entry.0 <= bar);
        if self.entries.len() > self.wanted {
            let last = self.leaders[self.wanted - 1];
            let tied = |key: f64| key >= last - TIE * last.abs();
            self.entries.select_nth_unstable_by_key(self.wanted, |&(key, at)| (tied(key), at));
            self.entries.truncate(self.wanted);
        }
        self.leaders.clear();
        let sign = self.sign;
        self.entries.drain(..).map(move |(key, index)| (index, sign * key))
    }
}
