// The library's handles, as external pointers tagged with their kind.

#include "glue.h"

static kind kind_of(SEXP handle) {
    return (kind)Rf_asInteger(R_ExternalPtrTag(handle));
}

// A pointer that was saved and read back is NULL.
static bool is_live(SEXP handle) {
    return TYPEOF(handle) == EXTPTRSXP && R_ExternalPtrAddr(handle) != NULL;
}

SEXP r_is_live(SEXP handle) {
    return Rf_ScalarLogical(is_live(handle));
}

SEXP new_handle(kind of) {
    SEXP tag = PROTECT(Rf_ScalarInteger(of));
    SEXP handle = PROTECT(R_MakeExternalPtr(NULL, tag, R_NilValue));
    R_RegisterCFinalizer(handle, release);
    UNPROTECT(2);
    return handle;
}

void *address(SEXP handle, kind of) {
    if (!is_live(handle) || kind_of(handle) != of) refuse("the object was not made by repsel");
    return R_ExternalPtrAddr(handle);
}

void release(SEXP handle) {
    void *owned = R_ExternalPtrAddr(handle);
    R_ClearExternalPtr(handle);
    switch (kind_of(handle)) {
        case CLASSIFIER: repsel_classifier_free(owned); break;
        case DEDUPLICATION: repsel_deduplication_free(owned); break;
        case GRAPH: repsel_graph_free(owned); break;
        case KEYFRAMES: repsel_keyframes_free(owned); break;
        case OPTIONS: repsel_options_free(owned); break;
        case PROTOTYPES: repsel_prototypes_free(owned); break;
        case SELECTION: repsel_selection_free(owned); break;
        case SUMMARIZER: repsel_summarizer_free(owned); break;
        case TABLE: repsel_table_free(owned); break;
    }
}
