// Typical samples, copies, and the nearest of some given rows.

#include "glue.h"

// NULL, or a factor's codes.
static const size_t *labels_of(SEXP classes) {
    size_t *labels = (size_t *)from_positions(classes);
    for (R_xlen_t i = 0; i < Rf_xlength(classes); i++) {
        if (INTEGER_RO(classes)[i] == NA_INTEGER) labels[i] = repsel_unlabeled();
    }
    return labels;
}

SEXP r_prototypes(SEXP x, SEXP k, SEXP classes, SEXP options) {
    SEXP handle = PROTECT(new_handle(PROTOTYPES));
    repsel_matrix samples = matrix_view(x);
    repsel_prototypes *found;
    repsel_status status = repsel_prototypes_new(&samples, (size_t)Rf_asReal(k), labels_of(classes),
                                                 Rf_xlength(classes), options_of(options), &found);
    finish_with(options, status, handle, found);

    double cost;
    bool approximate;
    check(repsel_prototypes_cost(found, &cost));
    check(repsel_prototypes_approximate(found, &approximate));
    SEXP result = PROTECT(new_record(7));
    PUT_POSITIONS(result, "indices", repsel_prototypes_indices, found);
    PUT_POSITIONS(result, "assignments", repsel_prototypes_assignments, found);
    PUT_DOUBLES(result, "weights", repsel_prototypes_weights, found);
    put(result, "cost", Rf_ScalarReal(cost));
    put(result, "approximate", Rf_ScalarLogical(approximate));
    PUT_DOUBLES(result, "means", repsel_prototypes_means, found);
    PUT_DOUBLES(result, "deviations", repsel_prototypes_deviations, found);
    release(handle);
    UNPROTECT(2);
    return result;
}

SEXP r_assign(SEXP x, SEXP picks, SEXP options) {
    repsel_matrix samples = matrix_view(x), rows = matrix_view(picks);
    size_t *nearest = (size_t *)R_alloc(samples.rows, sizeof *nearest);
    SEXP distances = PROTECT(Rf_allocVector(REALSXP, samples.rows));
    finish(options, repsel_assign(&samples, &rows, options_of(options), nearest, REAL(distances),
                                  samples.rows));
    SEXP result = PROTECT(new_record(2));
    put(result, "assignments", to_integers(nearest, samples.rows, 1));
    put(result, "distances", distances);
    UNPROTECT(2);
    return result;
}

SEXP r_deduplicate(SEXP x, SEXP radius, SEXP reference, SEXP options) {
    SEXP handle = PROTECT(new_handle(DEDUPLICATION));
    repsel_matrix samples = matrix_view(x);
    repsel_matrix others = Rf_isNull(reference) ? samples : matrix_view(reference);
    repsel_deduplication *found;
    repsel_status status =
        repsel_deduplicate(&samples, Rf_asReal(radius), Rf_isNull(reference) ? NULL : &others,
                           options_of(options), &found);
    finish_with(options, status, handle, found);

    bool approximate;
    check(repsel_deduplication_approximate(found, &approximate));
    SEXP result = PROTECT(new_record(4));
    PUT_POSITIONS(result, "indices", repsel_deduplication_indices, found);
    PUT_POSITIONS(result, "assignments", repsel_deduplication_assignments, found);
    PUT_POSITIONS(result, "matches", repsel_deduplication_matches, found);
    put(result, "approximate", Rf_ScalarLogical(approximate));
    release(handle);
    UNPROTECT(2);
    return result;
}
