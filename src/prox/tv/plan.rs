//! Prepares a graph once, and sends each of its components to the right solver.

use std::ops::Range;

use super::chain::ChainSolver;
use super::flow::{FlowSolver, Network, Solution};
use super::forest::Forest;
use super::sets::Sets;
use super::tree::TreeSolver;
use super::{BATCH, room};
use crate::graph::{Edge, Graph};
use crate::run::{Error, ErrorKind, Result, Run, memory};

/// Arcs and knots are counted in 32 bits, two to an edge.
const MAX_EDGES: usize = i32::MAX as usize - 1;
/// Bytes that a plan and one workspace take at most.
const BYTES_A_NODE: usize = 160;
const BYTES_AN_EDGE: usize = 80;

enum Shape {
    Chain,
    Tree,
    /// Has a cycle. Holds a position in the plan's networks.
    Network(usize),
}

struct Component {
    places: Range<usize>,
    mass: f64,
    shape: Shape,
}

/// A graph prepared for the total-variation prox. One plan serves any number of threads.
pub struct TvPlan {
    nodes: usize,
    forest: Forest,
    components: Vec<Component>,
    networks: Vec<Network>,
}

/// Scratch space for [`TvPlan::apply`]. Keep one a thread, and calls soon stop allocating.
#[derive(Default)]
pub struct Workspace {
    tree_flows: Vec<f64>,
    chain: ChainSolver,
    tree: TreeSolver,
    network: FlowSolver,
    cold: Solution,
}

/// The flows and fused groups of a vector's last prox, from which the next one starts.
#[derive(Clone, Default)]
pub struct WarmStart {
    networks: Vec<Solution>,
}

impl TvPlan {
    /// Prepares `graph`. `masses` weigh each node's squared error, and are 1 if not given.
    pub fn new(graph: &Graph, masses: Option<&[f64]>) -> Result<Self> {
        let (nodes, edges) = (graph.nodes(), graph.edges());
        check_size(nodes, edges.len())?;
        masses.map_or(Ok(()), |masses| check_masses(masses, nodes))?;
        let mut plan =
            Self { nodes, forest: Forest::default(), components: Vec::new(), networks: Vec::new() };
        if edges.iter().all(|edge| edge.to == edge.from + 1) {
            edges.chunk_by(|a, b| a.to == b.from).for_each(|chain| plan.add_ordered_chain(chain));
        } else {
            for (members, edges) in split(graph) {
                plan.add_component(Network::new(members, edges, masses));
            }
        }
        if let Some(masses) = masses {
            let forest = &mut plan.forest;
            forest.masses = forest.nodes.iter().map(|&node| masses[node as usize]).collect();
            for component in &mut plan.components {
                component.mass = forest.masses[component.places.clone()].iter().sum();
            }
        }
        Ok(plan)
    }

    /// The number of nodes, and so the length of each vector.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// Replaces `values`, which must be finite, by their prox. After an error they mean nothing.
    pub fn apply(
        &self,
        values: &mut [f64],
        weight: f64,
        workspace: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        self.solve(values, weight, None, workspace, run)
    }

    /// Like [`TvPlan::apply`] and as exact, but quicker when the last call with this `warm` had
    /// similar values. A start from another plan is ignored.
    pub fn apply_warm(
        &self,
        values: &mut [f64],
        weight: f64,
        warm: &mut WarmStart,
        workspace: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        let starts = room(&mut warm.networks, self.networks.len());
        self.solve(values, weight, Some(starts), workspace, run)
    }

    pub(super) fn check_input(&self, length: usize, weight: f64) -> Result<()> {
        if length != self.nodes {
            let text =
                format!("z has {length} values a vector; the graph has {} nodes", self.nodes);
            return Err(Error::input(text));
        }
        match weight.is_finite() && weight >= 0.0 {
            true => Ok(()),
            false => {
                Err(Error::input(format!("weight is {weight}; it must be finite and 0 or more")))
            }
        }
    }

