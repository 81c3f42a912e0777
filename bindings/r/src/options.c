// Options by name, progress and interrupts.
//
// The progress callback runs above Rust frames, which a longjmp must not cross. When R starts a
// jump there (an interrupt, a time limit, an error in the user's function), the callback holds it
// and cancels the call. `finish` resumes it, so the user's own handlers see the original condition.

#include <setjmp.h>

#include "glue.h"

// The fields of a watch: the list that the options' external pointer keeps alive.
enum { LISTENER, CONTINUATION, HAS_JUMPED, WATCH_FIELDS };

typedef struct {
    SEXP listener;
    const char *stage;
    double fraction;
} news;

static int *has_jumped(SEXP watch) {
    return LOGICAL(VECTOR_ELT(watch, HAS_JUMPED));
}

static SEXP tell_r(void *data) {
    const news *latest = data;
    R_CheckUserInterrupt();
    if (!Rf_isNull(latest->listener)) {
        SEXP stage = PROTECT(Rf_mkString(latest->stage));
        SEXP fraction = PROTECT(Rf_ScalarReal(latest->fraction));
        Rf_eval(PROTECT(Rf_lang3(latest->listener, stage, fraction)), R_GlobalEnv);
        UNPROTECT(3);
    }
    return R_NilValue;
}

static void hold_jump(void *fence, Rboolean is_jumping) {
    if (is_jumping) longjmp(*(jmp_buf *)fence, 1);
}

static int on_progress(void *watch, const char *stage, double fraction) {
    if (*has_jumped(watch)) return 1;
    news latest = {VECTOR_ELT(watch, LISTENER), stage, fraction};
    jmp_buf fence;
    if (setjmp(fence)) {
        *has_jumped(watch) = TRUE;
        return 1;
    }
    R_UnwindProtect(tell_r, &latest, hold_jump, &fence, VECTOR_ELT(watch, CONTINUATION));
    return 0;
}

static repsel_status set(repsel_options *options, const char *name, SEXP value) {
    if (TYPEOF(value) == EXTPTRSXP) {
        return repsel_options_set_graph(options, name, address(value, GRAPH));
    }
    if (Rf_isString(value)) {
        return repsel_options_set_text(options, name, Rf_translateCharUTF8(STRING_ELT(value, 0)));
    }
    if (Rf_isMatrix(value)) {
        repsel_matrix rows = matrix_view(value);
        return repsel_options_set_matrix(options, name, &rows);
    }
    if (XLENGTH(value) == 1) return repsel_options_set_number(options, name, REAL_RO(value)[0]);
    return repsel_options_set_list(options, name, REAL_RO(value), XLENGTH(value));
}

// `values` is a named list of graph handles, strings, matrices and double vectors.
SEXP r_options(SEXP values, SEXP listener) {
    SEXP handle = PROTECT(new_handle(OPTIONS));
    SEXP watch = Rf_allocVector(VECSXP, WATCH_FIELDS);
    R_SetExternalPtrProtected(handle, watch);
    SET_VECTOR_ELT(watch, LISTENER, listener);
    SET_VECTOR_ELT(watch, CONTINUATION, R_MakeUnwindCont());
    SET_VECTOR_ELT(watch, HAS_JUMPED, Rf_allocVector(LGLSXP, 1));
    *has_jumped(watch) = FALSE;

    repsel_options *options;
    check(repsel_options_new(&options));
    R_SetExternalPtrAddr(handle, options);
    check(repsel_options_set_index_base(options, 1));
    check(repsel_options_set_progress(options, on_progress, watch));
    SEXP names = PROTECT(Rf_getAttrib(values, R_NamesSymbol));
    for (R_xlen_t i = 0; i < XLENGTH(values); i++) {
        check(set(options, Rf_translateCharUTF8(STRING_ELT(names, i)), VECTOR_ELT(values, i)));
    }
    UNPROTECT(2);
    return handle;
}

const repsel_options *options_of(SEXP options) {
    return address(options, OPTIONS);
}

void finish(SEXP options, repsel_status status) {
    SEXP watch = R_ExternalPtrProtected(options);
    if (*has_jumped(watch)) R_ContinueUnwind(VECTOR_ELT(watch, CONTINUATION));
    check(status);
    release(options);
}

void finish_with(SEXP options, repsel_status status, SEXP handle, void *made) {
    R_SetExternalPtrAddr(handle, made);
    finish(options, status);
}
