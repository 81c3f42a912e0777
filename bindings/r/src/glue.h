// What the files of the glue share.
//
// R leaves a function by longjmp: on an error, an interrupt or a failed allocation. So each handle
// belongs to an external pointer with a finalizer before R is called again, scratch memory comes
// from R_alloc, and the only R code that runs above Rust frames is fenced in by options.c.

#ifndef REPSEL_GLUE_H
#define REPSEL_GLUE_H

#define R_NO_REMAP
#define STRICT_R_HEADERS
#include <R.h>
#include <Rinternals.h>

#include "repsel.h"

// errors.c

// Raises the library's latest failure as an R condition, unless the status is success.
void check(repsel_status status);
// Raises a condition of the same class as the library's own for bad input.
NORET void refuse(const char *format, ...);

// handles.c

typedef enum {
    CLASSIFIER, DEDUPLICATION, GRAPH, KEYFRAMES, OPTIONS, PROTOTYPES, SELECTION, SUMMARIZER, TABLE
} kind;

// An external pointer that is still empty, and that will free what it is given.
SEXP new_handle(kind of);
void *address(SEXP handle, kind of);
// Frees it now: R's collector cannot see the library's memory, so it would be in no hurry.
void release(SEXP handle);

// options.c

const repsel_options *options_of(SEXP options);
// Ends a call that took options: resumes the jump that cancelled it, or raises its failure.
void finish(SEXP options, repsel_status status);
// The same for a call that makes a handle, which is first put in its external pointer.
void finish_with(SEXP options, repsel_status status, SEXP handle, void *made);

// convert.c

// A view of a double or raw matrix, a dgRMatrix or a dist, with no copy. A vector is one column.
repsel_matrix matrix_view(SEXP x);
// NULL, or a count that R has checked, stored in `*slot`.
const size_t *optional_count(SEXP count, size_t *slot);
// NULL, or an integer vector of positions from 1 as positions from 0.
const size_t *from_positions(SEXP positions);
// SIZE_MAX, the library's none, becomes NA.
SEXP to_integers(const size_t *values, size_t count, int shift);
SEXP to_doubles(const double *values, size_t count);
// A list of `count` fields that `put` fills in order.
SEXP new_record(int count);
void put(SEXP record, const char *name, SEXP value);
// Puts objective, gap, iterations and converged.
void put_report(SEXP record, const repsel_report *report);

// Puts a copy of the array that `lend(handle, &values, &count)` lends.
#define PUT_LENT(record, name, type, lend, handle, copy) \
    do {                                                 \
        const type *values;                              \
        size_t count;                                    \
        check(lend(handle, &values, &count));            \
        put(record, name, copy);                         \
    } while (0)
#define PUT_POSITIONS(record, name, lend, handle) \
    PUT_LENT(record, name, size_t, lend, handle, to_integers(values, count, 1))
#define PUT_COUNTS(record, name, lend, handle) \
    PUT_LENT(record, name, size_t, lend, handle, to_integers(values, count, 0))
#define PUT_DOUBLES(record, name, lend, handle) \
    PUT_LENT(record, name, double, lend, handle, to_doubles(values, count))

// The routines that R calls, each with its number of arguments.
#define ROUTINES(X)           \
    X(is_live, 1)             \
    X(options, 2)             \
    X(select, 3)              \
    X(coefficients, 3)        \
    X(outlier_scores, 3)      \
    X(prototypes, 4)          \
    X(assign, 3)              \
    X(deduplicate, 4)         \
    X(similarity_graph, 2)    \
    X(dissimilarity_graph, 2) \
    X(graph_from_edges, 5)    \
    X(graph_from_sparse, 4)   \
    X(graph_from_matrix, 2)   \
    X(graph_edges, 1)         \
    X(prox_tv, 4)             \
    X(summarize, 5)           \
    X(summarizer, 2)          \
    X(push, 5)                \
    X(keyframes, 3)           \
    X(are_ready, 2)           \
    X(split_rows, 2)          \
    X(train, 4)               \
    X(load, 1)                \
    X(save, 1)                \
    X(describe, 1)            \
    X(classifier_table, 2)    \
    X(predict, 3)             \
    X(evaluate, 4)            \
    X(witnesses, 4)           \
    X(named_bytes, 2)         \
    X(path, 3)                \
    X(cross_validate, 3)

#define ARGUMENTS_1 SEXP
#define ARGUMENTS_2 ARGUMENTS_1, SEXP
#define ARGUMENTS_3 ARGUMENTS_2, SEXP
#define ARGUMENTS_4 ARGUMENTS_3, SEXP
#define ARGUMENTS_5 ARGUMENTS_4, SEXP
#define DECLARE(name, count) SEXP r_##name(ARGUMENTS_##count);
ROUTINES(DECLARE)

#endif
