// Failures, as R conditions.

#include <stdarg.h>
#include <stdio.h>

#include "glue.h"

static const char *class_of(repsel_status status) {
    switch (status) {
        case REPSEL_INVALID_INPUT: return "repsel_invalid_input";
        case REPSEL_INVALID_OPTION: return "repsel_invalid_option";
        case REPSEL_INVALID_MODEL: return "repsel_invalid_model";
        case REPSEL_TOO_LARGE: return "repsel_too_large";
        default: return "repsel_internal";
    }
}

NORET static void signal_failure(repsel_status status, const char *message) {
    // First of all, since the library's text lasts only until its next call.
    SEXP text = PROTECT(Rf_ScalarString(Rf_mkCharCE(message, CE_UTF8)));
    SEXP class = PROTECT(Rf_mkString(class_of(status)));
    SEXP call = PROTECT(Rf_lang3(Rf_install("fail"), class, text));
    Rf_eval(call, R_FindNamespace(PROTECT(Rf_mkString("repsel"))));
    Rf_error("fail() returned");
}

void check(repsel_status status) {
    if (status != REPSEL_OK) signal_failure(status, repsel_error_message(1));
}

NORET void refuse(const char *format, ...) {
    char message[256];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    signal_failure(REPSEL_INVALID_INPUT, message);
}
