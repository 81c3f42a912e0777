// What the files of the MEX gateway share.
//
// Any call to the host may jump out of the gateway: on an error, on Ctrl-C or for want of memory.
// So no such call is made while the library is running, and every handle is given to `hold`.

#ifndef REPSEL_GATEWAY_H
#define REPSEL_GATEWAY_H

#include <string.h>

#include "mex.h"
#include "repsel.h"

#if defined(__GNUC__) && !defined(_WIN32)
// These short names must not bind to the host's own.
#pragma GCC visibility push(hidden)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// The commands. Each takes a fixed list of arguments from a function of the package.
typedef mxArray *command(const mxArray *const in[]);
command run_select, run_outlier_scores, run_prototypes, run_assign, run_deduplicate;
command run_similarity_graph, run_dissimilarity_graph, run_prox_tv;
command run_keyframes, run_summarizer_new, run_summarizer_push, run_summarizer_count;
command run_summarizer_keyframes, run_summarizer_free;
command run_fit, run_tune, run_load, run_path, run_cross_validate;
command run_evaluate, run_predict, run_witnesses;

// call.c: how a call ends.
typedef enum {
    OPTIONS, GRAPH, SELECTION, PROTOTYPES, DEDUPLICATION, KEYFRAMES, CLASSIFIER, TABLE
} handle_kind;
// Frees `handle` when the call ends, or at the next call if the host jumps out of this one.
void hold(handle_kind kind, void *handle);
void end_call(void);
// The result of the host's `function` of `argument`, or of nothing if that is NULL.
mxArray *call_host(const char *function, const mxArray *argument);
// These end the call and raise an error; `check` only if the library failed.
void fail(repsel_status status, const char *format, ...);
void check(repsel_status status);

// inputs.c: the host's arrays as the library takes them. `name` is for error messages.
// A full, real array of a type that the library reads: `array` itself if it is one.
const mxArray *numbers_of(const mxArray *array, const char *name);
int element_of(const mxArray *numbers);
// A sparse array stays sparse.
repsel_matrix matrix_of(const mxArray *array, const char *name);
const double *vector_of(const mxArray *array, const char *name, size_t *count);
double number_of(const mxArray *array, const char *name);
// NULL for [].
const size_t *optional_count_of(const mxArray *array, const char *name);
// Group numbers, which the package counts from 1, counted from 0. NULL for [].
const size_t *groups_of(const mxArray *array, size_t *count, size_t *groups);
const char *text_of(const mxArray *array, const char *name);
const mxArray *cell_of(const mxArray *cells, size_t index);
const repsel_graph *graph_of(const mxArray *array, const char *name, const repsel_options *options);

// options.c: from a struct. `run_options_of` takes only `threads` and `progress` from it.
const repsel_options *options_of(const mxArray *fields);
const repsel_options *run_options_of(const mxArray *fields);

// progress.c: `bar` is the option `progress`, or NULL.
void watch(repsel_options *options, const mxArray *bar);
void erase_bar(void);

// outputs.c: results as the host's arrays.
mxArray *new_struct(void);
void set_field(mxArray *result, const char *name, mxArray *value);
void set_report(mxArray *result, repsel_report report);
mxArray *new_text(const char *utf8);
mxArray *new_matrix(size_t rows, size_t cols);
mxArray *new_numbers(const double *values, size_t count);
mxArray *new_counts(const size_t *values, size_t count);
// Counted from 1.
mxArray *new_indices(const size_t *values, size_t count);

// Sets a field to the array of `type` that `getter` lends from `handle`, converted by `convert`.
#define SET_LENT(result, name, type, getter, handle, convert) \
    do {                                                      \
        const type *lent;                                     \
        size_t length;                                        \
        check(getter(handle, &lent, &length));                \
        set_field(result, name, convert(lent, length));       \
    } while (0)

// frames.c: `format` is the option of that name, or [].
repsel_frame frame_of(const mxArray *array, const mxArray *format);
const repsel_frame *frames_of(const mxArray *video, const mxArray *format, size_t *count);
void check_format(const mxArray *format);

#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility pop
#endif

#endif
