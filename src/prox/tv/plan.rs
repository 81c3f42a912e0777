//! Prepares a graph once, and sends each of its components to the right solver.

use super::chain::ChainSolver;
use super::components::Components;
use super::flow::{FlowSolver, WarmFlows};
use super::small::{PACK_NODES, PackSolver};
use super::tree::TreeSolver;
use super::{Masses, TASK_NODES, buffer_of};
use crate::graph::Graph;
use crate::run::{Error, ErrorKind, PeriodicCheck, Result, Run, memory};

/// Arcs and knots are counted in 32 bits, two to an edge.
const MAX_EDGES: usize = i32::MAX as usize - 1;
/// Bytes that a plan and one workspace take at most.
const BYTES_A_NODE: usize = 160;
const BYTES_AN_EDGE: usize = 80;
/// The sweeps of each try that [`TvPlan::apply_until`] makes before the exact prox.
const TRIAL_SWEEPS: [usize; 2] = [3, 12];

/// A graph prepared for the total-variation prox. One plan serves any number of threads.
pub struct TvPlan {
    nodes: usize,
    edges: usize,
    components: Components,
}

/// Scratch space for [`TvPlan::apply`]. Keep one a thread, and calls soon stop allocating.
#[derive(Default)]
pub struct Workspace {
    original: Vec<f64>,
    tree_flows: Vec<f64>,
    small: Box<PackSolver>,
    chain: ChainSolver,
    tree: TreeSolver,
    network: FlowSolver,
    cold: WarmFlows,
}

/// The flows and fused groups of a vector's last prox, from which the next one starts.
#[derive(Clone, Default)]
pub struct WarmStart {
    networks: Vec<WarmFlows>,
}

/// How to solve the components that need flows.
enum Mode<'a> {
    Cold,
    Warm(&'a mut [WarmFlows]),
    /// Not exactly, but by this many sweeps of relaxation.
    Approximate(usize),
}

impl TvPlan {
    /// Prepares `graph`. `masses` weigh each node's squared error, and are 1 if not given.
    pub fn new(graph: &Graph, masses: Option<&[f64]>) -> Result<Self> {
        Self::prepare(graph, masses, &Run::new())
    }

    /// Like [`TvPlan::new`], but can be cancelled, which matters past a few million edges.
    pub fn prepare(graph: &Graph, masses: Option<&[f64]>, run: &Run) -> Result<Self> {
        let (nodes, edges) = (graph.nodes(), graph.edges().len());
        check_size(nodes, edges)?;
        masses.map_or(Ok(()), |masses| check_masses(masses, nodes))?;
        let components = Components::find(graph, Masses(masses.unwrap_or_default()), run)?;
        Ok(Self { nodes, edges, components })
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
        self.solve(values, weight, Mode::Cold, workspace, run)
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
        let starts = buffer_of(&mut warm.networks, self.components.networks.len());
        self.solve(values, weight, Mode::Warm(starts), workspace, run)
    }

    /// Like [`TvPlan::apply`], but may stop early once `accepts` accepts the values. They are then
    /// z less some feasible flows, so their mass-weighted norm is an upper bound on that of the prox,
    /// at a fraction of its cost.
    pub fn apply_until(
        &self,
        values: &mut [f64],
        weight: f64,
        accepts: impl Fn(&[f64]) -> bool,
        workspace: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        if accepts(values) {
            return Ok(());
        }
        if !self.components.networks.is_empty() {
            workspace.original.clear();
            workspace.original.extend_from_slice(values);
            for sweeps in TRIAL_SWEEPS {
                self.solve(values, weight, Mode::Approximate(sweeps), workspace, run)?;
                if accepts(values) {
                    return Ok(());
                }
                values.copy_from_slice(&workspace.original);
            }
        }
        self.apply(values, weight, workspace, run)
    }

    /// Scratch space, if there is memory for what it will grow to.
    pub(super) fn workspace(&self) -> Result<Workspace> {
        check_size(self.nodes, self.edges).map(|()| Workspace::default())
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
        mut mode: Mode,
        workspace: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        self.check_input(values.len(), weight)?;
        if weight == 0.0 {
            return Ok(());
        }
        let Components { packs, chains, trees, networks } = &self.components;
        let mut check = PeriodicCheck::new(run);
        for packs in packs.chunks(TASK_NODES / PACK_NODES) {
            check.advance(packs.len() * PACK_NODES)?;
            workspace.small.solve(packs, values, weight);
        }
        for chain in chains {
            check.advance(chain.size())?;
            workspace.chain.solve(chain, values, weight, run)?;
        }
        for tree in trees {
            check.advance(tree.size())?;
            if !tree.fuse(values, weight, buffer_of(&mut workspace.tree_flows, tree.size())) {
                workspace.tree.solve(tree, values, weight, run)?;
            }
        }
        for (position, (network, tree)) in networks.iter().enumerate() {
            check.advance(network.edges.len())?;
            workspace.cold.forget();
            let start = match &mut mode {
                Mode::Cold => &mut workspace.cold,
                Mode::Warm(starts) => &mut starts[position],
                Mode::Approximate(sweeps) => {
                    workspace.network.approximate(network, values, weight, *sweeps, run)?;
                    continue;
                }
            };
            let flows = buffer_of(&mut workspace.tree_flows, tree.size());
            if start.is_split(network) || !tree.fuse(values, weight, flows) {
                workspace.network.solve(network, values, weight, start, run)?;
            }
        }
        Ok(())
    }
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
