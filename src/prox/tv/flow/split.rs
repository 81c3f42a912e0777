//! Solves groups exactly, with the flows across their borders held fixed.
//!
//! A group takes its mean level. If its edges cannot carry the flows for that, a minimum cut parts
//! the nodes that belong above the mean from those below. Each side goes on from the flow that it
//! has (Gallo, Grigoriadis and Tarjan, 1989).

use std::cmp::Reverse;

use super::detour::Detours;
use super::max_flow::{CUT_OFF, LOWER, MaxFlow};
use super::merge::Border;
use super::span::{Spanner, fuse, trees, trees_mut};
use super::state::{Link, State};
use crate::prox::tv::{BATCH, Pace};
use crate::run::{Result, Run};

/// The number of nodes that one thread solves through. Larger groups are shared out after each cut.
const SHARE: usize = BATCH / 4;

#[derive(Default)]
pub struct Splitter {
    detours: Detours,
    max_flow: MaxFlow,
    spanner: Spanner,
}

impl Splitter {
    /// Splits the groups in `links` into fused ones, leaves their spanning trees there, and adds
    /// the edges between them to `borders`.
    pub fn solve(
        &mut self,
        state: State,
        links: &mut [Link],
        borders: &mut Vec<Border>,
        run: &Run,
    ) -> Result<()> {
        if links.len() <= BATCH {
            let pace = &mut Pace::new(run);
            self.span_each(state, links, pace)?;
            return self.solve_through(state, links, borders, pace);
        }
        let (mut shares, mut spanned) = (share_out(links), false);
        while !shares.is_empty() {
            shares.sort_by_key(|share| Reverse(share.links.len()));
            run.for_each_with(&mut shares, Self::default, |splitter, share| {
                let pace = &mut Pace::new(run);
                if !spanned {
                    splitter.span_each(state, share.links, pace)?;
                }
                match share.links.len() > SHARE {
                    true => splitter.cut(state, share.links, &mut share.cuts, pace).map(drop),
                    false => splitter.solve_through(state, share.links, &mut share.cuts, pace),
                }
            })?;
            borders.extend(shares.iter().flat_map(|share| &share.cuts));
            shares.retain(|share| share.links.len() > SHARE && !share.cuts.is_empty());
            shares = shares.into_iter().flat_map(|share| share_out(share.links)).collect();
            spanned = true;
        }
        Ok(())
    }

    fn span_each(&mut self, state: State, links: &mut [Link], pace: &mut Pace) -> Result<()> {
        links.iter().for_each(|link| state.node(link.node()).height.set(LOWER));
        trees_mut(links).try_for_each(|group| self.spanner.span(state, group, pace))
    }

    /// Cuts the first group until it fuses, then moves on to the next.
    fn solve_through(
        &mut self,
        state: State,
        mut links: &mut [Link],
        borders: &mut Vec<Border>,
        pace: &mut Pace,
    ) -> Result<()> {
        while !links.is_empty() {
            let size = trees(links).next().map_or(0, <[_]>::len);
            if !self.cut(state, &mut links[..size], borders, pace)? {
                links = &mut links[size..];
            }
        }
        Ok(())
    }

    /// Fuses a group and returns false, or cuts it into several and returns true.
    fn cut(
        &mut self,
        state: State,
        group: &mut [Link],
        borders: &mut Vec<Border>,
        pace: &mut Pace,
    ) -> Result<bool> {
        pace.spend(group.len())?;
        if fuse(state, group) {
            return Ok(false);
        }
        let excess_is_left = match self.detours.solve(state, group) {
            Some(stuck) => stuck,
            None => self.max_flow.solve(state, group, pace)?,
        };
        if excess_is_left { self.part(state, group, borders, pace) } else { Ok(false) }
    }

    /// Solves a group whose old tree is overloaded, if detours are enough. Returns whether they were.
    pub fn mend(
        &mut self,
        state: State,
        group: &mut [Link],
        borders: &mut Vec<Border>,
        pace: &mut Pace,
    ) -> Result<bool> {
        pace.spend(group.len())?;
        let Some(stuck) = self.detours.solve(state, group) else { return Ok(false) };
        if stuck && self.part(state, group, borders, pace)? {
            self.solve_through(state, group, borders, pace)?;
        }
        Ok(true)
    }

    /// Parts a group where a maximum flow cut it, and returns true, unless that was only rounding.
    fn part(
        &mut self,
        state: State,
        group: &mut [Link],
        borders: &mut Vec<Border>,
        pace: &mut Pace,
    ) -> Result<bool> {
        if !is_cut(state, group) {
            return Ok(false);
        }
        mark_sides(state, group, borders, pace)?;
        self.spanner.span(state, group, pace)?;
        Ok(true)
    }
}

/// One thread's item: a group of more than [`SHARE`] nodes, or groups of no more than that in all.
struct Share<'a> {
    links: &'a mut [Link],
    cuts: Vec<Border>,
}

fn share_out(mut links: &mut [Link]) -> Vec<Share<'_>> {
    let mut shares = Vec::new();
    while !links.is_empty() {
        let is_boundary = |&end: &usize| links.get(end).is_none_or(Link::is_root);
        let mut ends = (1..=SHARE.min(links.len())).rev().chain(SHARE..);
        let end = ends.find(is_boundary).unwrap_or(links.len());
        shares.extend(links.split_off_mut(..end).map(|links| Share { links, cuts: Vec::new() }));
    }
    shares
}

/// Whether a maximum flow left two sides whose levels differ by more than rounding.
fn is_cut(state: State, group: &[Link]) -> bool {
    let (mut excesses, mut masses) = ([0.0; 2], [0.0; 2]);
    for link in group {
        let node = state.node(link.node());
        let side = usize::from(node.height.get() == CUT_OFF);
        excesses[side] += node.excess.get();
        masses[side] += state.network.mass(link.node());
    }
    // An empty side gives NaN, and so no cut.
    excesses[1] / masses[1] - excesses[0] / masses[0] > 2.0 * state.noise
}

/// Levels the heights on the lower side of a cut, and lists the edges across it.
fn mark_sides(
    state: State,
    group: &[Link],
    borders: &mut Vec<Border>,
    pace: &mut Pace,
) -> Result<()> {
    for link in group {
        let node = state.node(link.node());
        if node.height.get() != CUT_OFF {
            node.height.set(LOWER);
            continue;
        }
        let arcs = state.network.arcs(link.node());
        pace.spend(arcs.len())?;
        for arc in arcs {
            let other = state.node(arc.head);
            if other.group.get() == node.group.get() && other.height.get() != CUT_OFF {
                borders.push([link.node(), arc.head]);
            }
        }
    }
    Ok(())
}
