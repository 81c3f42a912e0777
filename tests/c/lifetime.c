// A long-lived host: eight threads share a model, 10,000 rounds of calls do not grow memory, and a
// last call comes at exit.

#include <malloc.h>
#include <pthread.h>

#include "support.h"

enum { ROWS = 12, COLS = 2, BAGS = 4, CLASSES = 2, THREADS = 8, ROUNDS = 10000 };

static const size_t IDS[ROWS] = {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3};
static const char *const NAMES[BAGS] = {"no", "yes", "no", "yes"};
static const repsel_labels LABELS = {NULL, NAMES, BAGS};
static repsel_matrix x;
static const repsel_bags ALL = {&x, BAGS, IDS};

typedef struct {
    double scores[ROWS * CLASSES];
    const uint8_t *bytes;
    size_t picks[3];
} answers;

static repsel_classifier *shared;

static void *ask(void *argument) {
    answers *out = argument;
    for (int round = 0; round < 50; round++) {
        OK(repsel_classifier_save(shared, &out->bytes, NULL));
        OK(repsel_classifier_evaluate(shared, &ALL, REPSEL_INSTANCE_SCORES, NULL, out->scores,
                                      COUNT(out->scores)));
        repsel_selection *selection;
        const size_t k = COUNT(out->picks), *picks;
        OK(repsel_select(&x, &k, NULL, &selection));
        OK(repsel_selection_indices(selection, &picks, NULL));
        memcpy(out->picks, picks, sizeof out->picks);
        repsel_selection_free(selection);
    }
    return NULL;
}

static void threads_share_a_model(void) {
    OK(repsel_classifier_fit(&ALL, &LABELS, NULL, &shared));
    pthread_t threads[THREADS];
    answers given[THREADS], alone;
    for (size_t t = 0; t < THREADS; t++)
        CHECK(pthread_create(&threads[t], NULL, ask, &given[t]) == 0);
    for (size_t t = 0; t < THREADS; t++) CHECK(pthread_join(threads[t], NULL) == 0);
    ask(&alone);
    for (size_t t = 0; t < THREADS; t++) CHECK(memcmp(&given[t], &alone, sizeof alone) == 0);
    repsel_classifier_free(shared);
}

static int count_down(void *calls_left, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    return (*(size_t *)calls_left)-- == 0;
}

static repsel_status make_and_free(size_t verb, const repsel_options *options) {
    const size_t k = 3;
    repsel_frame frames[ROWS];
    for (size_t f = 0; f < ROWS; f++) {
        frames[f] = (repsel_frame){.data = (const double *)x.data + COLS * f,
                                   .format = REPSEL_FEATURES,
                                   .height = 1,
                                   .width = COLS,
                                   .col_stride = 1};
    }
    repsel_selection *selection = NULL;
    repsel_prototypes *prototypes = NULL;
    repsel_graph *graph = NULL;
    repsel_classifier *model = NULL;
    repsel_keyframes *keyframes = NULL;
    repsel_table *table = NULL;
    const repsel_status status =
        verb == 0   ? repsel_select(&x, &k, options, &selection)
        : verb == 1 ? repsel_prototypes_new(&x, k, NULL, 0, options, &prototypes)
        : verb == 2 ? repsel_similarity_graph(&x, options, &graph)
        : verb == 3 ? repsel_classifier_fit(&ALL, &LABELS, options, &model)
                    : repsel_summarize(frames, ROWS, &k, NULL, options, &keyframes);
    if (model) OK(repsel_classifier_save(model, NULL, NULL));
    if (model) OK(repsel_classifier_table(model, "weights", &table));
    repsel_selection_free(selection);
    repsel_prototypes_free(prototypes);
    repsel_graph_free(graph);
    repsel_classifier_free(model);
    repsel_keyframes_free(keyframes);
    repsel_table_free(table);
    return status;
}

static void memory_does_not_grow(void) {
    size_t outcomes[REPSEL_INTERNAL + 1] = {0}, settled = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        if (round == ROUNDS / 5) settled = mallinfo2().uordblks + mallinfo2().hblkhd;
        repsel_options *options = new_options();
        size_t calls_left = round % 3 == 0 ? round % 4 : SIZE_MAX;
        OK(repsel_options_set_progress(options, count_down, &calls_left));
        OK(repsel_options_set_number(options, round % 7 ? "threads" : "unknown",
                                     round % 31 ? 1 : 3));
        outcomes[make_and_free(round % 5, options)]++;
        repsel_options_free(options);
    }
    CHECK(outcomes[REPSEL_OK] > 1000 && outcomes[REPSEL_INVALID_OPTION] > 1000);
    CHECK(outcomes[REPSEL_CANCELLED] > 1000);
    // The allocator's caches drift a little. One block lost in each call of one verb is more.
    CHECK(mallinfo2().uordblks + mallinfo2().hblkhd < settled + 32000);
}

// By now the thread's storage is destroyed, and with it the space that faer keeps for products.
static void a_call_at_exit_works_or_says_why_not(void) {
    enum { SIDE = 64 };
    const repsel_matrix square = rows_of(random_values(SIDE * SIDE), SIDE, SIDE);
    repsel_selection *selection;
    if (repsel_select(&square, NULL, NULL, &selection) && !*repsel_error_message(0)) abort();
}

int main(void) {
    a_call_at_exit_works_or_says_why_not();
    atexit(a_call_at_exit_works_or_says_why_not);
    double *values = random_values(ROWS * COLS);
    x = rows_of(values, ROWS, COLS);
    memory_does_not_grow();
    threads_share_a_model();
    free(values);
    return 0;
}
