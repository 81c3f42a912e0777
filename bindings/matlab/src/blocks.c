// The building blocks: the two weight graphs and the total-variation prox.

#include "gateway.h"

typedef repsel_status graph_verb(const repsel_matrix *, const repsel_options *, repsel_graph **);

// X, options. The result is sparse, with each edge once, below the diagonal.
static mxArray *weight_graph(graph_verb *verb, const mxArray *const in[]) {
    const repsel_matrix x = matrix_of(in[0], "X");
    repsel_graph *graph;
    check(verb(&x, options_of(in[1]), &graph));
    hold(GRAPH, graph);

    size_t nodes, edges;
    check(repsel_graph_size(graph, &nodes, &edges));
    mxArray *lower = mxCreateSparse((mwSize)nodes, (mwSize)nodes, (mwSize)edges + 1, mxREAL);
    size_t *from = mxCalloc(2 * edges + 1, sizeof *from), *to = from + edges;
    check(repsel_graph_edges(graph, from, to, mxGetData(lower), edges));
    mwIndex *starts = mxGetJc(lower), *rows = mxGetIr(lower);
    for (size_t node = 0, edge = 0; node < nodes; node++) {
        for (; edge < edges && from[edge] == node; edge++) rows[edge] = (mwIndex)to[edge];
        starts[node + 1] = (mwIndex)edge;
    }
    return lower;
}

mxArray *run_similarity_graph(const mxArray *const in[]) {
    return weight_graph(repsel_similarity_graph, in);
}

mxArray *run_dissimilarity_graph(const mxArray *const in[]) {
    return weight_graph(repsel_dissimilarity_graph, in);
}

// z as one row or with one vector a column, graph, weight, options.
mxArray *run_prox_tv(const mxArray *const in[]) {
    const repsel_matrix z = matrix_of(numbers_of(in[0], "z"), "z");
    const repsel_options *options = options_of(in[3]);
    const repsel_graph *graph = graph_of(in[1], "the graph", options);
    const double weight = number_of(in[2], "weight");
    mxArray *q = new_matrix(z.rows, z.cols);
    const bool is_one_row = z.rows == 1 && mxGetNumberOfElements(in[1]) != 1;
    check((is_one_row ? repsel_prox_tv : repsel_prox_tv_columns)(
        &z, graph, weight, options, mxGetData(q), z.rows * z.cols));
    return q;
}
