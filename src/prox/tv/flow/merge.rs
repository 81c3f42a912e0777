//! Merges groups that break the optimality conditions on an edge between them.

use super::preflow::{Preflow, TreeArc};
use crate::prox::tv::buffer_of;
use crate::prox::tv::union_find::UnionFind;
use crate::run::{Result, Run, check_at};

/// A merger moves a level, which can call for more. Another pass over the cut edges pays while
/// more than one in this many merges; the rest wait for the next round.
const FEW_MERGERS: usize = 200;

/// The upstream and downstream nodes of a saturated edge between two groups.
pub type CutEdge = [u32; 2];

/// Whether a cut edge is not optimal, if the level drops by this much along its flow. A drop within
/// rounding counts, so that the two levels become one.
#[inline(always)]
fn is_uphill(descent: f64, rounding: f64) -> bool {
    (descent < rounding) & (descent != 0.0)
}

pub fn any_uphill(state: Preflow, cut_edges: &[CutEdge]) -> bool {
    let level = |node: u32| state.node(node).level.get();
    cut_edges.iter().any(|&[from, to]| is_uphill(level(from) - level(to), state.rounding))
}

#[derive(Clone, Copy, Default)]
struct Group {
    level: f64,
    mass: f64,
    size: u32,
    /// Whether the flows inside it are yet to be found.
    unsolved: bool,
}

#[derive(Default)]
pub struct Merger {
    sets: UnionFind,
    /// Indexed by root.
    groups: Vec<Group>,
    unsolved_nodes: Vec<u32>,
}

impl Merger {
    /// Starts a round from the groups in `forest`, all taken as solved.
    pub fn reset(&mut self, state: Preflow, forest: &[TreeArc]) {
        self.sets.reset(forest.len());
        let groups = buffer_of(&mut self.groups, forest.len());
        for tree in super::spanning::trees(forest) {
            let level = state.node(tree[0].node()).level.get();
            let mass = tree.iter().map(|branch| state.network.mass(branch.node())).sum();
            let size = tree.len() as u32;
            groups[tree[0].node() as usize] = Group { level, mass, size, unsolved: false };
        }
    }

    pub fn mark_unsolved(&mut self, root: u32) {
        self.groups[root as usize].unsolved = true;
    }

    /// Merges single nodes across each unsaturated edge, and lists the rest as cut edges.
    pub fn merge_unsaturated(
        &mut self,
        state: Preflow,
        cut_edges: &mut Vec<CutEdge>,
        run: &Run,
    ) -> Result<()> {
        for (step, (edge, flow)) in state.network.edges.iter().zip(state.flows).enumerate() {
            check_at(step, run)?;
            if flow.get().abs() < state.weight * edge.weight {
                let (from, to) = (self.sets.find(edge.from), self.sets.find(edge.to));
                self.merge(from, to);
            } else {
                let forward = flow.get().is_sign_positive();
                cut_edges.push(if forward { [edge.from, edge.to] } else { [edge.to, edge.from] });
            }
        }
        Ok(())
    }

    /// Merges across cut edges that flow uphill.
    pub fn merge_uphill(&mut self, state: Preflow, cut_edges: &[CutEdge], run: &Run) -> Result<()> {
        loop {
            let mut mergers = 0;
            for (step, &[from, to]) in cut_edges.iter().enumerate() {
                check_at(step, run)?;
                let mut root_of = |node: u32| self.sets.find(state.node(node).group.get());
                let (from, to) = (root_of(from), root_of(to));
                let descent = self.groups[from as usize].level - self.groups[to as usize].level;
                if is_uphill(descent, state.rounding) {
                    self.merge(from, to);
                    mergers += 1;
                }
            }
            if mergers <= 1 + cut_edges.len() / FEW_MERGERS {
                return Ok(());
            }
        }
    }

    fn merge(&mut self, a: u32, b: u32) {
        if a == b {
            return;
        }
        let (first, second) = (self.groups[a as usize], self.groups[b as usize]);
        let (mass, size) = (first.mass + second.mass, first.size + second.size);
        let level = first.level + (second.level - first.level) * (second.mass / mass);
        self.groups[self.sets.join(a, b) as usize] = Group { level, mass, size, unsolved: true };
    }

    /// Moves the unsolved groups to the end of `forest`, each as a root followed by its other nodes,
    /// and returns where they start.
    pub fn gather_unsolved(&mut self, state: Preflow, forest: &mut [TreeArc]) -> usize {
        self.unsolved_nodes.clear();
        let mut solved = 0;
        for position in 0..forest.len() {
            let branch = forest[position];
            let group = &state.node(branch.node()).group;
            let root = self.sets.find(group.get());
            if self.groups[root as usize].unsolved {
                group.set(root);
                self.unsolved_nodes.push(branch.node());
            } else {
                forest[solved] = branch;
                solved += 1;
            }
        }
        let mut end = solved as u32;
        for &node in &self.unsolved_nodes {
            let root = state.node(node).group.get();
            let group = &mut self.groups[root as usize];
            if std::mem::take(&mut group.unsolved) {
                forest[end as usize] = TreeArc::root(root);
                // From here on the size serves as the group's next free position.
                (group.size, end) = (end + 1, end + group.size);
            }
            if node != root {
                forest[group.size as usize] = TreeArc { parent: root, ..TreeArc::root(node) };
                group.size += 1;
            }
        }
        solved
    }
}

/// Drops the cut edges that now lie inside a group.
pub fn drop_inner(state: Preflow, cut_edges: &mut Vec<CutEdge>) {
    cut_edges.retain(|&[from, to]| state.node(from).group.get() != state.node(to).group.get());
}
