// Representatives and outlier scores.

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
