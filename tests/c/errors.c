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

static repsel_status try_select(repsel_matrix x, size_t k, const repsel_options *options) {
    repsel_selection *selection;
    const repsel_status status = repsel_select(&x, &k, options, &selection);
    CHECK(selection == NULL);
    return status;
}

static void matrices(void) {
    const repsel_matrix x = rows_of(VALUES, 4, 2);
    repsel_selection *selection;
    show("a NULL matrix", repsel_select(NULL, NULL, NULL, &selection));
    show("a NULL result", repsel_select(&x, NULL, NULL, NULL));
    show("NULL data", try_select(rows_of(NULL, 4, 2), 1, NULL));
    show("no rows", try_select(rows_of(VALUES, 0, 2), 1, NULL));
    show("no columns", try_select(rows_of(VALUES, 4, 0), 1, NULL));
    show("NaN", try_select(rows_of((double[]){1, 2, NAN, 4}, 2, 2), 1, NULL));
    show("an unknown type", try_select((repsel_matrix){VALUES, 7, 4, 2, 2, 1}, 1, NULL));
    const char *odd = (const char *)VALUES + 1;
    show("unaligned data", try_select((repsel_matrix){odd, REPSEL_F64, 2, 2, 2, 1}, 1, NULL));
    show("an overflowing size", try_select(rows_of(VALUES, SIZE_MAX / 2, 4), 1, NULL));
    show("k = 0", try_select(x, 0, NULL));
    show("k > n", try_select(x, 5, NULL));

    size_t used;
    double out[16];
    const repsel_matrix other = rows_of(VALUES, 2, 4);
    OK(repsel_select(&x, NULL, NULL, &selection));
    OK(repsel_selection_support(selection, NULL, &used));
    show("another X", repsel_selection_coefficients(selection, &other, NULL, out, used * 4));
    repsel_selection_free(selection);
}

// Sets `name` to `text`, or to `number` if that is NULL, and selects.
static repsel_status try_option(const char *name, const char *text, double number) {
    repsel_options *options = new_options();
    OK(text ? repsel_options_set_text(options, name, text)
            : repsel_options_set_number(options, name, number));
    OK(repsel_options_set_index_base(options, 1));
    const repsel_status status = try_select(rows_of(VALUES, 4, 2), 2, options);
    repsel_options_free(options);
    return status;
}

static void options(void) {
    show("an unknown option", try_option("alhpa", NULL, 5));
    show("another library's option", try_option("random_state", NULL, 5));
    show("an unknown choice", try_option("method", "pca", 0));
    show("text for a number", try_option("tol", "small", 0));
    show("a number out of range", try_option("alpha", NULL, -1));
    show("a fraction for a count", try_option("threads", NULL, 1.5));
    show("an index below the base", try_option("include", NULL, 0));
    show("an index past the end", try_option("exclude", NULL, 5));
    show("too few weights", try_option("weights", NULL, 1));
    show("a kernel that is not square", try_option("kernel", "precomputed", 0));
    show("NULL options in a setter", repsel_options_set_number(NULL, "alpha", 5));
}

static void frames(void) {
    repsel_summarizer *summarizer;
    repsel_keyframes *keyframes;
    OK(repsel_summarizer_new(NULL, &summarizer));
    show("no frames", repsel_summarizer_keyframes(summarizer, NULL, NULL, &keyframes));
    repsel_frame frame = {.data = VALUES, .element = REPSEL_F64, .height = 2, .width = 4,
                          .row_stride = 4, .col_stride = 1};
    show("a NaN timestamp", repsel_summarizer_push(summarizer, &frame, &(double){NAN}));
    frame.format = REPSEL_YUV420;
    show("YUV with no U", repsel_summarizer_push(summarizer, &frame, NULL));
    frame.format = 99;
    show("an unknown format", repsel_summarizer_push(summarizer, &frame, NULL));
    show("an unknown format name", repsel_frame_check_format("cmyk"));
    show("five channels",
         repsel_frame_of_array(VALUES, REPSEL_F64, 3, (size_t[]){5, 5, 5}, NULL, NULL, &frame));
    show("no planes", repsel_frame_of_planes(NULL, NULL, NULL, &frame));
    repsel_summarizer_free(summarizer);
}

static void bags(void) {
    const repsel_matrix x = rows_of(VALUES, 4, 2), wide = rows_of(VALUES, 2, 4);
    const repsel_bags two = {&x, 2, (size_t[]){0, 1, 1, 0}}, gap = {&x, 2, (size_t[]){1, 1, 1, 1}};
    const repsel_labels signs = {(double[]){-1, 1}, NULL, 2}, same = {(double[]){1, 1}, NULL, 2};
    repsel_classifier *model, *loaded;
    show("an empty bag", repsel_classifier_fit(&gap, &signs, NULL, &model));
    show("one class", repsel_classifier_fit(&two, &same, NULL, &model));
    const repsel_labels of_rows = {(double[]){-1, 1, 1, 1}, NULL, 4};
    show("two labels in a bag", repsel_classifier_fit(&two, &of_rows, NULL, &model));

    size_t predicted, size;
    const uint8_t *bytes;
    OK(repsel_classifier_fit(&two, &signs, NULL, &model));
    const repsel_bags other = {&wide, 1, NULL};
    show("other features", repsel_classifier_predict(model, &other, NULL, &predicted, 1));
    OK(repsel_classifier_save(model, &bytes, &size));
    show("a truncated model", repsel_classifier_load(bytes, 10, &loaded));
    show("not a model", repsel_classifier_load(bytes + 1, size - 1, &loaded));
    repsel_classifier_free(model);
}

int main(void) {
    graphs();
    matrices();
    options();
    frames();
    bags();
    repsel_selection_free(NULL);
    repsel_graph_free(NULL);
    repsel_options_free(NULL);
    return 0;
}
