// Representatives, outlier scores and prototypes.

#include "glue.h"

SEXP r_select(SEXP x, SEXP k, SEXP options) {
    SEXP handle = PROTECT(new_handle(SELECTION));
    repsel_matrix samples = matrix_view(x);
    size_t wanted;
    repsel_selection *found;
    repsel_status status =
        repsel_select(&samples, optional_count(k, &wanted), options_of(options), &found);
    finish_with(options, status, handle, found);

    repsel_report report;
    double lambda1;
    bool approximate;
    check(repsel_selection_report(found, &report));
    check(repsel_selection_problem(found, &lambda1, &approximate));
    SEXP result = PROTECT(new_record(12));
    PUT_POSITIONS(result, "indices", repsel_selection_indices, found);
    PUT_DOUBLES(result, "scores", repsel_selection_scores, found);
    PUT_DOUBLES(result, "explained", repsel_selection_explained, found);
    PUT_POSITIONS(result, "assignments", repsel_selection_assignments, found);
    PUT_POSITIONS(result, "support", repsel_selection_support, found);
    put_report(result, &report);
    put(result, "lambda1", Rf_ScalarReal(lambda1));
    put(result, "approximate", Rf_ScalarLogical(approximate));
    put(result, "handle", handle);
    UNPROTECT(2);
    return result;
}

// One column for each sample of the support.
SEXP r_coefficients(SEXP handle, SEXP x, SEXP options) {
    const repsel_selection *selection = address(handle, SELECTION);
    repsel_matrix samples = matrix_view(x);
    const size_t *support;
    size_t count;
    check(repsel_selection_support(selection, &support, &count));
    SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)samples.rows, (int)count));
    finish(options, repsel_selection_coefficients(selection, &samples, options_of(options),
                                                  REAL(out), XLENGTH(out)));
    UNPROTECT(1);
    return out;
}

// `handle` is the selection whose options apply, or NULL.
SEXP r_outlier_scores(SEXP handle, SEXP x, SEXP options) {
    repsel_matrix samples = matrix_view(x);
    SEXP out = PROTECT(Rf_allocVector(REALSXP, samples.rows));
    const repsel_options *given = options_of(options);
    finish(options, Rf_isNull(handle)
                        ? repsel_outlier_scores(&samples, given, REAL(out), samples.rows)
                        : repsel_selection_outlier_scores(address(handle, SELECTION), &samples,
                                                          given, REAL(out), samples.rows));
    UNPROTECT(1);
    return out;
}

SEXP r_prototypes(SEXP x, SEXP k, SEXP classes, SEXP options) {
    SEXP handle = PROTECT(new_handle(PROTOTYPES));
    repsel_matrix samples = matrix_view(x);
    repsel_prototypes *found;
    repsel_status status =
        repsel_prototypes_new(&samples, (size_t)Rf_asReal(k), from_positions(classes),
                              Rf_xlength(classes), options_of(options), &found);
    finish_with(options, status, handle, found);

    double cost;
    bool approximate;
    check(repsel_prototypes_cost(found, &cost));
    check(repsel_prototypes_approximate(found, &approximate));
    SEXP result = PROTECT(new_record(5));
    PUT_POSITIONS(result, "indices", repsel_prototypes_indices, found);
    PUT_POSITIONS(result, "assignments", repsel_prototypes_assignments, found);
    PUT_DOUBLES(result, "weights", repsel_prototypes_weights, found);
    put(result, "cost", Rf_ScalarReal(cost));
    put(result, "approximate", Rf_ScalarLogical(approximate));
    release(handle);
    UNPROTECT(2);
    return result;
}
