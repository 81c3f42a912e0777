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
    let mut top_k = TopK::new(Side::Nearest, count);
    entries.drain(..).for_each(|(key, index)| top_k.offer(index, key));
    entries.extend(top_k.finish().map(|(index, key)| (key, index)));
    entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
}

/// Chooses among the candidates offered to it, whatever their order.
pub(crate) struct TopK {
    sign: f64,
    wanted: usize,
    /// The `wanted` least keys, rising.
    least_keys: Vec<f64>,
    /// The greatest key that could still tie for the last place.
    threshold: f64,
    entries: Vec<(f64, u32)>,
}

impl TopK {
    /// `wanted` must be at least 1.
    pub(crate) fn new(side: Side, wanted: usize) -> Self {
        let (least_keys, entries) = Default::default();
        Self { sign: side.sign().into(), wanted, least_keys, threshold: f64::INFINITY, entries }
    }

    /// Whether a candidate at this squared distance could be chosen.
    #[inline(always)]
    pub(crate) fn admits(&self, distance: f64) -> bool {
        self.sign * distance <= self.threshold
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
        if self.least_keys.get(self.wanted - 1).is_none_or(|&last| key < last) {
            self.enter(index, key);
        }
    }

    fn enter(&mut self, index: u32, key: f64) {
        self.entries.push((key, index));
        self.least_keys.insert(self.least_keys.partition_point(|&leader| leader <= key), key);
        self.least_keys.truncate(self.wanted);
        if let Some(last) = self.least_keys.get(self.wanted - 1) {
            self.threshold = last + TIE * last.abs();
        }
    }

    /// The chosen indices with their squared distances. The ranking is then empty, for reuse.
    pub(crate) fn finish(&mut self) -> impl Iterator<Item = (u32, f64)> {
        let threshold = std::mem::replace(&mut self.threshold, f64::INFINITY);
        self.entries.retain(|entry| entry.0 <= threshold);
        if self.entries.len() > self.wanted {
            let last = self.least_keys[self.wanted - 1];
            let tied = |key: f64| key >= last - TIE * last.abs();
            self.entries.select_nth_unstable_by_key(self.wanted, |&(key, at)| (tied(key), at));
            self.entries.truncate(self.wanted);
        }
        self.least_keys.clear();
        let sign = self.sign;
        self.entries.drain(..).map(move |(key, index)| (index, sign * key))
    }
}
