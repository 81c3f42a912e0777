// The host's arrays as the library takes them. Those of a type that it reads are not copied.
// The host frees what is allocated or converted here when the call ends.

#include <math.h>

#include "gateway.h"

static const mxArray *doubles_of(const mxArray *numbers) {
    return mxIsDouble(numbers) ? numbers : call_host("double", numbers);
}

const mxArray *numbers_of(const mxArray *array, const char *name) {
    if (mxIsClass(array, "table")) array = call_host("repsel.internal.table_numbers", array);
    if (!mxIsNumeric(array) && !mxIsLogical(array)) {
        fail(REPSEL_INVALID_INPUT, "%s must be numeric, not of class %s", name,
             mxGetClassName(array));
    }
    if (mxIsComplex(array)) fail(REPSEL_INVALID_INPUT, "%s must be real, not complex", name);
    if (mxIsSparse(array)) array = call_host("full", array);
    return element_of(array) >= 0 ? array : doubles_of(array);
}

int element_of(const mxArray *numbers) {
    switch (mxGetClassID(numbers)) {
        case mxDOUBLE_CLASS: return REPSEL_F64;
        case mxSINGLE_CLASS: return REPSEL_F32;
        case mxLOGICAL_CLASS:
        case mxUINT8_CLASS: return REPSEL_U8;
        case mxINT8_CLASS: return REPSEL_I8;
        case mxUINT16_CLASS: return REPSEL_U16;
        case mxINT16_CLASS: return REPSEL_I16;
        default: return -1;
    }
}

// The compressed columns of the transpose are the compressed rows.
static repsel_matrix sparse_matrix_of(const mxArray *array) {
    const mxArray *transpose = call_host("transpose", doubles_of(array));
    repsel_csr *csr = mxMalloc(sizeof *csr);
    *csr = (repsel_csr){mxGetData(transpose), REPSEL_F64, mxGetJc(transpose), mxGetIr(transpose),
                        sizeof(mwIndex)};
    return (repsel_matrix){csr, REPSEL_CSR, mxGetM(array), mxGetN(array), 0, 0};
}

repsel_matrix matrix_of(const mxArray *array, const char *name) {
    if (mxIsSparse(array) && !mxIsComplex(array)) return sparse_matrix_of(array);
    array = numbers_of(array, name);
    const size_t dimensions = mxGetNumberOfDimensions(array), rows = mxGetM(array);
    if (dimensions > 2)
        fail(REPSEL_INVALID_INPUT, "%s must be a matrix, not %zu-D", name, dimensions);
    return (repsel_matrix){mxGetData(array), element_of(array), rows, mxGetN(array), 1,
                           (ptrdiff_t)rows};
}

const double *vector_of(const mxArray *array, const char *name, size_t *count) {
    array = doubles_of(numbers_of(array, name));
    if (mxGetM(array) > 1 && mxGetN(array) > 1)
        fail(REPSEL_INVALID_INPUT, "%s must be a vector", name);
    *count = mxGetNumberOfElements(array);
    return mxGetData(array);
}

double number_of(const mxArray *array, const char *name) {
    array = numbers_of(array, name);
    if (mxGetNumberOfElements(array) != 1) fail(REPSEL_INVALID_INPUT, "%s must be a scalar", name);
    return mxGetScalar(array);
}

const size_t *optional_count_of(const mxArray *array, const char *name) {
    if (mxIsEmpty(array)) return NULL;
    const double number = number_of(array, name);
    if (!(number >= 0 && number < (double)SIZE_MAX && number == floor(number))) {
        fail(REPSEL_INVALID_INPUT, "%s is %g; it must be a whole number, 1 or more", name, number);
    }
    size_t *count = mxMalloc(sizeof *count);
    *count = (size_t)number;
    return count;
}

const size_t *groups_of(const mxArray *array, size_t *count, size_t *groups) {
    const double *numbers = vector_of(array, "the groups", count);
    size_t *positions = *count > 0 ? mxCalloc(*count, sizeof *positions) : NULL;
    *groups = 0;
    for (size_t i = 0; i < *count; i++) {
        positions[i] = (size_t)numbers[i] - 1;
        if (positions[i] >= *groups) *groups = positions[i] + 1;
    }
    return positions;
}

const char *text_of(const mxArray *array, const char *name) {
    if (!mxIsChar(array) || mxGetM(array) > 1)
        fail(REPSEL_INVALID_INPUT, "%s must be a row of text", name);
    if (mxIsEmpty(array)) return "";
#ifdef HAVE_OCTAVE
    return mxArrayToString(array);
#else
    return mxArrayToUTF8String(array);
#endif
}

const mxArray *cell_of(const mxArray *cells, size_t index) {
    // MATLAB gives NULL for a cell that was never assigned.
    const mxArray *cell = mxGetCell(cells, (mwIndex)index);
    return cell ? cell : new_matrix(0, 0);
}

const repsel_graph *graph_of(const mxArray *array, const char *name,
                             const repsel_options *options) {
    repsel_graph *graph;
    if (mxIsSparse(array) && !mxIsComplex(array)) {
        array = doubles_of(array);
        const size_t rows = mxGetM(array), cols = mxGetN(array);
        if (rows != cols)
            fail(REPSEL_INVALID_INPUT, "%s must be square, not %zu x %zu", name, rows, cols);
        const mwIndex *starts = mxGetJc(array), *indices = mxGetIr(array);
        check(repsel_graph_from_sparse_with(cols, starts, indices, sizeof *starts, mxGetData(array),
                                            options, &graph));
    } else {
        const repsel_matrix weights = matrix_of(array, name);
        check(repsel_graph_from_matrix_with(&weights, options, &graph));
    }
    hold(GRAPH, graph);
    return graph;
}
