// Random sequences of calls to every export. None may crash, hang, fail internally or give NaN.
// REPSEL_PROBLEMS is the number of sequences, and REPSEL_SEED the first.

#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <unistd.h>

#include "random_sequence.h"

static void make_graph(void) {
    const size_t count = below(3 * rows), *from = random_indices(count, rows);
    const size_t *to = random_indices(count, rows);
    const double *weights = random_numbers(count);
    const repsel_matrix x = random_samples(rows, cols), square = random_kernel(rows);
    int64_t *starts = borrow(rows + 1, sizeof *starts);
    for (size_t i = 1; i <= rows; i++) starts[i] = (int64_t)(count * i / rows) - one_in(200);
    repsel_graph *made = NULL;
    switch (below(6)) {
        case 0:
            TRY(repsel_graph_new(around(rows), MAYBE(from), to, MAYBE(weights), count, &made));
            break;
        case 1:
            TRY(repsel_graph_from_sparse(rows, MAYBE(starts), to, 8u - one_in(40), weights, &made));
            break;
        case 2: TRY(repsel_graph_from_matrix(one_in(9) ? &x : MAYBE(&square), &made)); break;
        case 3:
            TRY(repsel_dissimilarity_graph(MAYBE(&x), options_for(GRAPHS), MAYBE(&made)));
            break;
        default: TRY(repsel_similarity_graph(MAYBE(&x), options_for(GRAPHS), MAYBE(&made)));
    }
    size_t edges;
    if (!TRY(repsel_graph_size(made, NULL, &edges))) return;
    repsel_graph_free(graph);
    graph = made;
    size_t *heads = borrow(edges, sizeof *heads), *tails = borrow(edges, sizeof *tails);
    double *found = borrow(edges, sizeof *found);
    TRY(repsel_graph_edges(graph, MAYBE(heads), tails, found, around(edges)));
    CHECK(!has_nan(found, edges));
}

static void prox(void) {
    const repsel_matrix z = random_matrix(cols, rows);
    double *out = borrow(rows * cols, sizeof *out);
    const double weight = random_value("", 0);
    if (TRY(repsel_prox_tv(MAYBE(&z), graph, weight, options_for(0), MAYBE(out), rows * cols))) {
        CHECK(!has_nan(out, rows * cols));
    }
}

static void representatives(void) {
    options_for(SELECT);
    const repsel_matrix x = samples_or_kernel(), other = random_matrix(rows, cols);
    const size_t k = around(1 + below(rows)), *wanted = one_in(2) ? &k : NULL, *indices;
    double *out = borrow(rows * rows, sizeof *out), lambda1;
    if (one_in(4) && TRY(repsel_outlier_scores(MAYBE(&x), options, MAYBE(out), rows))) {
        CHECK(!has_nan(out, rows));
    }
    repsel_selection *picks = NULL;
    if (!TRY(repsel_select(MAYBE(&x), wanted, options, MAYBE(&picks)))) return;
    const double *scores;
    size_t count;
    repsel_report report;
    if (LEND(repsel_selection_indices, picks, indices)) {
        CHECK(all_below(indices, count, rows) && (wanted ? count == k : count > 0));
    }
    if (LEND(repsel_selection_scores, picks, scores)) CHECK(!has_nan(scores, count));
    if (LEND(repsel_selection_assignments, picks, indices)) CHECK(all_below(indices, count, rows));
    if (TRY(repsel_selection_report(MAYBE(picks), &report))) CHECK(is_sound(report));
    if (TRY(repsel_selection_problem(MAYBE(picks), &lambda1, NULL))) CHECK(lambda1 >= 0);
    const repsel_matrix *again = one_in(10) ? &other : MAYBE(&x);
    if (LEND(repsel_selection_support, picks, indices) &&
        TRY(repsel_selection_coefficients(picks, again, options_for(0), out, count * rows))) {
        CHECK(all_below(indices, count, rows) && !has_nan(out, count * rows));
    }
    if (TRY(repsel_selection_outlier_scores(picks, again, options_for(0), MAYBE(out), rows))) {
        CHECK(!has_nan(out, rows));
    }
    repsel_selection_free(picks);
}

static void prototypes(void) {
    const repsel_matrix x = random_samples(rows, cols);
    const size_t k = around(1 + below(rows)), labelled = one_in(2) ? 0 : rows - one_in(40);
    const size_t *labels = random_indices(labelled, 1 + below(rows)), *indices;
    repsel_prototypes *picks = NULL;
    options_for(PROTOTYPES);
    if (!TRY(repsel_prototypes_new(MAYBE(&x), k, MAYBE(labels), labelled, options, MAYBE(&picks))))
        return;
    const double *weights;
    size_t count;
    double cost;
    if (LEND(repsel_prototypes_indices, picks, indices))
        CHECK((count == k || k == 0) && all_below(indices, count, rows));
    if (LEND(repsel_prototypes_assignments, picks, indices)) CHECK(all_below(indices, count, k ? k : rows));
    if (LEND(repsel_prototypes_weights, picks, weights)) CHECK(!has_nan(weights, count));
    if (TRY(repsel_prototypes_cost(MAYBE(picks), &cost))) CHECK(cost >= 0);
    TRY(repsel_prototypes_approximate(MAYBE(picks), NULL));
    repsel_prototypes_free(picks);
}

