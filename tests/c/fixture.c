// Every verb on the cross-language fixture; see tests/fixture/README.md.
// Given the paths of models that were fitted to it elsewhere, it checks those instead.

#include "support.h"

enum { SIDE = 48, BAGS = 12, CLASSES = 3, MOST = SIDE * SIDE, MOST_BYTES = 1 << 16 };

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    CHECK(file != NULL);
    return file;
}

static FILE *open_in(const char *folder, const char *name, const char *mode) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return open_file(path, mode);
}

// Reads at most MOST numbers, and returns how many.
static size_t read_numbers(const char *name, double *values) {
    FILE *file = open_in("tests/fixture", name, "r");
    size_t count = 0;
    while (count < MOST && fscanf(file, "%lf", &values[count]) == 1) count++;
    fclose(file);
    return count;
}

static bool matches(const char *name, const double *values, size_t count, double tolerance) {
    double expected[MOST];
    return read_numbers(name, expected) == count && near(values, expected, count, tolerance);
}

static bool matches_indices(const char *name, const size_t *indices, size_t count) {
    double values[SIDE];
    for (size_t i = 0; i < count; i++) values[i] = (double)indices[i];
    return matches(name, values, count, 0);
}

static void check_select(const repsel_matrix *x, const repsel_options *options, const char *name) {
    repsel_selection *selection;
    const size_t *indices;
    size_t count;
    OK(repsel_select(x, &(size_t){6}, options, &selection));
    OK(repsel_selection_indices(selection, &indices, &count));
    CHECK(matches_indices(name, indices, count));
    repsel_selection_free(selection);
}

static void check_picks(const repsel_matrix *x) {
    check_select(x, NULL, "select.txt");
    repsel_options *options = new_options();
    OK(repsel_options_set_text(options, "method", "sds"));
    OK(repsel_options_set_number(options, "include", 0));
    OK(repsel_options_set_list(options, "exclude", (double[]){8, 9, 10, 11, 12, 13, 14, 15}, 8));
    check_select(x, options, "select_options.txt");
    repsel_options_free(options);

    repsel_prototypes *prototypes;
    const size_t *indices;
    size_t count;
    OK(repsel_prototypes_new(x, 6, NULL, 0, NULL, &prototypes));
    OK(repsel_prototypes_indices(prototypes, &indices, &count));
    CHECK(matches_indices("prototypes.txt", indices, count));
    repsel_prototypes_free(prototypes);
}

static void check_keyframes(const double *samples) {
    repsel_summarizer *summarizer;
    OK(repsel_summarizer_new(NULL, &summarizer));
    for (size_t row = 0; row < SIDE; row++) {
        uint8_t *pixels = malloc(SIDE);  // Freed at once: the summariser keeps no frame.
        for (size_t i = 0; i < SIDE; i++) pixels[i] = (uint8_t)samples[row * SIDE + i];
        const repsel_frame frame = {.data = pixels, .element = REPSEL_U8, .format = REPSEL_GRAY,
                                    .height = 6, .width = 8, .row_stride = 8, .col_stride = 1};
        OK(repsel_summarizer_push(summarizer, &frame, NULL));
        free(pixels);
    }
    repsel_keyframes *keyframes;
    OK(repsel_summarizer_keyframes(summarizer, NULL, NULL, &keyframes));
    repsel_summarizer_free(summarizer);

    const size_t *indices;
    size_t count, assignments[SIDE];
    OK(repsel_keyframes_indices(keyframes, &indices, &count));
    CHECK(matches_indices("keyframes.txt", indices, count));
    OK(repsel_keyframes_assignments(keyframes, assignments, SIDE));
    for (size_t i = 0; i < count; i++) CHECK(assignments[indices[i]] == i);
    repsel_keyframes_free(keyframes);
}

