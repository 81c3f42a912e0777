//! Brute force: one pass over pairs of samples, which feeds the shortlists and the median.

use std::ops::Range;

use super::balls::{Balls, Limits};
use crate::neighbors::{
    LANES, MedianBracket, Panel, PcaBound, Quantized, Shortlists, TILE_ROWS, Tile, TileSpace,
};
use crate::run::{Result, Run, blocks, is_short};

/// Screening a pair costs about as much as this many more features.
const SCREEN_COST: usize = 64;
/// Quantized beyond this many do not stay in cache, so each tile's rows serve several panels.
const CACHED_CODES: usize = 1 << 21;
const PANELS: usize = 4;
/// Rows that the PCA bound lets through wait until there are this many.
const BATCH: usize = 64;
/// After a tile of which the bound rules out less than an eighth, this many go without it.
const UNFILTERED_TILES: usize = 7;

#[derive(Clone, Copy)]
pub(super) struct BruteForce<'a> {
    pub codes: &'a Quantized,
    pub sides: &'a [Shortlists<'a>],
    /// It needs every pair, so it cannot go with a PCA bound or balls.
    pub bracket: Option<&'a MedianBracket<'a>>,
    pub bound: Option<&'a PcaBound>,
    pub balls: Option<&'a Balls<'a>>,
    /// Whether it is the whole search, and so can say how far that has got.
    pub reports: bool,
}

impl<'a> BruteForce<'a> {
    pub(super) fn new(codes: &'a Quantized, sides: &'a [Shortlists<'a>]) -> Self {
        Self { codes, sides, bracket: None, bound: None, balls: None, reports: false }
    }

    /// Compares each sample in `order` with those before it, as far as the first `partners`.
    pub(super) fn within(&self, order: &[u32], partners: usize, run: &Run) -> Result<()> {
        let (count, dim) = (order.len(), self.codes.dim());
        let size = if count * dim > CACHED_CODES { PANELS * LANES } else { LANES };
        let task = |space: &mut TileSpace, places: Range<usize>| {
            if self.reports {
                run.progress("graphs", (places.start as f64 / count as f64).powi(2))?;
            }
            let (before, own) = (&order[..places.start.min(partners)], &order[places.clone()]);
            let panels = Panel::each_of(self.codes, own);
            // The first samples give the limits for the farthest and, where the order has brought
            // similar samples together, the last give those for the nearest.
            let (first, rest) = before.split_at(before.len().min(TILE_ROWS));
            let (rest, last) = rest.split_at(rest.len().saturating_sub(TILE_ROWS));
            for (at, panel) in panels.iter().enumerate() {
                self.feed(&panel.tile(self.codes, last, space), true);
                self.feed(&panel.tile(self.codes, first, space), true);
                if places.start < partners {
                    self.feed(&panel.tile(self.codes, &own[..at * LANES], space), first.is_empty());
                    self.feed(&panel.own_tile(self.codes, space), first.is_empty());
                }
            }
            let Some(balls) = self.balls else {
                return self.compare(own, &panels, rest, space, run);
            };
            for (own, panel) in own.chunks(LANES).zip(panels) {
                let (places, mut rows) = (first.len()..first.len() + rest.len(), Vec::new());
                balls.within_reach(&panel, places, &self.limits(own), space, &mut rows);
                self.compare(own, &[panel], &rows, space, run)?;
            }
            Ok(())
        };
        if is_short((count * count / 2).saturating_mul(dim + SCREEN_COST)) {
            let mut space = Vec::new();
            return blocks(count, size).try_for_each(|places| task(&mut space, places));
        }
        run.for_each_with(blocks(count, size), Vec::new, task)
    }

    /// Compares each of `members` with each of `others`, on this thread. None may be in both.
    pub(super) fn between(&self, members: &[u32], others: &[u32], run: &Run) -> Result<()> {
        let mut space = Vec::new();
        members.chunks(4 * PANELS * LANES).try_for_each(|members| {
            self.compare(members, &Panel::each_of(self.codes, members), others, &mut space, run)
        })
    }

    fn limits(&self, lanes: &[u32]) -> Vec<Limits<impl Fn(&[u32]) -> f32>> {
        let of_side = |lists: &'a Shortlists| Limits {
            side: lists.side,
            of_lanes: lists.limits(lanes),
            of_samples: |samples: &[u32]| lists.greatest_limit(samples),
        };
        self.sides.iter().map(of_side).collect()
    }

    /// Compares `members`, which the panels hold, with each of `rows` that the PCA bound leaves.
    fn compare(
        &self,
        members: &[u32],
        panels: &[Panel],
        rows: &[u32],
        space: &mut TileSpace,
        run: &Run,
    ) -> Result<()> {
        let projected = self.bound.map(|bound| (bound, Panel::each_of(&bound.codes, members)));
        let (mut waiting, mut unfiltered) =
            (vec![Vec::new(); panels.len()], vec![0usize; panels.len()]);
        let mut parts = rows.rchunks(TILE_ROWS).peekable();
        while let Some(rows) = parts.next() {
            run.check()?;
            for (at, survivors) in waiting.iter_mut().enumerate() {
                match &projected {
                    Some((bound, coarse)) if unfiltered[at] == 0 => {
                        let held = survivors.len();
                        let tile = coarse[at].tile(&bound.codes, rows, space);
                        bound.filter(&tile, self.sides, survivors);
                        if 8 * (survivors.len() - held) > 7 * rows.len() {
                            unfiltered[at] = UNFILTERED_TILES;
                        }
                    }
                    _ => {
                        survivors.extend(rows);
                        unfiltered[at] = unfiltered[at].saturating_sub(1);
                    }
                }
                if survivors.len() >= BATCH || parts.peek().is_none() {
                    self.feed(&panels[at].tile(self.codes, survivors, space), false);
                    survivors.clear();
                }
            }
        }
        Ok(())
    }

    fn feed(&self, tile: &Tile, tighten: bool) {
        if tile.rows.is_empty() {
            return;
        }
        for lists in self.sides {
            if tighten {
                lists.tighten(tile);
            }
            lists.screen(tile, true);
        }
        if let Some(bracket) = self.bracket {
            bracket.visit(tile);
        }
    }
}