static void copies(void) {
    const repsel_matrix x = random_samples(rows, cols), other = random_samples(1 + below(4), cols);
    size_t *nearest = borrow(rows, sizeof *nearest), count, kept = 0;
    double *distances = borrow(rows, sizeof *distances);
    if (TRY(repsel_assign(MAYBE(&x), &other, options_for(ASSIGN), nearest, distances, rows))) {
        CHECK(all_below(nearest, rows, other.rows) && !has_nan(distances, rows));
    }
    const repsel_matrix *reference = one_in(3) ? &other : NULL;
    repsel_deduplication *found = NULL;
    options_for(DEDUPLICATE);
    if (!TRY(repsel_deduplicate(&x, random_value("", 0), reference, options, MAYBE(&found)))) return;
    const size_t *indices;
    OK(repsel_deduplication_indices(found, &indices, &kept));
    CHECK(all_below(indices, kept, rows));
    if (LEND(repsel_deduplication_assignments, found, indices)) {
        CHECK(reference || all_below(indices, count, kept));
    }
    if (LEND(repsel_deduplication_matches, found, indices)) CHECK(count == (reference ? rows : 0));
    TRY(repsel_deduplication_approximate(MAYBE(found), NULL));
    repsel_deduplication_free(found);
}

static void read_and_free(repsel_table *table) {
    size_t length, columns = 0;
    repsel_labels classes;
    repsel_column column;
    TRY(repsel_table_size(table, &length, &columns));
    TRY(repsel_table_classes(table, MAYBE(&classes)));
    for (size_t c = 0; c < columns; c++) {
        if (!TRY(repsel_table_column(table, around(c), &column))) continue;
        // A plain fit has no held-out figures.
        const bool may_lack = !strcmp(column.name, "accuracy") || !strcmp(column.name, "log_loss");
        check(may_lack || !has_nan(column.values, length), column.name, __FILE__, __LINE__);
    }
    repsel_table_free(table);
}

static void train(void) {
    const int verbs[] = {FIT, FIT, FIT, FIT, FIT | PATH, FIT | TUNE, FIT | TUNE | NESTED},
              verb = PICK(verbs);
    if (!options_for(verb) && verb & TUNE) return;  // Too slow without a callback to end it.
    const size_t count = 1 + below(rows);
    const repsel_bags bags = random_bags(samples_or_kernel(), rows, cols, count),
                      *given = MAYBE(&bags);
    const repsel_labels labels = random_labels(one_in(9) ? rows : count), *truth = MAYBE(&labels);
    repsel_table *tables[3] = {NULL, NULL, NULL};
    repsel_classifier *made = NULL;
    TRY(verb & PATH
            ? repsel_bags_path(given, truth, options, MAYBE(tables), tables + 1, MAYBE(tables + 2))
        : verb & NESTED ? repsel_bags_cross_validate(given, truth, options, MAYBE(tables))
        : verb & TUNE   ? repsel_classifier_tune(given, truth, options, MAYBE(&made))
                        : repsel_classifier_fit(given, truth, options, MAYBE(&made)));
    for (size_t t = 0; t < COUNT(tables); t++) read_and_free(tables[t]);
    const uint8_t *bytes;
    size_t size;
    if (!TRY(repsel_classifier_save(made, &bytes, &size))) return;
    repsel_classifier_free(classifier);
    if (one_in(10))
        CHECK(repsel_classifier_load(bytes, below(size), &classifier) == REPSEL_INVALID_MODEL);
    OK(repsel_classifier_load(bytes, size, &classifier));
    repsel_classifier_free(made);
}

static void predict(void) {
    size_t features;
    repsel_labels classes;
    repsel_report report;
    if (!TRY(repsel_classifier_features(classifier, &features))) return;
    OK(repsel_classifier_classes(classifier, &classes));
    if (TRY(repsel_classifier_report(MAYBE(classifier), &report))) CHECK(is_sound(report));
    const char *const names[] = {"selected", "weights", "settings", "#", NULL};
    repsel_table *table = NULL;
    TRY(repsel_classifier_table(MAYBE(classifier), PICK(names), MAYBE(&table)));
    read_and_free(table);
    features += one_in(10) * rows;
    const size_t count = 1 + below(rows), what = below(4) + one_in(40);
    const size_t size = classes.count * (what < 2 ? count : rows);
    const repsel_bags bags = random_bags(random_matrix(rows, features), rows, features, count);
    size_t *found = borrow(count, sizeof *found);
    double *out = borrow(size, sizeof *out);
    TRY(repsel_classifier_predict(classifier, MAYBE(&bags), options_for(0), MAYBE(found), count));
    TRY(repsel_classifier_evaluate(classifier, MAYBE(&bags), (int)what, options, MAYBE(out), size));
    CHECK(all_below(found, count, classes.count) && !has_nan(out, size));
}

