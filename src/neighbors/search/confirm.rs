//! Turns shortlists into choices, by exact distances where the estimates leave a doubt.

use super::Choices;
use crate::neighbors::{Codes, LANES, Panel, Ranking, Ruler, Shortlists, TILE_ROWS, measure};
use crate::run::{Result, Run};
use crate::space::Samples;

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
            if owner % 1024 == 1023 {
                run.check()?;
            }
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
            let mut pairs = Vec::new();
            for &owner in owners {
                pairs.extend(lists.of(owner).iter().map(|entry| [owner, entry.1]));
            }
            let mut distances = Ruler::new(samples).measure_all(&pairs).into_iter();
            let (mut ranking, mut chosen) = (Ranking::new(lists.side, lists.wanted), Vec::new());
            for list in pairs.chunk_by(|a, b| a[0] == b[0]) {
                list.iter().zip(&mut distances).for_each(|(pair, d)| ranking.offer(pair[1], d));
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
        let (matrix, dim) = (self.samples.matrix(), self.samples.dim());
        let (scale, sign) = (self.samples.scale(), lists.side.sign());
        let parts = run.map(owners.chunks(LANES), |owners| {
            let (panel, mut space) = (Panel::new(codes, owners), Vec::new());
            let (mut own_rows, mut row) = (vec![0.0; owners.len() * dim], vec![0.0; dim]);
            matrix.read_rows(&Vec::from_iter(owners.iter().map(|&at| at as usize)), &mut own_rows);
            let start =
                |&owner: &u32| (lists.ceiling(owner), Ranking::new(lists.side, lists.wanted));
            let mut lanes: Vec<_> = owners.iter().map(start).collect();
            for rows in others.chunks(TILE_ROWS) {
                for (line, &other) in panel.tile(codes, rows, &mut space).lines.iter().zip(rows) {
                    let mut is_read = false;
                    for (lane, (limit, ranking)) in lanes.iter_mut().enumerate() {
                        if sign * line.0[lane] > *limit || other == owners[lane] {
                            continue;
                        }
                        if !std::mem::replace(&mut is_read, true) {
                            matrix.read_rows(&[other as usize], &mut row);
                        }
                        ranking.offer_in_order(
                            other,
                            measure(&own_rows[lane * dim..][..dim], &row, scale),
                        );
                    }
                }
                run.check()?;
            }
            let chosen = lanes.iter_mut().flat_map(|(_, ranking)| ranking.finish());
            Ok(chosen.map(|(other, _)| other).collect::<Vec<_>>())
        })?;
        choices.set(owners.iter().copied(), &parts.concat());
        Ok(())
    }
}
