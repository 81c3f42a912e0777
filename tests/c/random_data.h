// Seeded random arrays, matrices, bags and frames. They keep the header's rules on memory, and
// are otherwise as awkward as can be.

#include "support.h"

#define PICK(array) ((array)[below(COUNT(array))])

static uint64_t random_state;

static size_t below(size_t limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)((random_state ^ random_state >> 29) * 0x9e3779b97f4a7c15u >> 32) % limit;
}

static bool one_in(size_t times) { return below(times) == 0; }
static double uniform(void) { return (double)below(1u << 30) / (1u << 30); }

static double edge_number(void) {
    const double edges[] = {0,    -0.0, -1,   5e-324, 1e-308, 1e-200, 1e-100, 1e-40,    1e-12, 1e8,
                            1e12, 3e38, 1e99, 1e100,  1e154,  1e200,  1e308,  INFINITY, NAN};
    return PICK(edges);
}

static size_t edge_count(void) {
    const size_t edges[] = {0,       1, 1000, INT32_MAX, UINT32_MAX, SIZE_MAX / 8, SIZE_MAX / 2,
                            SIZE_MAX};
    return PICK(edges);
}

// Mostly the right count, sometimes one off, sometimes anything.
static size_t around(size_t count) {
    return one_in(40) ? edge_count() : one_in(40) ? count + below(3) - 1 : count;
}

// Zeroed memory of exactly this size, so that valgrind sees any step outside it, until `release`.
static void *borrowed[4096];
static size_t borrowed_count;

static void *borrow(size_t count, size_t size) {
    CHECK(borrowed_count < COUNT(borrowed));
    return borrowed[borrowed_count++] = calloc(count, size);
}

static void release(void) {
    while (borrowed_count > 0) free(borrowed[--borrowed_count]);
}

static double *random_numbers(size_t count) {
    double *values = borrow(count, sizeof *values);
    const double scales[] = {1e-320, 1e-170, 1e-30, 1e-8, 255, 1e8, 1e30, 1e99, 1e308};
    const double scale = one_in(3) ? PICK(scales) : 1, shift = one_in(8) ? -0.5 : one_in(8) * 1e6;
    const size_t style = below(8);
    for (size_t i = 0; i < count; i++) {
        const double value = style == 0   ? (double)below(2)
                             : style == 1 ? 1 + 1e-15 * uniform()
                             : style == 2 ? one_in(10) * uniform()
                             : style == 3 ? pow(10, -60 * uniform())
                                          : uniform();
        values[i] = (value + shift) * scale;
    }
    if (count > 0 && one_in(10)) values[below(count)] = edge_number();
    return values;
}

// Entry 0 of an array that reaches `reach` elements either way.
static const void *random_elements(int element, size_t reach) {
    const size_t count = 2 * reach + 1;
    const double *numbers = random_numbers(count);
    if (element == REPSEL_F64) return numbers + reach;
    float *floats = borrow(count, sizeof *floats);
    uint8_t *bytes = borrow(count, 1);
    for (size_t i = 0; i < count; i++) {
        floats[i] = (float)numbers[i];
        bytes[i] = (uint8_t)fmin(255, fabs(numbers[i]) * 255);
    }
    return element == REPSEL_F32 ? (const void *)(floats + reach) : bytes + reach;
}

static ptrdiff_t either_way(size_t stride) { return (ptrdiff_t)stride * (one_in(6) ? -1 : 1); }

static repsel_matrix random_matrix(size_t rows, size_t cols) {
    const size_t layouts[][2] = {{cols, 1}, {cols, 1},         {cols, 1}, {1, rows},
                                 {1, rows}, {2 * cols + 3, 2}, {1, 1},    {below(2), below(2)}};
    const size_t *steps = PICK(layouts);
    const int element = one_in(2) ? REPSEL_F64 : (int)below(3);
    repsel_matrix x = {random_elements(element, rows * steps[0] + cols * steps[1]),
                       element,
                       rows,
                       cols,
                       either_way(steps[0]),
                       either_way(steps[1])};
    switch (below(200)) {
        case 0: x.data = NULL; break;
        case 1: x.element = one_in(2) ? -1 : 7; break;
        case 2: x.rows = 0; break;
        case 3: x.cols = 0; break;
        case 4: x.rows = SIZE_MAX / 2; break;
        case 5: x.rows = 3, x.row_stride = PTRDIFF_MIN; break;
        case 6: x.rows = SIZE_MAX >> 14, x.row_stride = 0; break;
        case 7: x.cols = SIZE_MAX >> 14, x.col_stride = 0; break;
    }
    return x;
}

