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

typedef struct {
    handle_kind kinds[8];
    void *handles[8];
    size_t count;
} holdings;

static holdings held;

static void release(handle_kind kind, void *handle) {
    switch (kind) {
        case OPTIONS: repsel_options_free(handle); break;
        case GRAPH: repsel_graph_free(handle); break;
        case SELECTION: repsel_selection_free(handle); break;
        case PROTOTYPES: repsel_prototypes_free(handle); break;
        case DEDUPLICATION: repsel_deduplication_free(handle); break;
        case KEYFRAMES: repsel_keyframes_free(handle); break;
        case CLASSIFIER: repsel_classifier_free(handle); break;
        case TABLE: repsel_table_free(handle); break;
    }
}

void hold(handle_kind kind, void *handle) {
    if (held.count == COUNT_OF(held.handles)) {
        release(kind, handle);
        fail(REPSEL_INTERNAL, "the call holds too many handles");
    }
    held.kinds[held.count] = kind;
    held.handles[held.count++] = handle;
}

void end_call(void) {
    while (held.count > 0) {
        held.count--;
        release(held.kinds[held.count], held.handles[held.count]);
    }
    erase_bar();
}

mxArray *call_host(const char *function, const mxArray *argument) {
    // A timer or a destructor may call the gateway meanwhile, and must not free these handles.
    const holdings mine = held;
    held.count = 0;
    mxArray *result, *arguments[] = {(mxArray *)argument};
    mexCallMATLAB(1, &result, argument != NULL, arguments, function);
    end_call();
    held = mine;
    return result;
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
