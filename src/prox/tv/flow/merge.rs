//! Merges groups that break the optimality conditions on an edge between them.

use super::state::{Link, State};
use crate::prox::tv::room;
use crate::prox::tv::sets::Sets;
use crate::run::{Result, Run};

/// A merger moves a level, which can call for more. Those left over wait for the next round.
const MAX_PASSES: usize = 8;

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
    /// The upstream and downstream groups of each full edge between two.
    borders: Vec<[u32; 2]>,
    reopened: Vec<u32>,
    any_open: bool,
}

impl Merger {
    /// Starts a round from the groups in `links`, all taken as solved.
    pub fn reset(&mut self, state: State, links: &[Link]) {
        self.sets.reset(links.len());
        self.any_open = false;
        let groups = room(&mut self.groups, links.len());
        for tree in super::trees(links) {
            let level = state.node(tree[0].node()).level.get();
            let mass = tree.iter().map(|link| state.network.mass(link.node())).sum();
            let size = tree.len() as u32;
            groups[tree[0].node() as usize] = Group { level, mass, size, open: false };
        }
    }

    /// Marks a group as unsolved.
    pub fn open(&mut self, name: u32) {
        self.groups[name as usize].open = true;
        self.any_open = true;
    }

    /// Merges across each edge that is not full and downhill. Returns whether any group is open.
    pub fn merge_violators(&mut self, state: State, run: &Run) -> Result<bool> {
        self.borders.clear();
        for (edge, flow) in state.network.edges.iter().zip(state.flows) {
            let [from, to] = [edge.from, edge.to].map(|node| state.node(node).group.get());
            if from == to {
                continue;
            }
            if flow.get().abs() < state.weight * edge.weight {
                let (from, to) = (self.sets.find(from), self.sets.find(to));
                self.merge(from, to);
            } else {
                self.borders.push(if flow.get().is_sign_positive() {
                    [from, to]
                } else {
                    [to, from]
                });
            }
        }
        for _ in 0..MAX_PASSES {
            super::check_if_large(self.borders.len(), run)?;
            if !self.merge_uphill(state.noise) {
                break;
            }
        }
        Ok(self.any_open)
    }

    /// One pass over the borders. Returns whether it merged anything.
    fn merge_uphill(&mut self, noise: f64) -> bool {
        let (mut kept, mut merged) = (0, false);
        for position in 0..self.borders.len() {
            let [from, to] = self.borders[position].map(|name| self.sets.find(name));
            let fall = self.groups[from as usize].level - self.groups[to as usize].level;
            if fall < noise && fall != 0.0 {
                self.merge(from, to);
                merged = true;
            }
            self.borders[kept] = [from, to];
            kept += usize::from(from != to);
        }
        self.borders.truncate(kept);
        merged
    }

    fn merge(&mut self, a: u32, b: u32) {
        if a == b {
            return;
        }
        let (first, second) = (self.groups[a as usize], self.groups[b as usize]);
        let (mass, size) = (first.mass + second.mass, first.size + second.size);
        let level = first.level + (second.level - first.level) * (second.mass / mass);
        self.groups[self.sets.join(a, b) as usize] = Group { level, mass, size, open: true };
        self.any_open = true;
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
