//! The data of one selection problem, its penalties, and the form of its dual bound.

use std::sync::Arc;

use super::features::Features;
use crate::graph::{Graph, GraphOptions, weight_graphs};
use crate::neighbors::originals;
use crate::neighbors::search::Recall;
use crate::run::{Error, Result, Run};
use crate::select::roles::Roles;
use crate::select::{Method, SelectOptions};
use crate::space::Samples;

/// Everything but the penalties. Samples are the members of the [`Roles`].
pub(in crate::select) struct Problem<'a> {
    pub features: Features<'a>,
    /// How much each sample's residual counts.
    pub weights: &'a [f64],
    /// Whether each sample may have a non-zero row.
    pub candidates: Vec<bool>,
    /// For each sample, one that stands for all its copies.
    pub originals: Vec<usize>,
    /// ρ, which fuses columns.
    pub similarity: Graph,
    /// θ, which fuses rows. It joins only candidates.
    pub dissimilarity: Graph,
    /// Whether the graphs came from the approximate search.
    pub approximate: bool,
}

/// λ1, and what a unit of edge weight can carry in each graph: 2λ2 and 2λ3, as edges count twice.
#[derive(Clone, Copy, Debug)]
pub(super) struct Penalties {
    pub sparsity: f64,
    pub diversity: f64,
    pub locality: f64,
}

/// What the dual needs to know of a residual R.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DualPoint {
    /// ⟨R, X⟩.
    pub inner_product: f64,
    /// ‖R‖².
    pub squared_norm: f64,
}

impl DualPoint {
    /// A lower bound on the optimum, given the dual scores as multiples of λ1. Scaling R down until
    /// none is above 1 makes it feasible.
    pub fn bound(self, scores: &[f64]) -> f64 {
        let worst =
            |most: f64, &score: &f64| if score > most || score.is_nan() { score } else { most };
        let scale = 1.0 / scores.iter().fold(1.0, worst);
        scale * (self.inner_product - 0.5 * scale * self.squared_norm)
    }
}

impl<'a> Problem<'a> {
    pub fn new(
        members: &Samples<'a>,
        roles: &'a Roles,
        options: &SelectOptions,
        recall: Recall,
        run: &Run,
    ) -> Result<Self> {
        let uses = |lambda| options.method == Method::Ssds && lambda != Some(0.0);
        let (locality, diversity) = (uses(options.lambda3), uses(options.lambda2));
        let given_similarity = of_members(&options.similarity, "similarity", roles)?;
        let given_dissimilarity = of_members(&options.dissimilarity, "dissimilarity", roles)?;

        let defaults = GraphOptions::default();
        let wanted = |needed: bool, count: Option<usize>, default| match needed {
            true => count.unwrap_or(default),
            false => 0,
        };
        let search = GraphOptions {
            n_similar: wanted(
                locality && given_similarity.is_none(),
                options.n_similar,
                defaults.n_similar,
            ),
            n_dissimilar: wanted(
                diversity && given_dissimilarity.is_none(),
                options.n_dissimilar,
                defaults.n_dissimilar,
            ),
            bandwidth: options.bandwidth,
            neighbors: options.neighbors,
            ..defaults
        };
        let centered = members.centered();
        let built = weight_graphs(&centered, &search, recall, run)?;
        let candidates = roles.candidates();
        let dissimilarity =
            given_dissimilarity.filter(|_| diversity).unwrap_or(built.dissimilarity);
        Ok(Self {
            features: Features::new(members, roles, options, run)?,
            weights: &roles.weights,
            originals: originals(&centered, run)?,
            similarity: given_similarity.filter(|_| locality).unwrap_or(built.similarity),
            dissimilarity: renumber(&dissimilarity, candidates.len(), |i| {
                candidates[i].then_some(i)
            })?,
            candidates,
            approximate: built.approximate,
        })
    }
}

/// The caller's graph, among the members.
fn of_members(graph: &Option<Arc<Graph>>, option: &str, roles: &Roles) -> Result<Option<Graph>> {
    let Some(graph) = graph else { return Ok(None) };
    if graph.nodes() != roles.count {
        let (nodes, count) = (graph.nodes(), roles.count);
        return Err(Error::option(format!(
            "option '{option}' has {nodes} nodes, but X has {count} rows"
        )));
    }
    renumber(graph, roles.members.len(), |sample| roles.member(sample)).map(Some)
}

/// The edges whose ends both have a new number.
pub(super) fn renumber(
    graph: &Graph,
    nodes: usize,
    number: impl Fn(usize) -> Option<usize>,
) -> Result<Graph> {
    let edges = graph.edges().iter();
    Graph::new(
        nodes,
        edges.filter_map(|edge| {
            Some((number(edge.from as usize)?, number(edge.to as usize)?, edge.weight))
        }),
    )
}