static void summarize(void) {
    repsel_frame *frames = borrow(rows, sizeof *frames);
    double *times = random_numbers(rows);
    const size_t height = 1 + below(20), k = around(1 + below(rows)),
                 *wanted = one_in(2) ? &k : NULL;
    for (size_t f = 0; f < rows; f++) {
        frames[f] = f > 0 && !one_in(4)         ? frames[f - 1]
                    : format == REPSEL_FEATURES ? random_frame(format, 1, cols)
                                                : random_frame(format, height + one_in(9), cols);
        if (f > 0) times[f] += times[f - 1];
    }
    repsel_keyframes *picks = NULL;
    size_t pushed = rows, count, total;
    if (one_in(3)) {
        options_for(VIDEO);
        TRY(repsel_summarize(MAYBE(frames), rows, wanted, one_in(2) ? times : NULL, options,
                             MAYBE(&picks)));
    } else {
        if (!summarizer) TRY(repsel_summarizer_new(options_for(VIDEO), MAYBE(&summarizer)));
        for (size_t f = 0, timed = one_in(3); f < rows; f++) {
            const double *time = timed ? times + f : NULL;
            TRY(one_in(4) ? repsel_summarizer_push_weighted(summarizer, frames + f, time, times[f])
                          : repsel_summarizer_push(summarizer, MAYBE(frames + f), time));
        }
        TRY(repsel_summarizer_count(summarizer, &pushed));
        TRY(repsel_summarizer_keyframes(summarizer, wanted, options_for(0), MAYBE(&picks)));
    }
    const size_t *indices;
    const double *values;
    if (!TRY(repsel_keyframes_indices(picks, &indices, &total))) return;
    CHECK(all_below(indices, total, pushed) && (wanted ? total == k : total > 0));
    if (LEND(repsel_keyframes_timestamps, picks, values)) CHECK(!has_nan(values, count));
    if (LEND(repsel_keyframes_scores, picks, values)) CHECK(!has_nan(values, count));
    if (LEND(repsel_keyframes_counts, picks, indices)) CHECK(all_below(indices, count, pushed + 1));
    if (LEND(repsel_keyframes_shot_starts, picks, indices)) CHECK(all_below(indices, count, pushed));
    if (LEND(repsel_keyframes_span_lengths, picks, indices))
        CHECK(all_below(indices, count, pushed + 1));
    if (LEND(repsel_keyframes_span_keyframes, picks, indices))
        CHECK(all_below(indices, count, total));
    size_t *out = borrow(pushed, sizeof *out);
    TRY(repsel_keyframes_assignments(picks, MAYBE(out), around(pushed)));
    CHECK(all_below(out, pushed, total));
    repsel_keyframes_free(picks);
}

static void run_sequence(void) {
    void (*const steps[])(void) = {make_graph, prox,    representatives, prototypes, copies,
                                   train,      predict, summarize};
    rows = 1 + below(one_in(5) ? 4 : one_in(10) ? 100 : 24);
    cols = 1 + below(one_in(5) ? 40 : 5);
    format = one_in(3) ? REPSEL_FEATURES : (int)below(7);
    for (int step = 0; step < 14; step++) {
        PICK(steps)();
        repsel_options_free(options);
        options = NULL;
        release();
    }
    repsel_graph_free(graph);
    repsel_classifier_free(classifier);
    repsel_summarizer_free(summarizer);
    graph = NULL, classifier = NULL, summarizer = NULL;
}

static char current[48];

static void name_the_seed(void) {
    if (write(STDERR_FILENO, current, strlen(current)) < 0) _exit(1);
}

static void on_signal(int number) {
    name_the_seed();
    _exit(128 + number);
}

int main(void) {
    const int signals[] = {SIGABRT, SIGALRM, SIGSEGV};
    for (size_t s = 0; s < COUNT(signals); s++) signal(signals[s], on_signal);
    atexit(name_the_seed);
    CHECK(strlen(repsel_version()) > 0);
    read_manual();
    const size_t first = setting("REPSEL_SEED", 0), count = setting("REPSEL_PROBLEMS", 300);
    for (size_t seed = first; seed < first + count; seed++) {
        snprintf(current, sizeof current, "REPSEL_SEED=%zu\n", seed);
        alarm((unsigned)setting("REPSEL_PATIENCE", 120));  // A hang is a failure.
        random_state = seed;
        run_sequence();
    }
    CHECK(count < 10 || successes > 10 * count);
    current[0] = '\0';
    return 0;
}
