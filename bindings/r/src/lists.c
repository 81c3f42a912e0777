// The loops over a list of bags. In R they would take as long as the prediction itself.

#include <string.h>

#include "glue.h"

static SEXP names_along(SEXP matrix, int margin) {
    SEXP dimnames = Rf_getAttrib(matrix, R_DimNamesSymbol);
    return Rf_isNull(dimnames) ? R_NilValue : VECTOR_ELT(dimnames, margin);
}

static bool is_ready(SEXP bag, SEXP features) {
    if ((TYPEOF(bag) != REALSXP && TYPEOF(bag) != RAWSXP) || !Rf_isMatrix(bag)) return false;
    if (Rf_inherits(bag, "integer64")) return false;
    SEXP names = names_along(bag, 1);
    return Rf_isNull(names) || Rf_isNull(features) || R_compute_identical(names, features, 0);
}

// Which bags the library can read as they are.
SEXP r_are_ready(SEXP bags, SEXP features) {
    SEXP ready = PROTECT(Rf_allocVector(LGLSXP, XLENGTH(bags)));
    for (R_xlen_t i = 0; i < XLENGTH(bags); i++) {
        LOGICAL(ready)[i] = is_ready(VECTOR_ELT(bags, i), features);
    }
    UNPROTECT(1);
    return ready;
}

// Cuts a matrix with one row for each instance into one for each bag, with the bag's row names.
SEXP r_split_rows(SEXP values, SEXP bags) {
    SEXP parts = PROTECT(Rf_allocVector(VECSXP, XLENGTH(bags)));
    size_t total = Rf_nrows(values), start = 0;
    int cols = Rf_ncols(values);
    for (R_xlen_t i = 0; i < XLENGTH(bags); i++) {
        size_t rows = Rf_nrows(VECTOR_ELT(bags, i));
        SEXP part = SET_VECTOR_ELT(parts, i, Rf_allocMatrix(REALSXP, (int)rows, cols));
        for (int j = 0; j < cols; j++) {
            const double *column = REAL_RO(values) + j * total + start;
            memcpy(REAL(part) + j * rows, column, rows * sizeof *column);
        }
        SEXP dimnames = PROTECT(Rf_allocVector(VECSXP, 2));
        SET_VECTOR_ELT(dimnames, 0, names_along(VECTOR_ELT(bags, i), 0));
        SET_VECTOR_ELT(dimnames, 1, names_along(values, 1));
        Rf_setAttrib(part, R_DimNamesSymbol, dimnames);
        UNPROTECT(1);
        start += rows;
    }
    UNPROTECT(1);
    return parts;
}
