// Graphs, from the forms in which callers hold them.

#ifndef REPSEL_GRAPH_HPP
#define REPSEL_GRAPH_HPP

#include "matrix.hpp"

namespace repsel {

struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    double weight = 1;
};

/// An undirected graph with positive weights. Self-loops and zero weights are dropped. An edge may
/// be given in both directions if the weights agree.
class Graph {
public:
    Graph(std::size_t nodes, const std::vector<Edge> &edges) : handle_(from_edges(nodes, edges)) {}

    explicit Graph(detail::Handle<repsel_graph> handle) : handle_(std::move(handle)) {}

    /// From a dense, square, symmetric or triangular matrix of weights.
    static Graph from_matrix(const Matrix &weights) {
        return Graph(detail::create(repsel_graph_free, repsel_graph_from_matrix, weights.get()));
    }

    /// From such a matrix in compressed rows or columns: `starts` holds `nodes + 1` offsets into
    /// `indices` and `weights`. Eigen calls them outerIndexPtr, innerIndexPtr and valuePtr.
    template <class Index>
    static Graph from_sparse(std::size_t nodes, const Index *starts, const Index *indices,
                             const double *weights) {
        static_assert(std::is_integral_v<Index>, "offsets and indices are integers");
        return Graph(detail::create(repsel_graph_free, repsel_graph_from_sparse, nodes, starts,
                                    indices, sizeof(Index), weights));
    }

    std::size_t nodes() const {
        std::size_t count = 0;
        detail::check(repsel_graph_size(get(), &count, nullptr));
        return count;
    }

    /// Each edge once, sorted, with `from < to`.
    std::vector<Edge> edges() const {
        const auto count = detail::read<std::size_t>(repsel_graph_size, get(), nullptr);
        std::vector<std::size_t> from(count), to(count);
        const auto weights =
            detail::fill<double>(count, repsel_graph_edges, get(), from.data(), to.data());
        std::vector<Edge> list(count);
        for (std::size_t e = 0; e < count; ++e) list[e] = {from[e], to[e], weights[e]};
        return list;
    }

    const repsel_graph *get() const noexcept { return handle_.get(); }

private:
    static detail::Handle<repsel_graph> from_edges(std::size_t nodes,
                                                   const std::vector<Edge> &edges) {
        std::vector<std::size_t> from, to;
        std::vector<double> weights;
        for (const Edge &edge : edges) {
            from.push_back(edge.from);
            to.push_back(edge.to);
            weights.push_back(edge.weight);
        }
        return detail::create(repsel_graph_free, repsel_graph_new, nodes, from.data(), to.data(),
                              weights.data(), edges.size());
    }

    detail::Handle<repsel_graph> handle_;
};

}  // namespace repsel

#endif
