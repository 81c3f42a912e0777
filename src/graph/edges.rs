//! The graph type: an undirected, weighted list of edges.

use std::sync::Arc;

use crate::run::{Error, ErrorKind, OptionValue, Result, Run, Value, check_at, memory};

/// How far the weights of one edge, listed twice, may differ. It allows for single precision.
const WEIGHT_TOLERANCE: f64 = 1e-6;
/// Edges that are sorted between two checks for a cancellation.
const BLOCK: usize = 1 << 18;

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

impl Edge {
    /// Both ends as one number, which sorts by `from` and then by `to`.
    #[inline(always)]
    fn ends(&self) -> u64 {
        u64::from(self.from) << 32 | u64::from(self.to)
    }
}

/// An undirected graph with positive weights. Each edge is held once, sorted by its ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    nodes: usize,
    edges: Arc<Vec<Edge>>,
    consecutive: bool,
}

impl Graph {
    /// Checks and tidies `(i, j, weight)` edges. Self-loops and zero weights are dropped. An edge
    /// may be listed in both directions, as in a symmetric matrix, if the weights agree.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<Self> {
        Self::new_with(nodes, edges, &Run::new())
    }

    /// Like [`Graph::new`], and can be cancelled.
    pub fn new_with(
        nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize, f64)>,
        run: &Run,
    ) -> Result<Self> {
        if nodes >= u32::MAX as usize {
            let text = format!("a graph has {nodes} nodes; the limit is {}", u32::MAX - 1);
            return Err(Error::new(ErrorKind::TooLarge, text));
        }
        let edges = edges.into_iter();
        let expected = edges.size_hint().0;
        memory::ensure::<Edge>(&[expected], "the graph")?;
        let mut list = EdgeList { edges: Vec::with_capacity(expected), sorted: true };
        let mut consecutive = true;
        for (position, (i, j, weight)) in edges.enumerate() {
            check_at(position, run)?;
            if i.max(j) >= nodes || !(is_positive(weight) || weight == 0.0) {
                return Err(bad_edge(nodes, i, j, weight));
            }
            if i != j && is_positive(weight) {
                consecutive &= i.abs_diff(j) == 1;
                list.add(Edge { from: i.min(j) as u32, to: i.max(j) as u32, weight })?;
            }
        }
        Ok(Self { nodes, edges: Arc::new(list.finish(nodes, run)?), consecutive })
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// Each edge once, with `from < to`.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Whether every edge joins a node to the next, so that the graph is chains in order.
    pub(crate) fn is_consecutive(&self) -> bool {
        self.consecutive
    }

    /// The same list, for a holder that outlives the graph.
    pub(crate) fn shared_edges(&self) -> Arc<Vec<Edge>> {
        Arc::clone(&self.edges)
    }
}

/// Edges as they arrive. Those of a sparse matrix come in order, each mirror image after its
/// original, and so need no sort.
struct EdgeList {
    edges: Vec<Edge>,
    /// Whether the edges so far are in order, with no repeats.
    sorted: bool,
}

impl EdgeList {
    #[inline(always)]
    fn add(&mut self, edge: Edge) -> Result<()> {
        if self.sorted && self.edges.last().is_some_and(|last| last.ends() >= edge.ends()) {
            match self.find(edge) {
                Some(known) => return require_weight(known, edge.weight),
                None => self.sorted = false,
            }
        }
        if self.edges.len() == self.edges.capacity() {
            memory::ensure::<Edge>(&[2, self.edges.len()], "the graph")?;
        }
        self.edges.push(edge);
        Ok(())
    }

    /// Searches back in doubling steps, because the original is usually near.
    #[inline(always)]
    fn find(&self, edge: Edge) -> Option<&Edge> {
        let count = self.edges.len();
        let mut reach = 1;
        while reach < count && self.edges[count - reach].ends() > edge.ends() {
            reach *= 2;
        }
        let window = &self.edges[count.saturating_sub(reach)..count - reach / 2];
        window.binary_search_by_key(&edge.ends(), Edge::ends).ok().map(|position| &window[position])
    }

    fn finish(mut self, nodes: usize, run: &Run) -> Result<Vec<Edge>> {
        if !self.sorted {
            memory::ensure::<Edge>(&[self.edges.len()], "sorting the graph's edges")?;
            sort(&mut self.edges, nodes, run)?;
            for copies in self.edges.chunk_by(|a, b| a.ends() == b.ends()) {
                copies[1..].iter().try_for_each(|copy| require_weight(&copies[0], copy.weight))?;
            }
            self.edges.dedup_by_key(|edge| edge.ends());
        }
        self.edges.shrink_to_fit();
        Ok(self.edges)
    }
}

/// A stable sort by the ends. A long list gets a radix sort, whose passes can be cancelled.
fn sort(edges: &mut Vec<Edge>, nodes: usize, run: &Run) -> Result<()> {
    const DIGIT_BITS: usize = 11;
    if edges.len() <= BLOCK {
        edges.sort_by_key(Edge::ends);
        return Ok(());
    }
    let mut other = Vec::with_capacity(edges.len());
    for block in edges.chunks(BLOCK) {
        run.check()?;
        other.extend_from_slice(block);
    }
    let node_bits = nodes.ilog2() + 1;
    for shift in (0..2 * node_bits).step_by(DIGIT_BITS) {
        let key = |edge: &Edge| u64::from(edge.from) << node_bits | u64::from(edge.to);
        let digit = |edge: &Edge| (key(edge) >> shift) as usize % (1 << DIGIT_BITS);
        let mut places = vec![0; 1 << DIGIT_BITS];
        edges.iter().for_each(|edge| places[digit(edge)] += 1);
        places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        for block in edges.chunks(BLOCK) {
            run.check()?;
            for edge in block {
                other[places[digit(edge)]] = *edge;
                places[digit(edge)] += 1;
            }
        }
        std::mem::swap(edges, &mut other);
    }
    Ok(())
}

/// Above zero and finite. Such numbers order as their bits do, which makes this one comparison.
#[inline(always)]
fn is_positive(weight: f64) -> bool {
    (1..=f64::MAX.to_bits()).contains(&weight.to_bits())
}

#[inline(always)]
fn require_weight(first: &Edge, weight: f64) -> Result<()> {
    match (first.weight - weight).abs() <= WEIGHT_TOLERANCE * first.weight {
        true => Ok(()),
        false => Err(two_weights(first, weight)),
    }
}

#[cold]
fn two_weights(first: &Edge, weight: f64) -> Error {
    let text = format!("edge (#, #) has two weights, {} and {weight}", first.weight);
    Error::input(text).at(&[first.from as usize, first.to as usize])
}

#[cold]
fn bad_edge(nodes: usize, i: usize, j: usize, weight: f64) -> Error {
    let cause = match i.max(j) >= nodes {
        true => format!("is out of range for a graph of {nodes} nodes"),
        false => format!("has weight {weight}; it must be finite and 0 or more"),
    };
    Error::input(format!("edge (#, #) {cause}")).at(&[i, j])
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
