// Prints the status and the message of each kind of mistake. A snapshot holds them.

#include "support.h"

static const char *const STATUS_NAMES[] = {
    "ok", "invalid input", "invalid option", "invalid model", "too large", "cancelled", "internal"};

static void show(const char *mistake, repsel_status status) {
    CHECK(status != REPSEL_OK && status != REPSEL_INTERNAL);
    char from_zero[512];
    snprintf(from_zero, sizeof from_zero, "%s", repsel_error_message(0));
    printf("%s [%s]\n    %s\n", mistake, STATUS_NAMES[status], from_zero);
    if (strcmp(from_zero, repsel_error_message(1)) != 0) {
        printf("    from 1: %s\n", repsel_error_message(1));
    }
}

static const double VALUES[] = {0, 1, 2, 4, 3, 9, 7, 5};

static void graphs(void) {
    const size_t from[] = {0, 1}, to[] = {1, 2};
    repsel_graph *graph;
    show("an edge out of range", repsel_graph_new(2, from, to, NULL, 2, &graph));
    CHECK(graph == NULL);
    show("a negative weight", repsel_graph_new(3, from, to, (double[]){1, -1}, 2, &graph));
    show("a NaN weight", repsel_graph_new(3, from, to, (double[]){NAN, 1}, 2, &graph));
    show("NULL edges", repsel_graph_new(3, NULL, to, NULL, 2, &graph));
    show("an overflowing count", repsel_graph_new(3, from, to, NULL, SIZE_MAX / 2, &graph));
    show("odd index bytes", repsel_graph_from_sparse(1, from, to, 3, VALUES, &graph));
    show("falling starts", repsel_graph_from_sparse(2, (int32_t[]){0, 2, 1}, to, 4, VALUES, &graph));
    const repsel_matrix oblong = rows_of(VALUES, 2, 3);
    show("a matrix that is not square", repsel_graph_from_matrix(&oblong, &graph));
    show("a NULL graph", repsel_graph_size(NULL, NULL, NULL));

    double q[8];
    const repsel_matrix narrow = rows_of(VALUES, 1, 2);
    OK(repsel_graph_new(3, from, to, NULL, 2, &graph));
    show("a graph of another size", repsel_prox_tv(&narrow, graph, 1, NULL, q, 2));
    show("a short output", repsel_prox_tv(&oblong, graph, 1, NULL, q, 5));
    show("a negative prox weight", repsel_prox_tv(&oblong, graph, -1, NULL, q, 6));
    repsel_graph_free(graph);
}

int main(void) {
    graphs();
    repsel_graph_free(NULL);
    repsel_options_free(NULL);
    return 0;
}
