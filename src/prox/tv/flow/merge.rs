//! Merges groups that break the optimality conditions on an edge between them.

use super::state::{Link, State};
use crate::prox::tv::sets::Sets;
use crate::prox::tv::{check_at, room};
use crate::run::{Result, Run};

/// A merger moves a level, which can call for more. Another pass over the borders pays while more
/// than one in this many merges; the rest wait for the next round.
const FEW_MERGERS: usize = 200;

/// The upstream and downstream nodes of a full edge between two groups.
pub type Border = [u32; 2];

/// Whether a flow that falls by this much breaks the optimality conditions. A fall within rounding
/// counts, so that the two levels become one.
#[inline(always)]
fn is_uphill(fall: f64, noise: f64) -> bool {
    (fall < noise) & (fall != 0.0)
}

pub fn any_uphill(state: State, borders: &[Border]) -> bool {
    let level = |node: u32| state.node(node).level.get();
    borders.iter().any(|&[from, to]| is_uphill(level(from) - level(to), state.noise))
}

#[derive(Clone, Copy, Default)]
struct Group {
    level: f64,
    mass: f64,
    size: u32,
    /// Whether the flows inside it are yet to be found.
    open: bool,
}

#[derive(Default)]
pub struct Merger {
    sets: Sets,
    /// Indexed by name.
    groups: Vec<Group>,
    reopened: Vec<u32>,
}

impl Merger {
    /// Starts a round from the groups in `links`, all taken as solved.
    pub fn reset(&mut self, state: State, links: &[Link]) {
        self.sets.reset(links.len());
        let groups = room(&mut self.groups, links.len());
        for tree in super::span::trees(links) {
            let level = state.node(tree[0].node()).level.get();
            let mass = tree.iter().map(|link| state.network.mass(link.node())).sum();
            let size = tree.len() as u32;
            groups[tree[0].node() as usize] = Group { level, mass, size, open: false };
        }
    }

    /// Marks a group as unsolved.
    pub fn open(&mut self, name: u32) {
        self.groups[name as usize].open = true;
    }

    /// Merges lone nodes across each edge that is not full, and lists the rest as borders.
    pub fn merge_slack(
        &mut self,
        state: State,
        borders: &mut Vec<Border>,
        run: &Run,
    ) -> Result<()> {
        for (step, (edge, flow)) in state.network.edges.iter().zip(state.flows).enumerate() {
            check_at(step, run)?;
            if flow.get().abs() < state.weight * edge.weight {
                let (from, to) = (self.sets.find(edge.from), self.sets.find(edge.to));
                self.merge(from, to);
            } else {
                let forward = flow.get().is_sign_positive();
                borders.push(if forward { [edge.from, edge.to] } else { [edge.to, edge.from] });
            }
        }
        Ok(())
    }

    /// Merges across borders that flow uphill.
    pub fn merge_uphill(&mut self, state: State, borders: &[Border], run: &Run) -> Result<()> {
        loop {
            let mut mergers = 0;
            for (step, &[from, to]) in borders.iter().enumerate() {
                check_at(step, run)?;
                let mut name = |node: u32| self.sets.find(state.node(node).group.get());
                let (from, to) = (name(from), name(to));
                let fall = self.groups[from as usize].level - self.groups[to as usize].level;
                if is_uphill(fall, state.noise) {
                    self.merge(from, to);
                    mergers += 1;
                }
            }
            if mergers <= 1 + borders.len() / FEW_MERGERS {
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
        self.groups[self.sets.join(a, b) as usize] = Group { level, mass, size, open: true };
    }

    /// Moves the open groups to the end of `links`, each as a root followed by its other nodes,
    /// and returns where they start.
    pub fn gather_open(&mut self, state: State, links: &mut [Link]) -> usize {
        self.reopened.clear();
        let mut solved = 0;
        for position in 0..links.len() {
            let link = links[position];
            let group = &state.node(link.node()).group;
            let name = self.sets.find(group.get());
            if self.groups[name as usize].open {
                group.set(name);
                self.reopened.push(link.node());
            } else {
                links[solved] = link;
                solved += 1;
            }
        }
        let mut end = solved as u32;
        for &node in &self.reopened {
            let name = state.node(node).group.get();
            let group = &mut self.groups[name as usize];
            if std::mem::take(&mut group.open) {
                links[end as usize] = Link::root(name);
                // From here on the size serves as the group's next free position.
                (group.size, end) = (end + 1, end + group.size);
            }
            if node != name {
                links[group.size as usize] = Link { parent: name, ..Link::root(node) };
                group.size += 1;
            }
        }
        solved
    }
}

/// Drops the borders that now lie inside a group.
pub fn drop_inner(state: State, borders: &mut Vec<Border>) {
    borders.retain(|&[from, to]| state.node(from).group.get() != state.node(to).group.get());
}
