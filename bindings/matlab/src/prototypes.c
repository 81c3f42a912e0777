// Typical samples, copies, and the nearest of some given rows.

#include "gateway.h"

// Class numbers from 1, with 0 for a row that has no label. NULL for [].
static const size_t *class_numbers_of(const mxArray *array, size_t *count) {
    const double *numbers = vector_of(array, "labels", count);
    size_t *labels = *count > 0 ? mxCalloc(*count, sizeof *labels) : NULL;
    for (size_t i = 0; i < *count; i++)
        labels[i] = numbers[i] > 0 ? (size_t)numbers[i] : repsel_unlabeled();
    return labels;
}

// X, k, each row's class number or [], options.
mxArray *run_prototypes(const mxArray *const in[]) {
    const repsel_matrix x = matrix_of(in[0], "X");
    const size_t *k = optional_count_of(in[1], "k");
    if (!k && !mxGetField(in[3], 0, "per_class"))
        fail(REPSEL_INVALID_INPUT, "prototypes needs k, the number to pick");
    size_t count;
    const size_t *labels = class_numbers_of(in[2], &count);
    repsel_prototypes *found;
    check(repsel_prototypes_new(&x, k ? *k : 0, labels, count, options_of(in[3]), &found));
    hold(PROTOTYPES, found);

    mxArray *result = new_struct();
    SET_LENT(result, "indices", size_t, repsel_prototypes_indices, found, new_indices);
    SET_LENT(result, "assignments", size_t, repsel_prototypes_assignments, found, new_indices);
    SET_LENT(result, "weights", double, repsel_prototypes_weights, found, new_numbers);
    double cost;
    bool approximate;
    check(repsel_prototypes_cost(found, &cost));
    check(repsel_prototypes_approximate(found, &approximate));
    set_field(result, "cost", mxCreateDoubleScalar(cost));
    set_field(result, "approximate", mxCreateLogicalScalar(approximate));
    SET_LENT(result, "means", double, repsel_prototypes_means, found, new_numbers);
    SET_LENT(result, "deviations", double, repsel_prototypes_deviations, found, new_numbers);
    return result;
}

// X, picks, options.
mxArray *run_assign(const mxArray *const in[]) {
    const repsel_matrix x = matrix_of(in[0], "X"), picks = matrix_of(in[1], "picks");
    size_t *nearest = mxCalloc(x.rows + 1, sizeof *nearest);
    mxArray *distances = new_matrix(x.rows, 1), *result = new_struct();
    check(repsel_assign(&x, &picks, options_of(in[2]), nearest, mxGetData(distances), x.rows));
    set_field(result, "assignments", new_indices(nearest, x.rows));
    set_field(result, "distances", distances);
    return result;
}

// X, radius, the reference or [], options. Counted from 1, the library's SIZE_MAX for none is 0.
mxArray *run_deduplicate(const mxArray *const in[]) {
    const bool has_reference = !mxIsEmpty(in[2]);
    const repsel_matrix x = matrix_of(in[0], "X");
    const repsel_matrix reference = has_reference ? matrix_of(in[2], "reference") : x;
    const double radius = mxIsEmpty(in[1]) ? 0 : number_of(in[1], "radius");
    repsel_deduplication *found;
    check(repsel_deduplicate(&x, radius, has_reference ? &reference : NULL, options_of(in[3]),
                             &found));
    hold(DEDUPLICATION, found);

    mxArray *result = new_struct();
    SET_LENT(result, "indices", size_t, repsel_deduplication_indices, found, new_indices);
    SET_LENT(result, "assignments", size_t, repsel_deduplication_assignments, found, new_indices);
    SET_LENT(result, "matches", size_t, repsel_deduplication_matches, found, new_indices);
    bool approximate;
    check(repsel_deduplication_approximate(found, &approximate));
    set_field(result, "approximate", mxCreateLogicalScalar(approximate));
    return result;
}
