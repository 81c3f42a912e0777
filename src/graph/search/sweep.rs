//! One pass over pairs of samples, each pair once, that feeds everything that needs them.

use std::ops::Range;

use crate::data::distances::{Bracket, Codes, LANES, Panel, Shortlists, TILE_ROWS, Tile};
use crate::run::{Result, Run, blocks};

/// Fewer multiply-adds than this are not worth a thread.
const MIN_SHARED_WORK: usize = 1 << 24;
/// Screening a pair costs about as much as this many more features.
const SCREEN_COST: usize = 64;
/// Codes beyond this many do not stay in cache, so each tile's rows serve several panels.
const CACHED_CODES: usize = 1 << 21;
const PANELS: usize = 4;

pub(super) struct Sweep<'a> {
    pub codes: &'a Codes,
    pub sides: &'a [Shortlists<'a>],
    pub bracket: Option<&'a Bracket<'a>>,
}

impl Sweep<'_> {
    /// Compares each sample in `order` with those before it.
    pub(super) fn within(&self, order: &[u32], run: &Run) -> Result<()> {
        let (count, dim) = (order.len(), self.codes.dim());
        let size = if count * dim > CACHED_CODES { PANELS * LANES } else { LANES };
        let task = |space: &mut Vec<_>, places: Range<usize>| {
            run.progress("graphs", (places.start as f64 / count as f64).powi(2))?;
            let (before, own) = (&order[..places.start], &order[places]);
            let panels: Vec<_> = own.chunks(LANES).map(|it| Panel::new(self.codes, it)).collect();
            for (step, rows) in before.chunks(TILE_ROWS).enumerate() {
                run.check()?;
                for panel in &panels {
                    self.feed(&panel.tile(self.codes, rows, space), step == 0);
                }
            }
            for (at, panel) in panels.iter().enumerate() {
                self.feed(&panel.tile(self.codes, &own[..at * LANES], space), before.is_empty());
                self.feed(&panel.own_tile(self.codes, space), before.is_empty());
            }
            Ok(())
        };
        if (count * count / 2).saturating_mul(dim + SCREEN_COST) < MIN_SHARED_WORK {
            let mut space = Vec::new();
            return blocks(count, size).try_for_each(|places| task(&mut space, places));
        }
        run.for_each_with(blocks(count, size), Vec::new, task)
    }

    fn feed(&self, tile: &Tile, is_first: bool) {
        for lists in self.sides {
            if is_first {
                lists.tighten(tile);
            }
            lists.screen(tile, true);
        }
        if let Some(bracket) = self.bracket {
            bracket.visit(tile);
        }
    }
}