static void check_prox(const repsel_matrix *x) {
    repsel_graph *graph;
    double q[SIDE];
    OK(repsel_similarity_graph(x, NULL, &graph));
    OK(repsel_prox_tv(&(repsel_matrix){x->data, REPSEL_F64, 1, SIDE, 0, SIDE}, graph, 3, NULL, q, SIDE));
    CHECK(matches("prox.txt", q, SIDE, 1e-6));
    repsel_graph_free(graph);
}

static void check_model(const repsel_classifier *model, const repsel_bags *bags,
                        const char *const *labels) {
    double probabilities[BAGS * CLASSES];
    size_t predicted[BAGS];
    repsel_labels classes;
    OK(repsel_classifier_evaluate(model, bags, REPSEL_BAG_PROBABILITIES, NULL, probabilities,
                                  COUNT(probabilities)));
    CHECK(matches("probabilities.txt", probabilities, COUNT(probabilities), 1e-4));
    OK(repsel_classifier_predict(model, bags, NULL, predicted, BAGS));
    OK(repsel_classifier_classes(model, &classes));
    for (size_t g = 0; g < BAGS; g++) CHECK(strcmp(classes.texts[predicted[g]], labels[g]) == 0);
}

static void check_fitted_model(const repsel_bags *bags, const char *const *labels,
                               repsel_labels given) {
    repsel_classifier *model;
    repsel_options *options = new_options();
    OK(repsel_options_set_number(options, "regularization", 1));
    OK(repsel_options_set_number(options, "tol", 1e-9));
    OK(repsel_classifier_fit(bags, &given, options, &model));
    repsel_options_free(options);
    check_model(model, bags, labels);
    if (getenv("REPSEL_MODELS")) {
        const uint8_t *bytes;
        size_t size;
        OK(repsel_classifier_save(model, &bytes, &size));
        FILE *file = open_in(getenv("REPSEL_MODELS"), "c.bin", "wb");
        CHECK(fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    }
    repsel_classifier_free(model);
}

static void check_stored_model(const char *path, const repsel_bags *bags, const char *const *labels) {
    static uint8_t stored[MOST_BYTES];
    FILE *file = open_file(path, "rb");
    const size_t stored_size = fread(stored, 1, sizeof stored, file);
    fclose(file);

    repsel_classifier *model;
    const uint8_t *bytes;
    size_t size;
    OK(repsel_classifier_load(stored, stored_size, &model));
    check_model(model, bags, labels);
    OK(repsel_classifier_save(model, &bytes, &size));
    CHECK(size == stored_size && memcmp(bytes, stored, size) == 0);
    repsel_classifier_free(model);
}

int main(int count, char **paths) {
    static double samples[MOST], bag_numbers[MOST];
    CHECK(read_numbers("samples.txt", samples) == SIDE * SIDE);
    const repsel_matrix x = rows_of(samples, SIDE, SIDE);

    size_t ids[SIDE];
    CHECK(read_numbers("bags.txt", bag_numbers) == SIDE);
    for (size_t row = 0; row < SIDE; row++) ids[row] = (size_t)bag_numbers[row];
    char words[BAGS][8];
    const char *labels[BAGS];
    FILE *file = open_in("tests/fixture", "labels.txt", "r");
    for (size_t g = 0; g < BAGS; g++) {
        CHECK(fscanf(file, "%7s", words[g]) == 1);
        labels[g] = words[g];
    }
    fclose(file);
    const char *of_rows[SIDE];
    for (size_t row = 0; row < SIDE; row++) of_rows[row] = labels[ids[row]];
    const repsel_bags bags = {&x, BAGS, ids};

    for (int i = 1; i < count; i++) check_stored_model(paths[i], &bags, labels);
    if (count > 1) return 0;
    check_picks(&x);
    check_keyframes(samples);
    check_prox(&x);
    check_fitted_model(&bags, labels, (repsel_labels){NULL, labels, BAGS});
    check_fitted_model(&bags, labels, (repsel_labels){NULL, of_rows, SIDE});
    check_stored_model("tests/fixture/model.bin", &bags, labels);
    return 0;
}
