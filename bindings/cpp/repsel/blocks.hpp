// The building blocks that are useful alone: the weight graphs and the total-variation prox.

#ifndef REPSEL_BLOCKS_HPP
#define REPSEL_BLOCKS_HPP

#include "options.hpp"

namespace repsel {

/// Joins the rows of `x` that are each among the other's `n_similar` nearest.
inline Graph similarity_graph(const Matrix &x, const Options &options = {}) {
    return Graph(
        detail::create(repsel_graph_free, repsel_similarity_graph, x.get(), options.get()));
}

/// Joins the rows of `x` that are each among the other's `n_dissimilar` farthest.
inline Graph dissimilarity_graph(const Matrix &x, const Options &options = {}) {
    return Graph(
        detail::create(repsel_graph_free, repsel_dissimilarity_graph, x.get(), options.get()));
}

/// For each row z, the exact minimiser q of 1/2 |q - z|^2 + weight * sum of w_ij |q_i - q_j|.
inline Table prox_tv(const Matrix &z, const Graph &graph, double weight = 1,
                     const Options &options = {}) {
    return detail::fill_table(z.rows(), z.cols(), repsel_prox_tv, z.get(), graph.get(), weight,
                              options.get());
}

/// The same for one vector.
inline std::vector<double> prox_tv(const std::vector<double> &z, const Graph &graph,
                                   double weight = 1, const Options &options = {}) {
    return prox_tv(Matrix(z, 1, z.size()), graph, weight, options).values;
}

}  // namespace repsel

#endif
