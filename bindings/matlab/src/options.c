// Forwards options by name. Their defaults and their checks are the library's.

#include <stdio.h>

#include "gateway.h"

static void set_option(repsel_options *options, const char *name, const mxArray *value) {
    char label[96];
    snprintf(label, sizeof label, "option '%s'", name);
    if (mxIsChar(value)) {
        check(repsel_options_set_text(options, name, text_of(value, label)));
    } else if (!mxIsNumeric(value) && !mxIsLogical(value)) {
        fail(REPSEL_INVALID_OPTION, "%s must be numbers or text, not of class %s", label,
             mxGetClassName(value));
    } else if (strcmp(name, "similarity") == 0 || strcmp(name, "dissimilarity") == 0) {
        check(repsel_options_set_graph(options, name, graph_of(value, label, options)));
    } else if (strcmp(name, "like") == 0 && mxGetM(value) > 1 && mxGetN(value) > 1) {
        const repsel_matrix rows = matrix_of(value, label);
        check(repsel_options_set_matrix(options, name, &rows));
    } else if (mxGetNumberOfElements(value) == 1) {
        check(repsel_options_set_number(options, name, number_of(value, label)));
    } else {
        size_t count;
        const double *values = vector_of(value, label, &count);
        check(repsel_options_set_list(options, name, values, count));
    }
}

static repsel_options *watched_options(const mxArray *fields) {
    repsel_options *options;
    check(repsel_options_new(&options));
    hold(OPTIONS, options);
    check(repsel_options_set_index_base(options, 1));
    watch(options, mxGetField(fields, 0, "progress"));
    return options;
}

const repsel_options *options_of(const mxArray *fields) {
    repsel_options *options = watched_options(fields);
    for (int field = 0; field < mxGetNumberOfFields(fields); field++) {
        const char *name = mxGetFieldNameByNumber(fields, field);
        if (strcmp(name, "progress") != 0)
            set_option(options, name, mxGetFieldByNumber(fields, 0, field));
    }
    return options;
}

const repsel_options *run_options_of(const mxArray *fields) {
    repsel_options *options = watched_options(fields);
    const mxArray *threads = mxGetField(fields, 0, "threads");
    if (threads) set_option(options, "threads", threads);
    return options;
}
