// Graphs and the total-variation prox.

#include "glue.h"

typedef repsel_status graph_verb(const repsel_matrix *, const repsel_options *, repsel_graph **);

static SEXP graph_of_matrix(graph_verb *verb, SEXP x, SEXP options) {
    SEXP handle = PROTECT(new_handle(GRAPH));
    repsel_matrix samples = matrix_view(x);
    repsel_graph *graph;
    repsel_status status = verb(&samples, options_of(options), &graph);
    finish_with(options, status, handle, graph);
    UNPROTECT(1);
    return handle;
}

SEXP r_similarity_graph(SEXP x, SEXP options) {
    return graph_of_matrix(repsel_similarity_graph, x, options);
}

SEXP r_dissimilarity_graph(SEXP x, SEXP options) {
    return graph_of_matrix(repsel_dissimilarity_graph, x, options);
}

// R has checked that the three vectors are of one length.
SEXP r_graph_from_edges(SEXP nodes, SEXP from, SEXP to, SEXP weights, SEXP options) {
    SEXP handle = PROTECT(new_handle(GRAPH));
    repsel_graph *graph;
    repsel_status status = repsel_graph_new_with(
        (size_t)Rf_asReal(nodes), from_positions(from), from_positions(to),
        Rf_isNull(weights) ? NULL : REAL_RO(weights), XLENGTH(from), options_of(options), &graph);
    finish_with(options, status, handle, graph);
    UNPROTECT(1);
    return handle;
}

// The slots p, i and x of a valid, square matrix in compressed columns.
SEXP r_graph_from_sparse(SEXP starts, SEXP indices, SEXP weights, SEXP options) {
    SEXP handle = PROTECT(new_handle(GRAPH));
    repsel_graph *graph;
    repsel_status status =
        repsel_graph_from_sparse_with(XLENGTH(starts) - 1, INTEGER_RO(starts), INTEGER_RO(indices),
                                      sizeof(int), REAL_RO(weights), options_of(options), &graph);
    finish_with(options, status, handle, graph);
    UNPROTECT(1);
    return handle;
}

SEXP r_graph_from_matrix(SEXP weights, SEXP options) {
    return graph_of_matrix(repsel_graph_from_matrix_with, weights, options);
}

SEXP r_graph_edges(SEXP handle) {
    const repsel_graph *graph = address(handle, GRAPH);
    size_t count;
    check(repsel_graph_size(graph, NULL, &count));
    size_t *from = (size_t *)R_alloc(count, sizeof *from);
    size_t *to = (size_t *)R_alloc(count, sizeof *to);
    SEXP weights = PROTECT(Rf_allocVector(REALSXP, count));
    check(repsel_graph_edges(graph, from, to, count ? REAL(weights) : NULL, count));
    SEXP edges = PROTECT(new_record(3));
    put(edges, "from", to_integers(from, count, 1));
    put(edges, "to", to_integers(to, count, 1));
    put(edges, "weight", weights);
    UNPROTECT(2);
    return edges;
}

SEXP r_prox_tv(SEXP z, SEXP graph, SEXP weight, SEXP options) {
    repsel_matrix signals = matrix_view(z);
    SEXP out = PROTECT(Rf_allocVector(REALSXP, XLENGTH(z)));
    finish(options, repsel_prox_tv_columns(&signals, address(graph, GRAPH), Rf_asReal(weight),
                                           options_of(options), REAL(out), XLENGTH(out)));
    SHALLOW_DUPLICATE_ATTRIB(out, z);
    UNPROTECT(1);
    return out;
}
