//! A cheap first guess at the flows, by projected over-relaxation of the dual.

use super::state::{State, limit};
use crate::run::{Result, Run};

const OVER_RELAXATION: f64 = 1.7;

/// Evens out the levels across each edge in turn, as far as its capacity allows.
pub fn relax(state: State, run: &Run) -> Result<()> {
    let network = state.network;
    for _ in 0..network.members.len().ilog2() {
        super::check_if_large(network.edges.len(), run)?;
        for (edge, flow) in network.edges.iter().zip(state.flows) {
            let [from, to] = [edge.from, edge.to].map(|node| &state.node(node).level);
            let [from_give, to_give] = [edge.from, edge.to].map(|node| 1.0 / network.mass(node));
            let step = (from.get() - to.get()) * (OVER_RELAXATION / (from_give + to_give));
            let new = limit(flow.get() + step, state.weight * edge.weight);
            let sent = new - flow.get();
            flow.set(new);
            from.add(-sent * from_give);
            to.add(sent * to_give);
        }
    }
    Ok(())
}
