//! Turns shortlists into choices, by exact distances where the estimates leave a doubt.

use super::Choices;
use crate::data::Samples;
use crate::data::distances::{Codes, LANES, Panel, Ranking, Ruler, Shortlists, TILE_ROWS};
use crate::run::{Result, Run};

/// Entries that one task reads.
const TASK_ENTRIES: usize = 1 << 17;

pub(super) struct Confirm<'a> {
    pub samples: &'a Samples<'a>,
    /// Whether the list of a sample that can be in no mutual pair may stay empty.
    pub mutual_only: bool,
    /// If not, a list that overflowed is taken as it is.
    pub exact: bool,
}

impl Confirm<'_> {
    /// Chooses from each shortlist, and returns the samples whose list overflowed.
    pub(super) fn shortlisted(
        &self,
        lists: &Shortlists,
        choices: &mut Choices,
        run: &Run,
    ) -> Result<Vec<u32>> {
        let (mut doubtful, mut crowded, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
        let (samples, mut work) = (self.samples, 0);
        for owner in 0..samples.count() as u32 {
            let list = lists.of(owner);
            candidates.clear();
            candidates.extend(list.iter().map(|entry| entry.1));
            if list.len() == lists.wanted {
                choices.set([owner], &candidates);
            } else if self.exact && lists.overflowed(&list) {
                crowded.push(owner);
            } else if !list.is_empty() {
                // A list never holds its owner, so this takes no lock twice.
                let is_mutual = |&(key, other): &(f32, u32)| key <= lists.ceiling(other);
                if !self.mutual_only || list.iter().any(is_mutual) {
                    doubtful.push(owner);
                    work += list.len() * (samples.dim() + 32);
                }
            }
        }
        let size = doubtful.len().div_ceil(work / TASK_ENTRIES + 1).max(1);
        let parts = run.map(doubtful.chunks(size), |owners| {
            let (mut ruler, mut ranking) =
                (Ruler::new(samples), Ranking::new(lists.side, lists.wanted));
            let mut chosen = Vec::new();
            for &owner in owners {
                for &(_, other) in lists.of(owner).iter() {
                    ranking.offer(other, ruler.measure(owner as usize, other as usize));
                }
                chosen.extend(ranking.finish().map(|(other, _)| other));
            }
            Ok(chosen)
        })?;
        choices.set(doubtful, &parts.concat());
        Ok(crowded)
    }

    /// Chooses for samples whose list overflowed: screens the `others`, which must be rising, once
    /// more, and measures each that passes.
    pub(super) fn crowded(
        &self,
        codes: &Codes,
        lists: &Shortlists,
        owners: &[u32],
        others: &[u32],
        choices: &mut Choices,
        run: &Run,
    ) -> Result<()> {
        let (samples, sign) = (self.samples, lists.side.sign());
        let parts = run.map(owners.chunks(LANES), |owners| {
            let (panel, mut space, mut ruler) =
                (Panel::new(codes, owners), Vec::new(), Ruler::new(samples));
            let start =
                |&owner: &u32| (lists.ceiling(owner), Ranking::new(lists.side, lists.wanted));
            let mut lanes: Vec<_> = owners.iter().map(start).collect();
            for rows in others.chunks(TILE_ROWS) {
                run.check()?;
                for (line, &other) in panel.tile(codes, rows, &mut space).lines.iter().zip(rows) {
                    for ((&owner, (limit, ranking)), estimate) in
                        owners.iter().zip(&mut lanes).zip(line.0)
                    {
                        if sign * estimate <= *limit && other != owner {
                            ranking.offer_in_order(
                                other,
                                ruler.measure(owner as usize, other as usize),
                            );
                        }
                    }
                }
            }
            let chosen = lanes.iter_mut().flat_map(|(_, ranking)| ranking.finish());
            Ok(chosen.map(|(other, _)| other).collect::<Vec<_>>())
        })?;
        choices.set(owners.iter().copied(), &parts.concat());
        Ok(())
    }
}
