// What the C tests share.

#include <math.h>
#include <repsel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == REPSEL_OK)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline void check(bool holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: not so: %s\nlatest error: %s\n", file, line, text,
            repsel_error_message(0));
    exit(1);
}

static inline bool near(const double *a, const double *b, size_t count, double tolerance) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(a[i] - b[i]) <= tolerance)) return false;
    }
    return true;
}

static inline repsel_matrix rows_of(const double *values, size_t rows, size_t cols) {
    return (repsel_matrix){values, REPSEL_F64, rows, cols, (ptrdiff_t)cols, 1};
}

// Whole numbers from 0 to 255, the same each time. The caller frees them. They are on the heap,
// where valgrind sees a read past either end.
static inline double *random_values(size_t count) {
    double *values = malloc(count * sizeof *values);
    uint32_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525u + 1013904223u;
        values[i] = state >> 24;
    }
    return values;
}

static inline repsel_options *new_options(void) {
    repsel_options *options;
    OK(repsel_options_new(&options));
    return options;
}

// A count from the environment.
static inline size_t setting(const char *name, size_t otherwise) {
    return getenv(name) ? strtoul(getenv(name), NULL, 10) : otherwise;
}
