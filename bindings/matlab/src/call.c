// How a call ends: its handles are freed first, and only then is an error raised.

#include <stdarg.h>
#include <stdio.h>

#include "gateway.h"

static const char *const IDENTIFIERS[] = {
    [REPSEL_INVALID_INPUT] = "repsel:invalidInput",
    [REPSEL_INVALID_OPTION] = "repsel:invalidOption",
    [REPSEL_INVALID_MODEL] = "repsel:invalidModel",
    [REPSEL_TOO_LARGE] = "repsel:tooLarge",
    [REPSEL_CANCELLED] = "repsel:cancelled",
    [REPSEL_INTERNAL] = "repsel:internal",
};

static struct {
    handle_kind kind;
    void *handle;
} held[8];
static size_t held_count;

static void release(handle_kind kind, void *handle) {
    switch (kind) {
        case OPTIONS: repsel_options_free(handle); break;
        case GRAPH: repsel_graph_free(handle); break;
        case SELECTION: repsel_selection_free(handle); break;
        case PROTOTYPES: repsel_prototypes_free(handle); break;
        case KEYFRAMES: repsel_keyframes_free(handle); break;
        case CLASSIFIER: repsel_classifier_free(handle); break;
        case TABLE: repsel_table_free(handle); break;
    }
}

void hold(handle_kind kind, void *handle) {
    if (held_count == COUNT_OF(held)) {
        release(kind, handle);
        fail(REPSEL_INTERNAL, "the call holds too many handles");
    }
    held[held_count].kind = kind;
    held[held_count++].handle = handle;
}

void end_call(void) {
    while (held_count > 0) {
        held_count--;
        release(held[held_count].kind, held[held_count].handle);
    }
    erase_bar();
}

void fail(repsel_status status, const char *format, ...) {
    // A copy, since the library's text does not outlast the next call to it.
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    end_call();
    // The host now acts on the pending Ctrl-C. As a mere error, a `catch` would swallow it.
    if (status == REPSEL_CANCELLED) mexEvalString("pause(0.001);");
    mexErrMsgIdAndTxt(IDENTIFIERS[status], "%s", message);
}

void check(repsel_status status) {
    if (status != REPSEL_OK) fail(status, "%s", repsel_error_message(1));
}
