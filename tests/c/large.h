// Requests for much memory or time, for any verb.

#include <malloc.h>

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
    NESTED,
    PREDICT,
    VIDEO,
    DEDUPLICATE
} verb;

typedef struct {
    verb what;
    size_t rows, cols;
    // The picks, or the instances in a bag.
    size_t k;
    // Pairs of a name and a value.
    const char *options;
} request;

// From a program's arguments: VERB_NUMBER ROWS COLS K "NAME VALUE ...".
static request request_of(char **words) {
    size_t numbers[4];
    for (size_t i = 0; i < COUNT(numbers); i++) numbers[i] = strtoul(words[1 + i], NULL, 10);
    return (request){(verb)numbers[0], numbers[1], numbers[2], numbers[3], words[5]};
}

static void describe(FILE *stream, request asked) {
    fprintf(stream, "%d %zu %zu %zu '%s'", asked.what, asked.rows, asked.cols, asked.k,
            asked.options);
}

// All that a request takes, made beforehand. The rows overlap, so the data itself is small.
typedef struct {
    request asked;
    repsel_matrix x;
    // `run` has only the threads and the callback, for the calls that take no more.
    repsel_options *options, *run;
    size_t *ids;
    double *numbers;
    repsel_frame *frames;
} job;

static job prepare(request asked, size_t threads, repsel_progress callback, void *context) {
    const size_t rows = asked.rows, cols = asked.cols, longest = rows > cols ? rows : cols;
    double *values = random_values(2 * rows + cols);
    for (size_t i = 0; i < 2 * rows + cols; i++) values[i] += fmod((double)i * 0.6180339887, 1);
    job ready = {asked,
                 {values, REPSEL_F64, rows, cols, 2, 1},
                 new_options(),
                 new_options(),
                 malloc(2 * longest * sizeof(size_t)),
                 malloc(3 * longest * sizeof(double)),
                 malloc((asked.what == VIDEO ? rows : 1) * sizeof(repsel_frame))};
    for (int i = 0; i < 2; i++) {
        repsel_options *options = i ? ready.run : ready.options;
        OK(repsel_options_set_number(options, "threads", (double)threads));
        OK(repsel_options_set_progress(options, callback, context));
    }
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
    const size_t count = support * ready->x.rows;
    // Not malloc, which overdraft.c takes to be the library's.
    double *out = memalign(sizeof *out, count * sizeof *out);
    return out ? repsel_selection_coefficients(picks, &ready->x, ready->run, out, count) : status;
}

// Trains on the first few bags, saves and loads the model, and scores every instance.
static repsel_status predict(const job *ready, const repsel_bags *bags) {
    enum { TRAINING_BAGS = 30, CLASSES = 3 };
    repsel_matrix first = ready->x;
    first.rows = TRAINING_BAGS * ready->asked.k;
    const repsel_bags few = {&first, TRAINING_BAGS, ready->ids};
    const repsel_labels labels = {ready->numbers, NULL, TRAINING_BAGS};
    repsel_classifier *model;
    const uint8_t *bytes;
    size_t size;
    repsel_status status = repsel_classifier_fit(&few, &labels, ready->options, &model);
    if (!status) status = repsel_classifier_save(model, &bytes, &size);
    if (!status) status = repsel_classifier_load(bytes, size, &model);
    return status ? status
                  : repsel_classifier_evaluate(model, bags, REPSEL_INSTANCE_SCORES, ready->run,
                                               ready->numbers, CLASSES * ready->x.rows);
}

// Frees nothing: it is for a process that ends next.
static repsel_status perform(const job *ready) {
    const repsel_matrix *x = &ready->x;
    const repsel_options *options = ready->options;
    const size_t k = ready->asked.k, bag_count = x->rows / (k + !k), *ids = ready->ids;
    const repsel_bags bags = {x, bag_count, ids};
    const repsel_labels labels = {ready->numbers, NULL, bag_count};
    repsel_prototypes *prototypes;
    repsel_deduplication *distinct;
    repsel_graph *graph;
    repsel_classifier *model;
    repsel_table *table;
    repsel_keyframes *keyframes;
    repsel_status status;
    switch (ready->asked.what) {
        case SELECT: return select_with_coefficients(ready);
        case OUTLIERS: return repsel_outlier_scores(x, options, ready->numbers, x->rows);
        case PROTOTYPES: return repsel_prototypes_new(x, k, NULL, 0, options, &prototypes);
        case DEDUPLICATE: return repsel_deduplicate(x, 0.01, NULL, options, &distinct);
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
        case NESTED: return repsel_bags_cross_validate(&bags, &labels, options, &table);
        case PREDICT: return predict(ready, &bags);
        default: return repsel_summarize(ready->frames, x->rows, &k, NULL, options, &keyframes);
    }
}
