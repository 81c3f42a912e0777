// Results as the host's arrays: structs of columns, with indices as doubles counted from 1.

#include "gateway.h"

mxArray *new_struct(void) { return mxCreateStructMatrix(1, 1, 0, NULL); }

void set_field(mxArray *result, const char *name, mxArray *value) {
    mxSetFieldByNumber(result, 0, mxAddField(result, name), value);
}

void set_report(mxArray *result, repsel_report report) {
    set_field(result, "objective", mxCreateDoubleScalar(report.objective));
    set_field(result, "gap", mxCreateDoubleScalar(report.gap));
    set_field(result, "iterations", mxCreateDoubleScalar((double)report.iterations));
    set_field(result, "converged", mxCreateLogicalScalar(report.converged));
}

mxArray *new_text(const char *utf8) {
    size_t length = 0;
    bool is_ascii = true;
    for (; utf8[length]; length++) is_ascii &= (unsigned char)utf8[length] < 0x80;
    if (is_ascii) return mxCreateString(utf8);
    // Older MATLABs would read the bytes in the system's code page.
    mxArray *bytes = mxCreateNumericMatrix(1, (mwSize)length, mxUINT8_CLASS, mxREAL);
    memcpy(mxGetData(bytes), utf8, length);
    return call_host("repsel.internal.from_utf8", bytes);
}

mxArray *new_matrix(size_t rows, size_t cols) {
    return mxCreateDoubleMatrix((mwSize)rows, (mwSize)cols, mxREAL);
}

mxArray *new_numbers(const double *values, size_t count) {
    mxArray *column = new_matrix(count, 1);
    if (count > 0) memcpy(mxGetData(column), values, count * sizeof *values);
    return column;
}

static mxArray *shifted(const size_t *values, size_t count, size_t shift) {
    mxArray *column = new_matrix(count, 1);
    double *out = mxGetData(column);
    for (size_t i = 0; i < count; i++) out[i] = (double)(values[i] + shift);
    return column;
}

mxArray *new_counts(const size_t *values, size_t count) { return shifted(values, count, 0); }

mxArray *new_indices(const size_t *values, size_t count) { return shifted(values, count, 1); }