// Rows with about two entries each, among so many columns that they are measured as sparse.
static repsel_matrix random_sparse(size_t rows, size_t cols) {
    int64_t *starts = borrow(rows + 1, sizeof *starts);
    for (size_t i = 0; i < rows; i++) starts[i + 1] = starts[i] + (int64_t)below(5) - one_in(999);
    int64_t *indices = borrow(4 * rows + 1, sizeof *indices);
    for (size_t at = 0; at < 4 * rows; at++) indices[at] = (int64_t)below(cols) - one_in(999);
    repsel_csr *csr = borrow(1, sizeof *csr);
    *csr = (repsel_csr){random_numbers(4 * rows + 1), REPSEL_F64, starts, indices, 8u - one_in(99)};
    return (repsel_matrix){one_in(99) ? NULL : csr, REPSEL_CSR, rows, 300 * cols, 0, 0};
}

// Dense rows, sparse ones, or any numbers as condensed distances.
static repsel_matrix random_samples(size_t rows, size_t cols) {
    if (!one_in(3)) return random_matrix(rows, cols);
    if (one_in(2)) return random_sparse(rows, cols);
    return (repsel_matrix){random_numbers(rows * (rows - 1) / 2), REPSEL_CONDENSED, rows, rows, 0, 0};
}

// The inner products of a few random features.
static repsel_matrix random_kernel(size_t rows) {
    const double *features = random_numbers(2 * rows);
    double *kernel = borrow(rows * rows, sizeof *kernel);
    for (size_t at = 0; at < rows * rows; at++) {
        const double *a = features + 2 * (at / rows), *b = features + 2 * (at % rows);
        kernel[at] = a[0] * b[0] + a[1] * b[1];
    }
    return rows_of(kernel, rows, rows);
}

static size_t *random_indices(size_t count, size_t limit) {
    size_t *indices = borrow(count, sizeof *indices);
    for (size_t i = 0; i < count; i++) indices[i] = below(limit);
    if (count > 0 && one_in(20)) indices[below(count)] = edge_count();
    return indices;
}

static repsel_bags random_bags(repsel_matrix x, size_t rows, size_t cols, size_t count) {
    repsel_matrix *matrices = borrow(count, sizeof *matrices);
    if (one_in(4)) {
        for (size_t g = 0; g < count; g++) matrices[g] = random_matrix(1 + below(4), cols);
        return (repsel_bags){matrices, count - one_in(40), NULL};
    }
    size_t *ids = random_indices(rows, count);
    for (size_t g = 0; g < count && g < rows; g++) ids[g] = g;
    matrices[0] = x;
    // There must be an id for each row that the matrix claims.
    if (x.rows > rows) matrices[0] = random_kernel(rows);
    return (repsel_bags){one_in(100) ? NULL : matrices, around(count), ids};
}

static repsel_labels random_labels(size_t count) {
    const char *const names[] = {"a", "", "\xc3\xa9", "#", "\xff", NULL};
    double *numbers = borrow(count, sizeof *numbers);
    const char **texts = borrow(count, sizeof *texts);
    const size_t classes = one_in(20) ? 1 : one_in(10) ? count : 2 + below(2);
    for (size_t g = 0; g < count; g++) {
        numbers[g] = one_in(200) ? edge_number() : (double)(g % classes);
        texts[g] = one_in(200) ? PICK(names) : names[g % classes % 4];
    }
    const bool is_text = one_in(3);
    return (repsel_labels){is_text == one_in(50) ? numbers : NULL, is_text ? texts : NULL,
                           count - one_in(40)};
}

static repsel_frame random_frame(int format, size_t height, size_t width) {
    const int element = one_in(40) ? 3 : (int)below(3);
    const size_t layouts[][3] = {{4 * width, 4, 1},
                                 {3 * width + 5, 3, 1},
                                 {width, 1, height * width},
                                 {1, height, height * width},
                                 {0, 0, 0}};
    const size_t *steps = PICK(layouts),
                 reach = height * steps[0] + width * steps[1] + 3 * steps[2];
    const void *data = random_elements(element, reach), *chroma = one_in(40) ? NULL : data;
    return (repsel_frame){data,
                          element,
                          one_in(100) ? 7 : format,
                          height - one_in(100),
                          width,
                          either_way(steps[0]),
                          either_way(steps[1]),
                          either_way(steps[2]),
                          chroma,
                          data,
                          either_way(steps[0]),
                          either_way(steps[1])};
}
