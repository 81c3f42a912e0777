//! For each sample, those that the estimates cannot rule out as its nearest or farthest.
//!
//! A list holds every key within the tolerance of its last wanted place. What it holds in the end
//! does not depend on the order of the offers, so any thread may make them.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::products::{LANES, Lanes, line_by_line};
use super::tiles::lanes_where;
use super::tolerance::Tolerance;
use super::{Panel, Quantized, Side, TILE_ROWS, Tile, TileSpace};
use crate::linalg::simd::vectorized;
use crate::run::{Result, memory};

/// Candidates that a list has room for, beyond those wanted.
const SPARE_ROOM: usize = 120;

/// A key, and the sample that has it.
type Candidate = (f32, u32);

pub(crate) struct Shortlists<'a> {
    pub(crate) side: Side,
    pub(crate) wanted: usize,
    room: usize,
    queries: &'a Quantized,
    tolerance: Tolerance,
    /// The bits of the greatest key that each list still takes. A stale value is only too lenient.
    limits: Vec<AtomicU32>,
    /// Each in rising order.
    lists: Vec<Mutex<Vec<Candidate>>>,
}

impl<'a> Shortlists<'a> {
    /// An empty list for each of `queries`. `wanted` must be at least 1.
    pub(crate) fn new(
        queries: &'a Quantized,
        side: Side,
        wanted: usize,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let count = queries.count();
        memory::ensure::<Candidate>(&[count, 2 * wanted + 8], "the search for neighbours")?;
        let limits = (0..count).map(|_| AtomicU32::new(f32::INFINITY.to_bits())).collect();
        let lists = (0..count).map(|_| Mutex::default()).collect();
        Ok(Self { side, wanted, room: wanted + SPARE_ROOM, queries, tolerance, limits, lists })
    }

    /// Gives each list room for only this many extra candidates.
    pub(crate) fn with_spare_room(self, spare: usize) -> Self {
        Self { room: self.wanted + spare, ..self }
    }

    /// Offers the `rows` of `targets`, from the same quantiser, to the queries, at most [`LANES`] of them.
    pub(crate) fn fill(&self, targets: &Quantized, rows: &[u32], space: &mut TileSpace) {
        let lanes: [u32; LANES] = std::array::from_fn(|lane| lane as u32);
        let panel = Panel::new(self.queries, &lanes[..self.queries.count()]);
        for (step, rows) in rows.chunks(TILE_ROWS).enumerate() {
            let tile = panel.tile(targets, rows, space);
            if step == 0 {
                self.tighten(&tile);
            }
            self.screen(&tile, false);
        }
    }

    /// The greatest key that a sample's list still takes.
    #[inline(always)]
    pub(crate) fn limit(&self, query: u32) -> f32 {
        f32::from_bits(self.limits[query as usize].load(Relaxed))
    }

    /// The limit of each lane.
    #[inline(always)]
    pub(crate) fn limits(&self, lanes: &[u32]) -> [f32; LANES] {
        let mut limits = [f32::NEG_INFINITY; LANES];
        limits.iter_mut().zip(lanes).for_each(|(limit, &query)| *limit = self.limit(query));
        limits
    }

    /// The greatest limit among some samples.
    #[inline(always)]
    pub(crate) fn greatest_limit(&self, queries: &[u32]) -> f32 {
        let limits = self.limits(queries);
        limits
            .into_iter()
            .fold(f32::NEG_INFINITY, |most, limit| if limit > most { limit } else { most })
    }

    /// A sample's candidates, best estimate first.
    pub(crate) fn of(&self, query: u32) -> MutexGuard<'_, Vec<Candidate>> {
        self.lists[query as usize].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The greatest key that a true neighbour can have. It exceeds the limit of a full list.
    pub(crate) fn ceiling(&self, query: u32) -> f32 {
        let last = self.of(query).get(self.wanted - 1).copied();
        last.map_or(f32::INFINITY, |last| self.limit_behind(query, last.0))
    }

    /// Whether the list ran out of room, and so may lack a true neighbour.
    pub(crate) fn overflowed(&self, list: &[Candidate]) -> bool {
        list.len() == self.room
    }

    /// Finds the lanes' best keys in a tile, all lanes at once, and lowers their limits to match.
    /// That spares them the many offers that a lenient limit lets through.
    pub(crate) fn tighten(&self, tile: &Tile) {
        if tile.rows.len() < self.wanted {
            return;
        }
        let sign = self.side.sign();
        let mut best = vec![Lanes([f32::INFINITY; LANES]); self.wanted];
        vectorized(
            #[inline(always)]
            || {
                for line in tile.lines.iter() {
                    let mut carried = [0.0; LANES];
                    for lane in 0..LANES {
                        let key = sign * line.0[lane];
                        carried[lane] = if key < f32::INFINITY { key } else { f32::INFINITY };
                    }
                    for place in &mut best {
                        line_by_line();
                        let held = place.0;
                        for lane in 0..LANES {
                            let (a, b) = (held[lane], carried[lane]);
                            place.0[lane] = a.min(b);
                            carried[lane] = if a > b { a } else { b };
                        }
                    }
                }
            },
        );
        for (&query, &key) in tile.lanes.iter().zip(&best[self.wanted - 1].0) {
            if key < f32::INFINITY {
                self.lower(query, self.limit_behind(query, key));
            }
        }
    }

    /// Offers each row to the lanes and, if `both_ways`, each lane to the rows.
    pub(crate) fn screen(&self, tile: &Tile, both_ways: bool) {
        let sign = self.side.sign();
        vectorized(
            #[inline(always)]
            || {
                let mut limits = self.limits(tile.lanes);
                for (Lanes(line), &row) in tile.lines.iter().zip(tile.rows) {
                    let row_limit = if both_ways { self.limit(row) } else { f32::NEG_INFINITY };
                    let passes = |lane: usize| {
                        let limit = if limits[lane] > row_limit { limits[lane] } else { row_limit };
                        sign * line[lane] <= limit
                    };
                    for lane in lanes_where(passes) {
                        let (query, key) = (tile.lanes[lane], sign * line[lane]);
                        if key <= limits[lane] {
                            limits[lane] = self.offer(query, (key, row));
                        }
                        if both_ways && key <= self.limit(row) {
                            self.offer(row, (key, query));
                        }
                    }
                }
            },
        );
    }

    /// Returns the new limit. A repeated offer changes nothing.
    fn offer(&self, query: u32, entry: Candidate) -> f32 {
        let mut list = self.of(query);
        if list.capacity() == 0 {
            list.reserve_exact(self.wanted + 2);
        }
        let place = list.iter().rposition(|held| *held <= entry).map_or(0, |before| before + 1);
        let mut limit = self.limit(query);
        if place > 0 && list[place - 1] == entry {
            return limit;
        }
        list.insert(place, entry);
        list.truncate(self.room);
        if let Some(last) = list.get(self.wanted - 1).filter(|_| place < self.wanted) {
            limit = limit.min(self.limit_behind(query, last.0));
        }
        while list.pop_if(|last| last.0 > limit).is_some() {}
        if self.overflowed(&list) {
            limit = list[list.len() - 1].0;
        }
        self.lower(query, limit);
        limit
    }

    fn limit_behind(&self, query: u32, key: f32) -> f32 {
        self.tolerance.limit(self.side, key, self.queries.scales[query as usize].squared_norm)
    }

    /// A race can undo the lower of two limits. Either is sound, and the next offer mends it.
    fn lower(&self, query: u32, limit: f32) {
        if limit < self.limit(query) {
            self.limits[query as usize].store(limit.to_bits(), Relaxed);
        }
    }
}
