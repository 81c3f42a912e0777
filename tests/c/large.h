// Requests for much memory or time, one or more for each verb.

#include "support.h"

typedef enum {
    SELECT,
    OUTLIERS,
    PROTOTYPES,
    SIMILAR,
    DISSIMILAR,
    PROX,
    FIT,
    TUNE,
    PATH,
    VIDEO
} verb;

typedef struct {
    verb what;
    size_t rows, cols;
    // The picks, or the instances in a bag.
    size_t k;
    // Pairs of a name and a value.
    const char *options;
} request;

static const request REQUESTS[] = {
    {SELECT, 3000, 20, 10, ""},
    {SELECT, 1000000, 2, 10, ""},
    {SELECT, 2000000, 3, 10, "method sds"},
    {SELECT, 30000, 300, 50, ""},
    {SELECT, 200, 200000, 10, ""},
    {SELECT, 4, 3000000, 2, ""},
    {SELECT, 4000, 4000, 10, "method smrs"},
    {SELECT, 20000, 10, 15000, ""},
    {SELECT, 20000, 10, 10, "n_similar 200 n_dissimilar 200"},
    {SELECT, 2500, 10, 10, "solver fista"},
    {SELECT, 20000, 10, 10, "kernel rbf landmarks 1500"},
    {SELECT, 20000, 50, 10, "alpha 1e5 ranking ratio prune 1"},
    {SELECT, 5000, 10, 10, "kernel rbf landmarks 5000"},
    {OUTLIERS, 1000000, 4, 0, ""},
    {PROTOTYPES, 1000000, 4, 100, ""},
    {PROTOTYPES, 15000, 10, 5000, "search exact"},
    {PROTOTYPES, 300, 100000, 100, ""},
    {SIMILAR, 2000000, 2, 0, ""},
    {SIMILAR, 300000, 64, 0, ""},
    {SIMILAR, 10000, 30, 0, "n_similar 800"},
    {DISSIMILAR, 300000, 16, 0, ""},
    {PROX, 2, 1000000, 0, ""},
    {FIT, 20000, 20, 10, ""},
    {FIT, 4000, 20, 1, "penalty l1"},
    {FIT, 2000000, 2, 200000, "kernel linear"},
    {FIT, 400, 50000, 10, "pca 0.9"},
    {FIT, 10000, 100, 10, "solver fista kernel chi2"},
    {TUNE, 6000, 20, 10, ""},
    {PATH, 10000, 20, 10, "steps 1000"},
    {VIDEO, 3000, 20000, 1000, ""},
    {VIDEO, 10, 4000000, 2, ""},
};

// All that a request takes, made beforehand. The rows overlap, so the data itself is small.
typedef struct {
    request asked;
    repsel_matrix x;
    repsel_options *options;
    size_t *ids;
    double *numbers;
    repsel_frame *frames;
} job;

static job prepare(request asked) {
    const size_t rows = asked.rows, cols = asked.cols, longest = rows > cols ? rows : cols;
    double *values = random_values(2 * rows + cols);
    for (size_t i = 0; i < 2 * rows + cols; i++) values[i] += fmod((double)i * 0.6180339887, 1);
    job ready = {asked,
                 {values, REPSEL_F64, rows, cols, 2, 1},
                 new_options(),
                 malloc(2 * longest * sizeof(size_t)),
                 malloc(2 * longest * sizeof(double)),
                 malloc((asked.what == VIDEO ? rows : 1) * sizeof(repsel_frame))};
    char name[32], value[32];
    int length;
    for (const char *rest = asked.options; sscanf(rest, "%31s %31s%n", name, value, &length) == 2;
         rest += length) {
        OK(value[0] > '9' ? repsel_options_set_text(ready.options, name, value)
                          : repsel_options_set_number(ready.options, name, atof(value)));
    }
    for (size_t i = 0; i < 2 * longest; i++) {
        // For the prox, the two halves are the ends of the edges of a grid.
        ready.ids[i] = asked.what != PROX ? i / (asked.k + !asked.k)
                       : i < cols         ? i / 2
                                          : (i - cols) / 2 + (i % 2 ? 1 : 700);
        ready.numbers[i] = (double)(i % 3);
    }
    for (size_t f = 0; asked.what == VIDEO && f < rows; f++) {
        ready.frames[f] = (repsel_frame){.data = values + 2 * f,
                                         .format = REPSEL_FEATURES,
                                         .height = 1,
                                         .width = cols,
                                         .col_stride = 1};
    }
    return ready;
}

static repsel_status select_with_coefficients(const job *ready) {
    repsel_selection *picks;
    size_t support;
    repsel_status status = repsel_select(&ready->x, &ready->asked.k, ready->options, &picks);
    if (status != REPSEL_OK) return status;
    OK(repsel_selection_support(picks, NULL, &support));
    double *out = calloc(support * ready->x.rows, sizeof *out);
    return out ? repsel_selection_coefficients(picks, &ready->x, NULL, out, support * ready->x.rows)
               : status;
}

// Frees nothing: it is for a process that ends next.
static repsel_status perform(const job *ready) {
    const repsel_matrix *x = &ready->x;
    const repsel_options *options = ready->options;
    const size_t k = ready->asked.k, bag_count = x->rows / (k + !k), *ids = ready->ids;
    const repsel_bags bags = {x, bag_count, ids};
    const repsel_labels labels = {ready->numbers, NULL, bag_count};
    repsel_prototypes *prototypes;
    repsel_graph *graph;
    repsel_classifier *model;
    repsel_table *table;
    repsel_keyframes *keyframes;
    repsel_status status;
    switch (ready->asked.what) {
        case SELECT: return select_with_coefficients(ready);
        case OUTLIERS: return repsel_outlier_scores(x, options, ready->numbers, x->rows);
        case PROTOTYPES: return repsel_prototypes_new(x, k, NULL, 0, options, &prototypes);
        case SIMILAR: return repsel_similarity_graph(x, options, &graph);
        case DISSIMILAR: return repsel_dissimilarity_graph(x, options, &graph);
        case PROX:
            status = repsel_graph_new(x->cols, ids, ids + x->cols, NULL, x->cols, &graph);
            return status ? status
                          : repsel_prox_tv(x, graph, 50, options, ready->numbers, 2 * x->cols);
        case FIT:
            status = repsel_classifier_fit(&bags, &labels, options, &model);
            return status ? status : repsel_classifier_save(model, NULL, NULL);
        case TUNE: return repsel_classifier_tune(&bags, &labels, options, &model);
        case PATH: return repsel_bags_path(&bags, &labels, options, NULL, NULL, &table);
        default: return repsel_summarize(ready->frames, x->rows, &k, NULL, options, &keyframes);
    }
}
