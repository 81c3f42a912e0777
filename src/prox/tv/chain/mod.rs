//! Chains too long for `small`.

mod knots;
mod scan;

use std::ops::Range;
use std::sync::Arc;

use super::scales::Scales;
use super::{Masses, buffer_of, max_magnitude};
use crate::graph::Edge;
use crate::run::{Result, Run};
use knots::KnotSolver;
use scan::ChainProblem;

pub(super) struct Chain {
    /// Those in `span` lie end to end. A chain of consecutive nodes shares its graph's own list.
    edges: Arc<Vec<Edge>>,
    span: Range<usize>,
    /// The nodes in order, or empty if they are consecutive.
    nodes: Vec<u32>,
    /// Empty if all are 1.
    masses: Vec<f64>,
    total_mass: f64,
}

impl Chain {
    pub(super) fn consecutive(edges: Arc<Vec<Edge>>, span: Range<usize>, masses: Masses) -> Self {
        let (masses, total_mass) =
            masses.gather(edges[span.start].from..edges[span.end - 1].to + 1);
        Self { edges, span, nodes: Vec::new(), masses, total_mass }
    }

    pub(super) fn along(walk: Vec<Edge>, masses: Masses) -> Self {
        let nodes: Vec<u32> =
            std::iter::once(walk[0].from).chain(walk.iter().map(|edge| edge.to)).collect();
        let (masses, total_mass) = masses.gather(nodes.iter().copied());
        Self { span: 0..walk.len(), edges: Arc::new(walk), nodes, masses, total_mass }
    }

    pub(super) fn size(&self) -> usize {
        self.span.len() + 1
    }
}

#[derive(Default)]
pub(super) struct ChainSolver {
    gathered: Vec<f64>,
    knots: KnotSolver,
}

impl ChainSolver {
    pub(super) fn solve(
        &mut self,
        chain: &Chain,
        values: &mut [f64],
        weight: f64,
        run: &Run,
    ) -> Result<()> {
        let edges = &chain.edges[chain.span.clone()];
        let mut solve = |values: &mut [f64]| {
            let scales = Scales::new(weight, max_magnitude(values), chain.total_mass);
            ChainProblem { edges, masses: Masses(&chain.masses), scales }.solve(
                values,
                &mut self.knots,
                run,
            )
        };
        if chain.nodes.is_empty() {
            return solve(&mut values[edges[0].from as usize..][..chain.size()]);
        }
        let gathered = buffer_of(&mut self.gathered, chain.size());
        gathered
            .iter_mut()
            .zip(&chain.nodes)
            .for_each(|(slot, &node)| *slot = values[node as usize]);
        solve(gathered)?;
        gathered.iter().zip(&chain.nodes).for_each(|(slot, &node)| values[node as usize] = *slot);
        Ok(())
    }
}
