// Graphs and the total-variation prox, on problems small enough to solve by hand.

#include "support.h"

static void expect_edges(repsel_graph *graph, const size_t *from, const size_t *to,
                         const double *weights, size_t count) {
    size_t nodes, edges, got_from[4], got_to[4];
    double got_weights[4];
    OK(repsel_graph_size(graph, &nodes, &edges));
    CHECK(nodes == 4 && edges == count);
    OK(repsel_graph_edges(graph, got_from, got_to, got_weights, count));
    CHECK(memcmp(got_from, from, count * sizeof *from) == 0);
    CHECK(memcmp(got_to, to, count * sizeof *to) == 0);
    CHECK(near(got_weights, weights, count, 1e-12));
    repsel_graph_free(graph);
}

static void every_form_gives_the_same_graph(void) {
    const size_t from[] = {0, 1}, to[] = {1, 3};
    const double weights[] = {2, 5};
    repsel_graph *graph;

    // Backwards, with a self-loop and a zero weight.
    OK(repsel_graph_new(4, (size_t[]){3, 2, 1, 0}, (size_t[]){1, 2, 0, 2}, (double[]){5, 9, 2, 0}, 4,
                        &graph));
    expect_edges(graph, from, to, weights, 2);

    OK(repsel_graph_new(4, from, to, NULL, 2, &graph));
    expect_edges(graph, from, to, (double[]){1, 1}, 2);

    OK(repsel_graph_from_sparse(4, (int32_t[]){0, 1, 3, 3, 4}, (int32_t[]){1, 0, 3, 1}, 4,
                                (double[]){2, 2, 5, 5}, &graph));
    expect_edges(graph, from, to, weights, 2);

    OK(repsel_graph_from_sparse(4, (int64_t[]){0, 1, 2, 2, 2}, (int64_t[]){1, 3}, 8, weights,
                                &graph));
    expect_edges(graph, from, to, weights, 2);

    const uint8_t dense[4][4] = {{0, 2, 0, 0}, {2, 0, 0, 5}, {0, 0, 0, 0}, {0, 5, 0, 0}};
    OK(repsel_graph_from_matrix(&(repsel_matrix){dense, REPSEL_U8, 4, 4, 4, 1}, &graph));
    expect_edges(graph, from, to, weights, 2);
}

static void the_weight_graphs_join_near_and_far_points(void) {
    const double points[] = {0, 1, 10, 12};
    const repsel_matrix x = rows_of(points, 4, 1);
    repsel_graph *graph;

    repsel_options *options = new_options();
    OK(repsel_options_set_number(options, "n_similar", 1));
    OK(repsel_options_set_number(options, "bandwidth", 2));
    OK(repsel_similarity_graph(&x, options, &graph));
    expect_edges(graph, (size_t[]){0, 2}, (size_t[]){1, 3}, (double[]){exp(-0.5), exp(-2)}, 2);
    repsel_options_free(options);

    options = new_options();
    OK(repsel_options_set_number(options, "n_dissimilar", 1));
    OK(repsel_dissimilarity_graph(&x, options, &graph));
    expect_edges(graph, (size_t[]){0}, (size_t[]){3}, (double[]){1}, 1);
    repsel_options_free(options);
}

static void the_prox_shrinks_and_then_fuses(void) {
    repsel_graph *graph;
    OK(repsel_graph_new(2, (size_t[]){0}, (size_t[]){1}, NULL, 1, &graph));
    const float by_columns[] = {0, 0, 10, 1};
    double q[4];
    OK(repsel_prox_tv(&(repsel_matrix){by_columns, REPSEL_F32, 2, 2, 1, 2}, graph, 2, NULL, q, 4));
    CHECK(near(q, (double[]){2, 8, 0.5, 0.5}, 4, 1e-12));
    repsel_graph_free(graph);
}

int main(void) {
    every_form_gives_the_same_graph();
    the_weight_graphs_join_near_and_far_points();
    the_prox_shrinks_and_then_fuses();
    return 0;
}