    fn solve(
        &self,
        values: &mut [f64],
        weight: f64,
        mut starts: Option<&mut [Solution]>,
        workspace: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        self.check_input(values.len(), weight)?;
        if weight == 0.0 {
            return Ok(());
        }
        let Workspace { tree_flows, chain, tree: branched, network, cold } = workspace;
        for &Component { ref places, mass, ref shape } in &self.components {
            if places.start / BATCH != places.end / BATCH {
                run.check()?;
            }
            let tree = self.forest.tree(places.clone());
            // A long chain's own solver finds a single level as quickly.
            let worth_testing = places.len() < BATCH || !matches!(shape, Shape::Chain);
            if worth_testing && tree.fuse(values, weight, mass, room(tree_flows, places.len())) {
                continue;
            }
            match *shape {
                Shape::Chain => chain.solve(tree, values, weight, mass, run)?,
                Shape::Tree => branched.solve(tree, values, weight, mass, run)?,
                Shape::Network(position) => {
                    cold.forget();
                    let start = starts.as_mut().map_or(&mut *cold, |starts| &mut starts[position]);
                    network.solve(&self.networks[position], values, weight, start, run)?;
                }
            }
        }
        Ok(())
    }

    /// Adds a chain of consecutive nodes, which needs no search.
    fn add_ordered_chain(&mut self, edges: &[Edge]) {
        let start = self.forest.nodes.len();
        self.forest.push(edges[0].from, 0, 0.0);
        self.forest.nodes.extend(edges.iter().map(|edge| edge.to));
        self.forest.parents.extend(0..edges.len() as u32);
        self.forest.weights.extend(edges.iter().map(|edge| edge.weight));
        self.close_component(start, Shape::Chain);
    }

    fn add_component(&mut self, mut network: Network) {
        let start = self.forest.nodes.len();
        network.depth = self.forest.span(&network);
        let parents = &self.forest.parents[start + 1..];
        let shape = if network.edges.len() > parents.len() {
            self.networks.push(network);
            Shape::Network(self.networks.len() - 1)
        } else if parents.iter().copied().eq(0..parents.len() as u32) {
            Shape::Chain
        } else {
            Shape::Tree
        };
        self.close_component(start, shape);
    }

    fn close_component(&mut self, start: usize, shape: Shape) {
        let places = start..self.forest.nodes.len();
        self.components.push(Component { mass: places.len() as f64, places, shape });
    }
}

/// The nodes of each component that has an edge, and its edges between positions in that list.
fn split(graph: &Graph) -> Vec<(Vec<u32>, Vec<Edge>)> {
    let mut sets = Sets::default();
    sets.reset(graph.nodes());
    let mut linked = vec![false; graph.nodes()];
    for edge in graph.edges() {
        let (a, b) = (sets.find(edge.from), sets.find(edge.to));
        sets.join(a, b);
        (linked[edge.from as usize], linked[edge.to as usize]) = (true, true);
    }
    let mut components: Vec<(Vec<u32>, Vec<Edge>)> = Vec::new();
    // Each node's component, and its position there.
    let mut homes = vec![(0, 0); graph.nodes()];
    for node in (0..graph.nodes()).filter(|&node| linked[node]) {
        let lowest = sets.find(node as u32) as usize;
        if lowest == node {
            homes[node].0 = components.len() as u32;
            components.push(Default::default());
        }
        let members = &mut components[homes[lowest].0 as usize].0;
        homes[node] = (homes[lowest].0, members.len() as u32);
        members.push(node as u32);
    }
    for edge in graph.edges() {
        let ((component, from), (_, to)) = (homes[edge.from as usize], homes[edge.to as usize]);
        components[component as usize].1.push(Edge { from, to, weight: edge.weight });
    }
    components
}

fn check_size(nodes: usize, edges: usize) -> Result<()> {
    if edges > MAX_EDGES {
        let text =
            format!("the graph has {edges} edges; total variation takes {MAX_EDGES} at most");
        return Err(Error::new(ErrorKind::TooLarge, text));
    }
    let bytes = 16 * nodes + BYTES_A_NODE * nodes.min(2 * edges) + BYTES_AN_EDGE * edges;
    memory::ensure::<u8>(&[bytes], "total variation on this graph")
}

fn check_masses(masses: &[f64], nodes: usize) -> Result<()> {
    if masses.len() != nodes {
        let text = format!("there are {} masses; the graph has {nodes} nodes", masses.len());
        return Err(Error::input(text));
    }
    match masses.iter().position(|mass| !(mass.is_finite() && *mass > 0.0)) {
        Some(node) => {
            let text = format!("node # has mass {}; it must be finite and above 0", masses[node]);
            Err(Error::input(text).at(&[node]))
        }
        None => Ok(()),
    }
}
