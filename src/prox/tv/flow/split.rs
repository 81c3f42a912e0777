//! Solves groups exactly, with the flows on their cut edges held fixed.
//!
//! A group takes its mean level. If its edges cannot carry the flows for that, a minimum cut
//! separates the nodes that belong above the mean from those below. Each side goes on from the flow
//! that it has (Gallo, Grigoriadis and Tarjan, 1989).

use std::cmp::Reverse;

use super::max_flow::{MaxFlow, SINK_SIDE, SOURCE_SIDE};
use super::merge::CutEdge;
use super::preflow::{Preflow, TreeArc};
use super::spanning::{TreeBuilder, fuse, trees, trees_mut};
use crate::prox::tv::TASK_NODES;
use crate::run::{PeriodicCheck, Result, Run};

/// One task solves groups of up to this many nodes to the end. Larger ones get one cut at a time.
const MAX_WHOLE: usize = TASK_NODES / 4;

#[derive(Default)]
pub struct Splitter {
    max_flow: MaxFlow,
    tree_builder: TreeBuilder,
}

impl Splitter {
    /// Splits the groups in `forest` into fused ones, leaves their spanning trees there, and adds
    /// the edges between them to `cut_edges`.
    pub fn solve(
        &mut self,
        state: Preflow,
        forest: &mut [TreeArc],
        cut_edges: &mut Vec<CutEdge>,
        run: &Run,
    ) -> Result<()> {
        if forest.len() <= TASK_NODES {
            let check = &mut PeriodicCheck::new(run);
            self.build_trees(state, forest, check)?;
            return self.solve_all(state, forest, cut_edges, check);
        }
        let (mut tasks, mut has_trees) = (into_tasks(forest), false);
        while !tasks.is_empty() {
            tasks.sort_by_key(|task| Reverse(task.forest.len()));
            run.for_each_with(&mut tasks, Self::default, |splitter, task| {
                let check = &mut PeriodicCheck::new(run);
                if !has_trees {
                    splitter.build_trees(state, task.forest, check)?;
                }
                match task.forest.len() > MAX_WHOLE {
                    true => splitter.cut(state, task.forest, &mut task.cut_edges, check).map(drop),
                    false => splitter.solve_all(state, task.forest, &mut task.cut_edges, check),
                }
            })?;
            cut_edges.extend(tasks.iter().flat_map(|task| &task.cut_edges));
            tasks.retain(|task| task.forest.len() > MAX_WHOLE && !task.cut_edges.is_empty());
            tasks = tasks.into_iter().flat_map(|task| into_tasks(task.forest)).collect();
            has_trees = true;
        }
        Ok(())
    }

    fn build_trees(
        &mut self,
        state: Preflow,
        forest: &mut [TreeArc],
        check: &mut PeriodicCheck,
    ) -> Result<()> {
        forest.iter().for_each(|branch| state.node(branch.node()).height.set(SINK_SIDE));
        trees_mut(forest).try_for_each(|group| self.tree_builder.build(state, group, check))
    }

    /// Cuts the first group until it fuses, then moves on to the next.
    fn solve_all(
        &mut self,
        state: Preflow,
        mut forest: &mut [TreeArc],
        cut_edges: &mut Vec<CutEdge>,
        check: &mut PeriodicCheck,
    ) -> Result<()> {
        while !forest.is_empty() {
            let size = trees(forest).next().map_or(0, <[_]>::len);
            if !self.cut(state, &mut forest[..size], cut_edges, check)? {
                forest = &mut forest[size..];
            }
        }
        Ok(())
    }

    /// Fuses a group and returns false, or cuts it into several and returns true.
    fn cut(
        &mut self,
        state: Preflow,
        group: &mut [TreeArc],
        cut_edges: &mut Vec<CutEdge>,
        check: &mut PeriodicCheck,
    ) -> Result<bool> {
        check.advance(group.len())?;
        if fuse(state, group) {
            return Ok(false);
        }
        if !(self.max_flow.solve(state, group, check)? && is_cut(state, group)) {
            return Ok(false);
        }
        mark_sides(state, group, cut_edges, check)?;
        self.tree_builder.build(state, group, check)?;
        Ok(true)
    }
}

/// A group of more than [`MAX_WHOLE`] nodes, or groups of no more than that in all.
struct Task<'a> {
    forest: &'a mut [TreeArc],
    cut_edges: Vec<CutEdge>,
}

fn into_tasks(mut forest: &mut [TreeArc]) -> Vec<Task<'_>> {
    let mut tasks = Vec::new();
    while !forest.is_empty() {
        let is_boundary = |&end: &usize| forest.get(end).is_none_or(TreeArc::is_root);
        let mut ends = (1..=MAX_WHOLE.min(forest.len())).rev().chain(MAX_WHOLE..);
        let end = ends.find(is_boundary).unwrap_or(forest.len());
        tasks.extend(
            forest.split_off_mut(..end).map(|forest| Task { forest, cut_edges: Vec::new() }),
        );
    }
    tasks
}

/// Whether a maximum flow left two sides whose levels differ by more than rounding.
fn is_cut(state: Preflow, group: &[TreeArc]) -> bool {
    let (mut excesses, mut masses) = ([0.0; 2], [0.0; 2]);
    for branch in group {
        let node = state.node(branch.node());
        let side = usize::from(node.height.get() == SOURCE_SIDE);
        excesses[side] += node.excess.get();
        masses[side] += state.network.mass(branch.node());
    }
    // An empty side gives NaN, and so no cut.
    excesses[1] / masses[1] - excesses[0] / masses[0] > 2.0 * state.rounding
}

/// Gives one height to the lower side of a cut, and lists the edges across it.
fn mark_sides(
    state: Preflow,
    group: &[TreeArc],
    cut_edges: &mut Vec<CutEdge>,
    check: &mut PeriodicCheck,
) -> Result<()> {
    for branch in group {
        let node = state.node(branch.node());
        if node.height.get() != SOURCE_SIDE {
            node.height.set(SINK_SIDE);
            continue;
        }
        let arcs = state.network.arcs(branch.node());
        check.advance(arcs.len())?;
        for arc in arcs {
            let other = state.node(arc.head);
            if other.group.get() == node.group.get() && other.height.get() != SOURCE_SIDE {
                cut_edges.push([branch.node(), arc.head]);
            }
        }
    }
    Ok(())
}
