// Summaries of the parts of a collection, from which its picks are then made.

#include "support.h"

enum { PARTS = 3, PART = 700, ROWS = PARTS * PART, COLS = 4, KINDS = 4, RARE = 10 };

// The parts are some of many, so that each keeps few rows.
static const double SHARE = 0.01;

static double samples[ROWS][COLS], weights[ROWS];
static size_t kinds[ROWS];

// Each kind lies along its own axis. The last is rare, and only in the last part.
static void make_samples(void) {
    double *noise = random_values(ROWS * COLS);
    for (size_t row = 0; row < ROWS; row++) {
        kinds[row] = row >= ROWS - RARE ? KINDS - 1 : row % (KINDS - 1);
        for (size_t col = 0; col < COLS; col++) {
            samples[row][col] = noise[row * COLS + col] / 255 + (col == kinds[row] ? 50 : 0);
        }
    }
    free(noise);
}

static repsel_matrix part(size_t index) { return rows_of(samples[index * PART], PART, COLS); }

static size_t rows_kept(void) {
    size_t kept = 0;
    for (size_t row = 0; row < ROWS; row++) {
        CHECK(weights[row] >= 0);
        kept += weights[row] > 0;
    }
    return kept;
}

static repsel_options *weighted(void) {
    repsel_options *options = new_options();
    OK(repsel_options_set_list(options, "weights", weights, ROWS));
    return options;
}

static void expect_one_of_each_kind(const size_t *picks, size_t count) {
    bool found[KINDS] = {false};
    CHECK(count == KINDS);
    for (size_t i = 0; i < count; i++) {
        CHECK(weights[picks[i]] > 0 && !found[kinds[picks[i]]]);
        found[kinds[picks[i]]] = true;
    }
}

static void summaries_for_select_keep_the_rare_kind(void) {
    for (size_t p = 0; p < PARTS; p++) {
        const repsel_matrix x = part(p);
        OK(repsel_select_summary(&x, KINDS, SHARE, NULL, &weights[p * PART], PART));
    }
    CHECK(rows_kept() < ROWS);

    const repsel_matrix whole = rows_of(samples[0], ROWS, COLS);
    repsel_options *options = weighted();
    repsel_selection *selection;
    const size_t *picks;
    size_t count;
    OK(repsel_select(&whole, &(size_t){KINDS}, options, &selection));
    OK(repsel_selection_indices(selection, &picks, &count));
    expect_one_of_each_kind(picks, count);
    repsel_selection_free(selection);
    repsel_options_free(options);
}

static void summaries_for_prototypes_keep_the_weight_of_each_kind(bool labelled) {
    for (size_t p = 0; p < PARTS; p++) {
        const repsel_matrix x = part(p);
        OK(repsel_prototypes_summary(&x, KINDS, labelled ? &kinds[p * PART] : NULL, labelled ? PART : 0,
                                     SHARE, NULL, &weights[p * PART], PART));
    }
    CHECK(rows_kept() < ROWS / 4);
    double sizes[KINDS] = {0}, totals[KINDS] = {0};
    for (size_t row = 0; row < ROWS; row++) {
        sizes[kinds[row]] += 1;
        totals[kinds[row]] += weights[row];
    }
    CHECK(near(totals, sizes, KINDS, 1e-9));
}

static bool fails_on(repsel_status status, const char *argument) {
    return status != REPSEL_OK && strstr(repsel_error_message(0), argument) != NULL;
}

static void bad_arguments_are_named(void) {
    const repsel_matrix x = part(0);
    CHECK(fails_on(repsel_select_summary(&x, 2, 1.5, NULL, weights, PART), "share"));
    CHECK(fails_on(repsel_select_summary(&x, 2, 0.5, NULL, weights, PART - 1), "out holds"));
    CHECK(fails_on(repsel_select_summary(NULL, 2, 0.5, NULL, weights, PART), "X is NULL"));
    CHECK(fails_on(repsel_prototypes_summary(&x, 2, NULL, PART, 0.5, NULL, weights, PART), "labels is NULL"));
    CHECK(fails_on(repsel_prototypes_summary(&x, 2, kinds, 3, 0.5, NULL, weights, PART), "labels"));
    CHECK(fails_on(repsel_prototypes_summary(&x, 2, NULL, 0, 0.5, NULL, NULL, PART), "out is NULL"));
}

int main(void) {
    make_samples();
    summaries_for_select_keep_the_rare_kind();
    summaries_for_prototypes_keep_the_weight_of_each_kind(false);
    summaries_for_prototypes_keep_the_weight_of_each_kind(true);
    bad_arguments_are_named();
    return 0;
}
