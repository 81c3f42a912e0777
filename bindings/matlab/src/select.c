// Representatives and outlier scores.

#include "gateway.h"

static mxArray *new_selection(const repsel_selection *selection) {
    mxArray *result = new_struct();
    SET_LENT(result, "indices", size_t, repsel_selection_indices, selection, new_indices);
    SET_LENT(result, "scores", double, repsel_selection_scores, selection, new_numbers);
    SET_LENT(result, "explained", double, repsel_selection_explained, selection, new_numbers);
    SET_LENT(result, "assignments", size_t, repsel_selection_assignments, selection, new_indices);
    SET_LENT(result, "support", size_t, repsel_selection_support, selection, new_indices);
    repsel_report report;
    check(repsel_selection_report(selection, &report));
    set_report(result, report);
    double lambda1;
    bool approximate;
    check(repsel_selection_problem(selection, &lambda1, &approximate));
    set_field(result, "lambda1", mxCreateDoubleScalar(lambda1));
    set_field(result, "approximate", mxCreateLogicalScalar(approximate));
    return result;
}

// X, k, options, and the number of outputs wanted. The coefficients come out transposed.
mxArray *run_select(const mxArray *const in[]) {
    const repsel_matrix x = matrix_of(in[0], "X");
    repsel_selection *selection;
    check(repsel_select(&x, optional_count_of(in[1], "k"), options_of(in[2]), &selection));
    hold(SELECTION, selection);

    const double wanted = number_of(in[3], "nargout");
    mxArray *outputs = mxCreateCellMatrix(1, 3);
    mxSetCell(outputs, 0, new_selection(selection));
    if (wanted >= 2) {
        size_t support;
        check(repsel_selection_support(selection, NULL, &support));
        mxArray *v = new_matrix(x.rows, support);
        check(repsel_selection_coefficients(selection, &x, run_options_of(in[2]), mxGetData(v),
                                            x.rows * support));
        mxSetCell(outputs, 1, v);
    }
    if (wanted >= 3) {
        mxArray *scores = new_matrix(x.rows, 1);
        check(repsel_selection_outlier_scores(selection, &x, run_options_of(in[2]),
                                              mxGetData(scores), x.rows));
        mxSetCell(outputs, 2, scores);
    }
    return outputs;
}

// X, options.
mxArray *run_outlier_scores(const mxArray *const in[]) {
    const repsel_matrix x = matrix_of(in[0], "X");
    mxArray *scores = new_matrix(x.rows, 1);
    check(repsel_outlier_scores(&x, options_of(in[1]), mxGetData(scores), x.rows));
    return scores;
}
