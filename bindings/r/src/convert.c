// Arrays and records, between R and the library.

#include "glue.h"

static SEXP attribute(SEXP x, const char *name) {
    return Rf_getAttrib(x, Rf_install(name));
}

static repsel_matrix sparse_view(SEXP x) {
    repsel_csr *csr = (repsel_csr *)R_alloc(1, sizeof *csr);
    *csr = (repsel_csr){REAL_RO(attribute(x, "x")), REPSEL_F64, INTEGER_RO(attribute(x, "p")),
                        INTEGER_RO(attribute(x, "j")), sizeof(int)};
    const int *shape = INTEGER_RO(attribute(x, "Dim"));
    return (repsel_matrix){csr, REPSEL_CSR, shape[0], shape[1], 0, 0};
}

repsel_matrix matrix_view(SEXP x) {
    if (TYPEOF(x) == S4SXP) return sparse_view(x);
    if (Rf_inherits(x, "dist")) {
        size_t size = Rf_asInteger(attribute(x, "Size"));
        return (repsel_matrix){REAL_RO(x), REPSEL_CONDENSED, size, size, 0, 0};
    }
    bool is_raw = TYPEOF(x) == RAWSXP, is_matrix = Rf_isMatrix(x);
    size_t rows = is_matrix ? Rf_nrows(x) : XLENGTH(x);
    return (repsel_matrix){
        // The writable accessors would copy an array that shares its values with another.
        .data = is_raw ? (const void *)RAW_RO(x) : (const void *)REAL_RO(x),
        .element = is_raw ? REPSEL_U8 : REPSEL_F64,
        .rows = rows,
        .cols = is_matrix ? Rf_ncols(x) : 1,
        .row_stride = 1,
        .col_stride = rows,
    };
}

const size_t *optional_count(SEXP count, size_t *slot) {
    if (Rf_isNull(count)) return NULL;
    *slot = (size_t)Rf_asReal(count);
    return slot;
}

const size_t *from_positions(SEXP positions) {
    if (Rf_isNull(positions)) return NULL;
    R_xlen_t count = XLENGTH(positions);
    const int *given = INTEGER_RO(positions);
    // One more, since R_alloc gives NULL for none.
    size_t *shifted = (size_t *)R_alloc(count + 1, sizeof *shifted);
    for (R_xlen_t i = 0; i < count; i++) shifted[i] = (size_t)given[i] - 1;
    return shifted;
}

SEXP to_integers(const size_t *values, size_t count, int shift) {
    SEXP vector = Rf_allocVector(INTSXP, count);
    int *out = INTEGER(vector);
    for (size_t i = 0; i < count; i++) {
        out[i] = values[i] == SIZE_MAX ? NA_INTEGER : (int)(values[i] + shift);
    }
    return vector;
}

SEXP to_doubles(const double *values, size_t count) {
    SEXP vector = Rf_allocVector(REALSXP, count);
    double *out = REAL(vector);
    for (size_t i = 0; i < count; i++) out[i] = ISNAN(values[i]) ? NA_REAL : values[i];
    return vector;
}

SEXP new_record(int count) {
    SEXP record = PROTECT(Rf_allocVector(VECSXP, count));
    Rf_setAttrib(record, R_NamesSymbol, PROTECT(Rf_allocVector(STRSXP, count)));
    UNPROTECT(2);
    return record;
}

void put(SEXP record, const char *name, SEXP value) {
    PROTECT(value);
    SEXP names = PROTECT(Rf_getAttrib(record, R_NamesSymbol));
    int field = 0;
    while (STRING_ELT(names, field) != R_BlankString) field++;
    SET_VECTOR_ELT(record, field, value);
    SET_STRING_ELT(names, field, Rf_mkChar(name));
    UNPROTECT(2);
}

void put_report(SEXP record, const repsel_report *report) {
    put(record, "objective", Rf_ScalarReal(report->objective));
    put(record, "gap", Rf_ScalarReal(report->gap));
    put(record, "iterations", to_integers(&report->iterations, 1, 0));
    put(record, "converged", Rf_ScalarLogical(report->converged));
}
