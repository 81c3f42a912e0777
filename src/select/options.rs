//! The options of `select`.

use std::sync::Arc;

use crate::graph::Graph;
use crate::neighbors::Search;
use crate::run::{Bounds, Solver, choice, options};
use crate::space::Metric;
use crate::space::kernel::KernelKind;

/// Past this α, rounding in double precision hides the duality gap.
pub(super) const MAX_ALPHA: f64 = 1e8;
const ALPHA: Bounds =
    Bounds { text: "above 0 and at most 1e8", contains: |x| x > 0.0 && x <= MAX_ALPHA };

choice! {
    /// Which objective is minimised.
    pub enum Method {
        /// Sparsity, diversity and locality.
        Ssds = "ssds",
        /// Sparsity alone.
        Sds = "sds",
        /// Sparsity, with each sample an affine combination of the representatives.
        Smrs = "smrs",
    }
}

choice! {
    /// What orders the representatives.
    pub enum Ranking {
        /// Picks that rebuild the data, show every separate group, and pass over junk.
        Coverage = "coverage",
        /// The row norms of V.
        Norm = "norm",
        /// The row norms of V ./ (Vᵀ + ε), which favours those that others cannot stand in for.
        Ratio = "ratio",
        /// Each next one is that which most lowers the error of rebuilding the data from them.
        Residual = "residual",
    }
}

choice! {
    /// What makes a sample an outlier.
    pub enum OutlierRule {
        /// Lying alone, or far from the bulk among junk.
        Auto = "auto",
        /// Lying alone or far from the bulk, as a distant cluster or a long tail does too.
        Strict = "strict",
    }
}

options! {
    /// How representatives are selected.
    pub struct SelectOptions {
        /// The objective. Only `ssds` reads the graph options, `lambda2` and `lambda3`.
        method: Method = Method::Ssds,
        /// Each λ is λ0 / alpha, so a larger alpha selects more. If neither this nor `lambda1` is
        /// set, it is 10 without k, and with k as large as the ranking needs.
        alpha: Option<f64> = None => ALPHA,
        /// The weight of sparsity, in place of λ0 / alpha.
        lambda1: Option<f64> = None => Bounds::POSITIVE,
        /// The weight of diversity, in place of λ0 / alpha.
        lambda2: Option<f64> = None => Bounds::NON_NEGATIVE,
        /// The weight of locality, in place of λ0 / alpha.
        lambda3: Option<f64> = None => Bounds::NON_NEGATIVE,
        /// How far apart two samples are. With `precomputed`, X is the n x n distances.
        metric: Metric = Metric::Euclidean,
        /// Give each feature a mean of 0 and a variance of 1 first.
        standardize: bool = false,
        /// Subtract the mean sample first.
        center: bool = true,
        /// As for the similarity graph.
        n_similar: Option<usize> = None,
        /// As for the dissimilarity graph.
        n_dissimilar: Option<usize> = None,
        /// As for the similarity graph.
        bandwidth: Option<f64> = None => Bounds::POSITIVE,
        /// As for both graphs.
        neighbors: Search = Search::Auto,
        /// The caller's own locality weights, in place of the similarity graph.
        similarity: Option<Arc<Graph>> = None,
        /// The caller's own diversity weights, in place of the dissimilarity graph.
        dissimilarity: Option<Arc<Graph>> = None,
        /// The space in which samples are combined and distances are measured. With `precomputed`,
        /// X is the n x n kernel.
        kernel: KernelKind = KernelKind::Linear,
        /// The γ of `rbf` and `chi2`. The default is 2 over the median distance.
        gamma: Option<f64> = None => Bounds::POSITIVE,
        /// How many samples span a kernel's space; fewer than n is an approximation. The default
        /// is n up to 2,048 samples, and from 1,024 down to 64 above that. For sparse rows and
        /// precomputed distances it is also the number of principal coordinates.
        landmarks: Option<usize> = None => Bounds::POSITIVE,
        /// How many samples each one counts for. One of weight 0 takes no part.
        weights: Option<Vec<f64>> = None => Bounds::NON_NEGATIVE,
        /// What chooses and orders the picks. `norm` and `ratio` are the paper's.
        ranking: Ranking = Ranking::Coverage,
        /// Drop each representative that is close to a better one.
        prune: bool = false,
        /// What `prune` calls close: a squared distance, as a share of the median one.
        prune_radius: f64 = 0.5 => Bounds::NON_NEGATIVE,
        /// Leave out the samples with an outlier score above 3.5.
        reject_outliers: bool = false,
        /// The score that `reject_outliers` and `outlier_scores` use. With `strict`, a distant
        /// cluster or a long tail scores high too.
        outlier_rule: OutlierRule = OutlierRule::Auto,
        /// Samples already chosen. They come first and count towards k; the rest explain what
        /// these do not.
        include: Vec<usize> = Vec::new(),
        /// Samples that are never picked, but still need a representative.
        exclude: Vec<usize> = Vec::new(),
        /// The algorithm.
        solver: Solver = Solver::Auto,
        /// The relative duality gap at which to stop.
        tol: f64 = 1e-4 => Bounds::POSITIVE,
        /// The most iterations at one λ.
        max_iter: usize = 100_000,
    }
}

impl SelectOptions {
    /// Whether, given k, α rises only as far as the default ranking needs.
    pub(super) fn stops_early(&self) -> bool {
        let is_free = self.alpha.is_none() && self.lambda1.is_none();
        is_free && self.ranking == Ranking::Coverage && self.solver == Solver::Auto
    }
}
