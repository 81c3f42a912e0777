//! Seeded random problems.

use fastrand::Rng;
use repsel::graph::Graph;
use repsel::prox::tv::{TvPlan, Workspace};
use repsel::run::Run;

use crate::optimality::violation;

pub type Pairs = Vec<(usize, usize)>;

pub fn chain(nodes: usize) -> Pairs {
    (1..nodes).map(|node| (node - 1, node)).collect()
}

pub fn star(nodes: usize) -> Pairs {
    (1..nodes).map(|node| (0, node)).collect()
}

/// Each node hangs from one of the `reach` before it.
pub fn tree(nodes: usize, reach: usize, rng: &mut Rng) -> Pairs {
    (1..nodes).map(|node| (rng.usize(node.saturating_sub(reach)..node), node)).collect()
}

pub fn grid(nodes: usize, width: usize) -> Pairs {
    let across = chain(nodes).into_iter().filter(|(_, node)| node % width != 0);
    across.chain((width..nodes).map(|node| (node - width, node))).collect()
}

pub fn scattered(nodes: usize, edges: usize, rng: &mut Rng) -> Pairs {
    (0..edges).map(|_| (rng.usize(..nodes), rng.usize(..nodes))).collect()
}

fn any_shape(nodes: usize, rng: &mut Rng) -> Pairs {
    let pairs = match rng.usize(..8) {
        0 => chain(nodes).into_iter().filter(|_| rng.f64() < 0.95).collect(),
        1 => [chain(nodes), vec![(0, nodes - 1)]].concat(),
        2 => star(nodes),
        3 => tree(nodes, rng.usize(1..=nodes), rng),
        4 | 5 => grid(nodes, nodes.isqrt()),
        6 => scattered(nodes, nodes * 2 / 3, rng),
        _ => scattered(nodes, nodes * rng.usize(1..8), rng),
    };
    let mut names: Vec<usize> = (0..nodes).collect();
    if rng.bool() {
        rng.shuffle(&mut names);
    }
    pairs.into_iter().map(|(i, j)| (names[i], names[j])).collect()
}

/// Even in the logarithm, from 10^`low` to 10^`high`.
pub fn magnitude(low: f64, high: f64, rng: &mut Rng) -> f64 {
    10f64.powf(low + (high - low) * rng.f64())
}

pub struct Problem {
    pub graph: Graph,
    pub masses: Option<Vec<f64>>,
    pub z: Vec<f64>,
    pub weight: f64,
}

impl Problem {
    pub fn new(mut pairs: Pairs, z: Vec<f64>, weight: f64, mut draw: impl FnMut() -> f64) -> Self {
        pairs.iter_mut().for_each(|(i, j)| (*i, *j) = (*i.min(j), *j.max(i)));
        pairs.sort_unstable();
        pairs.dedup();
        let graph = Graph::new(z.len(), pairs.into_iter().map(|(i, j)| (i, j, draw()))).unwrap();
        Self { graph, masses: None, z, weight }
    }

    /// Any shape, with or without ties, masses and edge weights from 1e-6 to 1e2.
    pub fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let nodes = magnitude(0.0, 2.3, rng) as usize;
        let (ties, spread) = (rng.bool(), rng.usize(..3));
        let value = |_| if ties { rng.i32(-3..=3) as f64 } else { 6.0 * rng.f64() - 3.0 };
        let z = (0..nodes).map(value).collect();
        let weight = match ties {
            true => [0.1, 0.25, 1.0 / 3.0, 0.5, 1.0, 2.0][rng.usize(..6)],
            false => magnitude(-1.5, 1.0, rng),
        };
        let mut problem = Self::new(any_shape(nodes, rng), z, weight, || match spread {
            0 => 1.0,
            1 => 0.5 + rng.f64(),
            _ => magnitude(-6.0, 2.0, rng),
        });
        problem.masses = match rng.usize(..4) {
            0 => Some((0..nodes).map(|_| rng.usize(1..5) as f64).collect()),
            1 => Some((0..nodes).map(|_| magnitude(-1.0, 2.0, rng)).collect()),
            _ => None,
        };
        problem
    }

    /// Whether the values, masses and edge weights are all whole numbers.
    pub fn is_whole(&self) -> bool {
        let weights = self.graph.edges().iter().map(|edge| &edge.weight);
        let mut numbers = weights.chain(&self.z).chain(self.masses.iter().flatten());
        numbers.all(|number| number.fract() == 0.0)
    }

    pub fn plan(&self) -> TvPlan {
        TvPlan::new(&self.graph, self.masses.as_deref()).unwrap()
    }

    pub fn solve(&self, run: &Run) -> Vec<f64> {
        let mut q = self.z.clone();
        self.plan().apply(&mut q, self.weight, &mut Workspace::default(), run).unwrap();
        q
    }

    pub fn violation(&self, q: &[f64]) -> f64 {
        violation(&self.graph, self.masses.as_deref(), &self.z, self.weight, q)
    }
}
