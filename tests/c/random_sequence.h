// What the steps of a random sequence share: its handles and shapes, and the checks on a call.

#include "random_data.h"
#include "random_options.h"

// Whether the call succeeded. A failure must be the caller's, and must have a message.
#define TRY(call) succeeded(call, #call, __LINE__)
#define MAYBE(pointer) (one_in(100) ? NULL : (pointer))
// Lends an array of a handle into `values` and `count`.
#define LEND(function, handle, values) TRY(function(MAYBE(handle), &values, &count))

// The handles that outlive a call, and the shapes that the sequence mostly keeps to.
static repsel_options *options;
static repsel_graph *graph;
static repsel_classifier *classifier;
static repsel_summarizer *summarizer;
static size_t rows, cols, successes;
static int format;

static bool succeeded(repsel_status status, const char *call, int line) {
    check(status < REPSEL_INTERNAL, call, __FILE__, line);
    check(status == REPSEL_OK || *repsel_error_message(around(1)), call, __FILE__, line);
    successes += status == REPSEL_OK;
    return status == REPSEL_OK;
}

static bool has_nan(const double *values, size_t count) {
    while (count > 0 && !isnan(values[count - 1])) count--;
    return count > 0;
}

static bool all_below(const size_t *values, size_t count, size_t limit) {
    while (count > 0 && values[count - 1] < limit) count--;
    return count == 0;
}

static bool is_sound(repsel_report report) { return !isnan(report.objective) && report.gap >= 0; }

static const repsel_options *options_for(int sections) {
    repsel_options_free(options);
    return options = random_options(sections, rows, graph);
}

// Makes the latest options say "precomputed", now and then.
static repsel_matrix samples_or_kernel(void) {
    if (!options || !one_in(8)) return random_samples(rows, cols);
    OK(repsel_options_set_text(options, "kernel", "precomputed"));
    return random_kernel(rows);
}
