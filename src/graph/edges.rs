//! The graph type: an undirected, weighted list of edges.

use std::sync::Arc;

use crate::run::{Error, ErrorKind, OptionValue, Result, Value};

/// An undirected edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// The lower end, in a finished graph.
    pub from: u32,
    /// The higher end.
    pub to: u32,
    /// The weight, above zero in a finished graph.
    pub weight: f64,
}

/// An undirected graph with positive weights. Each edge is held once, sorted by its ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    nodes: usize,
    edges: Vec<Edge>,
}

impl Graph {
    /// Checks and tidies `(i, j, weight)` edges. Self-loops and zero weights are dropped. An edge
    /// may be listed in both directions, as in a symmetric matrix, if the weights agree.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<Self> {
        if nodes >= u32::MAX as usize {
            let text = format!("a graph has {nodes} nodes; the limit is {}", u32::MAX - 1);
            return Err(Error::new(ErrorKind::TooLarge, text));
        }
        let mut kept = Vec::new();
        for (i, j, weight) in edges {
            let fault = |cause: String| Error::input(format!("edge (#, #) {cause}")).at(&[i, j]);
            if i.max(j) >= nodes {
                return Err(fault(format!("is out of range for a graph of {nodes} nodes")));
            }
            if !(weight.is_finite() && weight >= 0.0) {
                return Err(fault(format!("has weight {weight}; it must be finite and 0 or more")));
            }
            if i != j && weight > 0.0 {
                kept.push(Edge { from: i.min(j) as u32, to: i.max(j) as u32, weight });
            }
        }
        kept.sort_by_key(|edge| (edge.from, edge.to));
        let same_ends = |a: &Edge, b: &Edge| (a.from, a.to) == (b.from, b.to);
        let clash =
            |a: &Edge, b: &Edge| same_ends(a, b) && (a.weight / b.weight - 1.0).abs() > 1e-6;
        if let Some([a, b]) = kept.windows(2).find(|pair| clash(&pair[0], &pair[1])) {
            let text = format!("edge (#, #) has two weights, {} and {}", a.weight, b.weight);
            return Err(Error::input(text).at(&[a.from as usize, a.to as usize]));
        }
        kept.dedup_by(|a, b| same_ends(a, b));
        Ok(Self { nodes, edges: kept })
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// Each edge once, with `from < to`.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }
}

impl OptionValue for Arc<Graph> {
    fn expected() -> String {
        "a graph".into()
    }
    fn parse(value: &Value) -> Option<Self> {
        match value {
            Value::Shared(object) => Arc::clone(object).downcast().ok(),
            _ => None,
        }
    }
    fn show(&self) -> String {
        format!("a graph of {} edges", self.edges.len())
    }
}
