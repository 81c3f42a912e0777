//! Solves one group exactly, with the flows across its boundary held fixed.
//!
//! The group takes its mean level. If its edges cannot carry the flows for that, a minimum cut
//! parts the nodes that belong above the mean from those below. Each side goes on from the flow
//! that it has (Gallo, Grigoriadis and Tarjan, 1989).

use std::ops::Range;

use super::max_flow::{CUT_OFF, MaxFlow};
use super::state::{Link, State};
use crate::prox::tv::BATCH;
use crate::run::{Result, Run};

/// The height of a node that has joined a spanning tree.
const SPANNED: u32 = CUT_OFF - 1;
/// Spanning trees avoid edges that are fuller than this, as long as they can.
const TIGHT: f64 = 0.9;

#[derive(Default)]
pub struct Splitter {
    max_flow: MaxFlow,
    /// Connected pieces that wait to be solved.
    pieces: Vec<Range<usize>>,
    /// The nodes being spanned.
    loose: Vec<u32>,
    /// Ways to extend a tree by a tight edge.
    last_resorts: Vec<Link>,
    work: usize,
}

impl Splitter {
    /// Splits a group into fused pieces, and leaves their spanning trees in `group`.
    pub fn solve(&mut self, state: State, group: &mut [Link], run: &Run) -> Result<()> {
        self.pieces.clear();
        self.span_one_side(state, group, 0..group.len());
        while let Some(range) = self.pieces.pop() {
            let piece = &group[range.clone()];
            self.work += piece.len();
            if self.work >= BATCH {
                self.work = 0;
                run.check()?;
            }
            if !fuse(state, piece) {
                self.max_flow.solve(state, piece, run)?;
                if is_cut(state, piece) {
                    self.span_both_sides(state, group, range);
                }
            }
        }
        Ok(())
    }

    fn span_one_side(&mut self, state: State, group: &mut [Link], range: Range<usize>) {
        group.iter().for_each(|link| state.node(link.node()).height.set(0));
        self.span(state, group, range);
    }

    fn span_both_sides(&mut self, state: State, group: &mut [Link], range: Range<usize>) {
        for link in &group[range.clone()] {
            let height = &state.node(link.node()).height;
            height.set(u32::from(height.get() == CUT_OFF));
        }
        self.span(state, group, range);
    }

    /// Makes a new group, with its tree, of each connected set of nodes of one height.
    fn span(&mut self, state: State, group: &mut [Link], range: Range<usize>) {
        self.loose.clear();
        self.loose.extend(group[range.clone()].iter().map(Link::node));
        let old_name = state.node(self.loose[0]).group.get();
        let mut start = range.start;
        for position in 0..self.loose.len() {
            let root = self.loose[position];
            if state.node(root).height.get() != SPANNED {
                let end = start + self.grow(state, root, old_name, &mut group[start..range.end]);
                self.pieces.push(start..end);
                start = end;
            }
        }
    }

    /// Grows a breadth-first tree into `tree`, and returns its size.
    fn grow(&mut self, state: State, root: u32, old_name: u32, tree: &mut [Link]) -> usize {
        let side = state.node(root).height.get();
        let is_loose = |node: u32| {
            state.node(node).group.get() == old_name && state.node(node).height.get() == side
        };
        let (mut size, mut next, mut resort) = (0, 0, 0);
        let mut attach = |tree: &mut [Link], link: Link| {
            state.node(link.node()).height.set(SPANNED);
            state.node(link.node()).group.set(root);
            tree[size] = link;
            size += 1;
            size
        };
        let mut end = 0;
        self.last_resorts.clear();
        self.last_resorts.push(Link::root(root));
        while let Some(&link) = self.last_resorts.get(resort) {
            resort += 1;
            if is_loose(link.node()) {
                end = attach(tree, link);
            }
            while next < end {
                let parent = tree[next].node();
                next += 1;
                for &arc in state.network.arcs(parent).iter().filter(|arc| is_loose(arc.head)) {
                    match state.flow(&arc).abs() < TIGHT * state.capacity(&arc) {
                        true => end = attach(tree, Link { parent, arc }),
                        false => self.last_resorts.push(Link { parent, arc }),
                    }
                }
            }
        }
        end
    }
}

/// Gives a group its mean level and moves the excesses along its tree, as far as they fit.
/// Returns whether they all did.
#[inline]
pub fn fuse(state: State, tree: &[Link]) -> bool {
    // Measuring from one of the levels keeps a large offset out of the excesses.
    let root = tree[0].node();
    let origin = state.node(root).level.get();
    let (mut total, mut total_mass) = (0.0, 0.0);
    for link in tree {
        let (node, mass) = (state.node(link.node()), state.network.mass(link.node()));
        let excess = node.excess.get() + mass * (node.level.get() - origin);
        node.excess.set(excess);
        total += excess;
        total_mass += mass;
    }
    let shift = total / total_mass;
    let mut fits = true;
    for link in tree.iter().rev() {
        let node = state.node(link.node());
        node.level.set(origin + shift);
        node.group.set(root);
        let deficit = state.network.mass(link.node()) * shift - node.excess.get();
        let left = if link.is_root() { deficit } else { state.send(&link.arc, deficit) };
        state.node(link.parent).excess.add(left - deficit);
        node.excess.set(-left);
        fits &= left == 0.0 || link.is_root();
    }
    fits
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
