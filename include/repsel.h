// repsel: which of these samples matter? The C interface. Licence: MIT OR Apache-2.0.
// Generated from src/ffi by cbindgen; do not edit.
//
// Errors     A call that can fail returns a repsel_status. After a failure there is no result, and
//            repsel_error_message names the cause. The library never prints, exits or aborts.
// Ownership  A call that makes a handle stores it in `*out` (NULL on failure), and the caller frees
//            it once with its _free function. No handle keeps the caller's memory. An array handed
//            out through a pointer to a const pointer belongs to its handle and lasts as long.
// Arrays     An array holds as many values as its count says, and a string ends in NUL. Input is
//            never modified, and must not change during the call. An output array overlaps no other
//            argument. Samples are rows, and indices start at 0.
// NULL       NULL is an error, except for: options (the defaults), an array of no values, a single
//            result that is not wanted, the argument of a _free function, and where a function
//            says otherwise.
// Threads    Any thread may call any function. Threads may share a handle in calls that take it as
//            const; any other call needs it to itself. A call's own threads end before it returns,
//            so the process may fork between calls. Stop a call through its progress callback,
//            never with pthread_cancel.
// Unloading  dlclose and FreeLibrary are safe between calls: once used, the library stays loaded.

#ifndef REPSEL_H
#define REPSEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended. After any status but `REPSEL_OK` there is no result, and
// `repsel_error_message` gives the cause.
typedef enum repsel_status {
    // Success. A solve that hit its iteration limit succeeds too: see `repsel_report`.
    REPSEL_OK = 0,
    // The data or an argument is wrong.
    REPSEL_INVALID_INPUT = 1,
    // An option is unknown, of the wrong type or out of range.
    REPSEL_INVALID_OPTION = 2,
    // Stored model bytes are damaged or come from a newer format.
    REPSEL_INVALID_MODEL = 3,
    // The request is past a stated limit or does not fit in memory.
    REPSEL_TOO_LARGE = 4,
    // The progress callback asked to stop.
    REPSEL_CANCELLED = 5,
    // A fault in the library.
    REPSEL_INTERNAL = 6,
} repsel_status;

// What the values in a column stand for.
typedef enum repsel_column_kind {
    // Any number. NaN means that there is none.
    REPSEL_NUMBER = 0,
    // A whole number.
    REPSEL_COUNT = 1,
    // A position, counted from 0.
    REPSEL_INDEX = 2,
    // A position in the sorted labels, which `repsel_table_classes` gives.
    REPSEL_CLASS = 3,
    // 0 for false or 1 for true.
    REPSEL_FLAG = 4,
} repsel_column_kind;

// The type of a matrix's elements, or for the last two how they are packed.
typedef enum repsel_element {
    // `double`
    REPSEL_F64 = 0,
    // `float`
    REPSEL_F32 = 1,
    // `uint8_t`
    REPSEL_U8 = 2,
    // IEEE 754 half precision, in 16 bits
    REPSEL_F16 = 3,
    // `int8_t`
    REPSEL_I8 = 4,
    // `int16_t`
    REPSEL_I16 = 5,
    // `uint16_t`
    REPSEL_U16 = 6,
    // Sparse rows: a matrix's `data` points to a `repsel_csr`, and its strides are ignored.
    REPSEL_CSR = 100,
    // Distances as in R's `dist` and SciPy's `pdist`: a square matrix's `data` points to the
    // `rows * (rows - 1) / 2` doubles above its diagonal, row after row. Its strides are ignored.
    REPSEL_CONDENSED = 101,
} repsel_element;

// What a frame's values mean. Alpha is ignored.
typedef enum repsel_format {
    // One channel.
    REPSEL_GRAY = 0,
    // Red, green, blue.
    REPSEL_RGB = 1,
    // Blue, green, red.
    REPSEL_BGR = 2,
    // Red, green, blue, alpha.
    REPSEL_RGBA = 3,
    // Blue, green, red, alpha.
    REPSEL_BGRA = 4,
    // Y at `data`, in any range, with U and V at half the height and width, rounded up.
    REPSEL_YUV420 = 5,
    // Not a picture: the height * width values are the caller's own features of the frame.
    REPSEL_FEATURES = 6,
} repsel_format;

// What `repsel_classifier_evaluate` computes.
typedef enum repsel_output {
    // Each bag's probability of each class.
    REPSEL_BAG_PROBABILITIES = 0,
    // Each bag's log-odds of each class.
    REPSEL_BAG_SCORES = 1,
    // Each instance's probability of each class.
    REPSEL_INSTANCE_PROBABILITIES = 2,
    // Each instance's log-odds of each class. They do not saturate, so rank by them.
    REPSEL_INSTANCE_SCORES = 3,
} repsel_output;

// A trained bag classifier.
typedef struct repsel_classifier repsel_classifier;

// The rows to keep, and what each of the others is a copy of.
typedef struct repsel_deduplication repsel_deduplication;

// An undirected graph with positive weights.
typedef struct repsel_graph repsel_graph;

// The keyframes of a video, in time order.
typedef struct repsel_keyframes repsel_keyframes;

// Options by name, for any verb. Wherever one is taken, NULL means the defaults. The verb checks
// names and values, so an unknown name fails there. Every verb takes `threads`: the most threads
// to use, or 0 (the default) for one a core, or OMP_NUM_THREADS if that is fewer.
typedef struct repsel_options repsel_options;

// The typical samples, and which of them stands for each sample.
typedef struct repsel_prototypes repsel_prototypes;

// The representatives that `repsel_select` found.
typedef struct repsel_selection repsel_selection;

// Takes a video one frame at a time, in bounded memory.
typedef struct repsel_summarizer repsel_summarizer;

// Named columns of numbers, all of one length.
typedef struct repsel_table repsel_table;

// A view of the caller's numbers, one sample a row. Entry (i, j) is
// `data[i * row_stride + j * col_stride]`: the strides are `cols, 1` for a C array and `1, rows`
// for a Fortran, R or MATLAB one. They count elements, not bytes, and may be zero or negative.
// The entries lie in one array, and the values between them must not change during a call either.
typedef struct repsel_matrix {
    // Entry (0, 0).
    const void *data;
    // A `repsel_element`.
    int element;
    size_t rows;
    size_t cols;
    ptrdiff_t row_stride;
    ptrdiff_t col_stride;
} repsel_matrix;

// A view of `count` bags, one instance a row, in either of two forms. If `ids` is NULL, `matrices`
// points to one matrix for each bag. Otherwise it points to a single matrix, whose row i is in bag
// `ids[i]`; the ids run from 0 to `count - 1`, in any order. No bag may be empty. An instance's
// "row" is its row in the single matrix, or in all the matrices stacked.
typedef struct repsel_bags {
    const struct repsel_matrix *matrices;
    size_t count;
    const size_t *ids;
} repsel_bags;

// A view of `count` labels: numbers or UTF-8 texts. The pointer that is not used is NULL. Training
// takes one for each bag. With `ids`, as many labels as rows belong to the rows.
typedef struct repsel_labels {
    const double *numbers;
    const char *const *texts;
    size_t count;
} repsel_labels;

// How a solve ended.
typedef struct repsel_report {
    // The objective at the returned point.
    double objective;
    // The relative duality gap: the objective is within this share of the optimum.
    double gap;
    // The steps taken.
    size_t iterations;
    // Whether the gap reached the tolerance. If not, the result is the best so far.
    bool converged;
} repsel_report;

// One column of a table. The pointers last as long as the table.
typedef struct repsel_column {
    const char *name;
    // One for each row.
    const double *values;
    enum repsel_column_kind kind;
} repsel_column;

// A view of one frame. Channel c of pixel (i, j) is
// `data[i * row_stride + j * col_stride + c * channel_stride]`: the strides are `3 * width, 3, 1`
// for packed RGB and `1, height, height * width` for an R or MATLAB array. They count elements,
// not bytes, and may be negative. Fields that the format does not use are ignored.
typedef struct repsel_frame {
    // The first channel of pixel (0, 0).
    const void *data;
    // A `repsel_element`.
    int element;
    // A `repsel_format`.
    int format;
    size_t height;
    size_t width;
    ptrdiff_t row_stride;
    ptrdiff_t col_stride;
    ptrdiff_t channel_stride;
    // For `REPSEL_YUV420`, entry (0, 0) of U.
    const void *u;
    // Likewise of V.
    const void *v;
    // The row stride of U and V.
    ptrdiff_t chroma_row_stride;
    // Their column stride: 1 if they are planes of their own, 2 for NV12.
    ptrdiff_t chroma_col_stride;
} repsel_frame;

// Hears where a long call has got to: `fraction`, from 0 to 1, of the `stage` named. It runs on
// the calling thread, at each stage and about 20 times a second. Any result but 0 cancels the
// call. It must return: it may not `longjmp`, throw, end its thread or change the arguments.
typedef int (*repsel_progress)(void *context, const char *stage, double fraction);

// Compressed sparse rows. Row i has the `values` from `starts[i]` up to `starts[i + 1]`, in the
// columns that `indices` gives, from 0. Those may be in any order, and repeats are summed.
typedef struct repsel_csr {
    const void *values;
    // The type of the values: a `repsel_element`.
    int element;
    // One more offset than there are rows, from 0 up.
    const void *starts;
    const void *indices;
    // The size of the integers in `starts` and `indices`: 4 or 8.
    size_t index_bytes;
} repsel_csr;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, as "major.minor.patch". The text is static.
const char *repsel_version(void);

// Finds the nearest row of `picks` to each row of `x`, and the distance to it. Ties go to the
// earlier one. `count` is the number of rows of `x`. The options are `metric`, `standardize`,
// `means` and `deviations`.
enum repsel_status repsel_assign(const struct repsel_matrix *x,
                                 const struct repsel_matrix *picks,
                                 const struct repsel_options *options,
                                 size_t *assignments,
                                 double *distances,
                                 size_t count);

// Trains on bags with one label each.
enum repsel_status repsel_classifier_fit(const struct repsel_bags *bags,
                                         const struct repsel_labels *labels,
                                         const struct repsel_options *options,
                                         struct repsel_classifier **out);

// Trains with the `gamma`, `mu` and `regularization` that cross-validation finds best. Each of
// those options may be a list of values to try. It also takes `folds`, `average` and `seed`.
enum repsel_status repsel_classifier_tune(const struct repsel_bags *bags,
                                          const struct repsel_labels *labels,
                                          const struct repsel_options *options,
                                          struct repsel_classifier **out);

// Writes each bag's most probable class, as a position in `repsel_classifier_classes`. `count` is
// the number of bags. Of the options, only `threads` and the progress callback apply.
enum repsel_status repsel_classifier_predict(const struct repsel_classifier *classifier,
                                             const struct repsel_bags *bags,
                                             const struct repsel_options *options,
                                             size_t *out,
                                             size_t count);

// Writes one value for each class, for each bag or each row in turn. `what` is a `repsel_output`,
// and `count` is the number of classes times that of bags or rows.
enum repsel_status repsel_classifier_evaluate(const struct repsel_classifier *classifier,
                                              const struct repsel_bags *bags,
                                              int what,
                                              const struct repsel_options *options,
                                              double *out,
                                              size_t count);

// Makes a table of every instance: bag after bag, and in each the best explanation first. Its
// columns are bag, instance (within the bag) and row. `label` points to the class to explain, as a
// position in `repsel_classifier_classes`. If it is NULL, that is the class predicted for each bag,
// or the one class that holds witnesses.
enum repsel_status repsel_classifier_witnesses(const struct repsel_classifier *classifier,
                                               const struct repsel_bags *bags,
                                               const size_t *label,
                                               const struct repsel_options *options,
                                               struct repsel_table **out);

// What training chose: the name of the pooling, or "softmax+normalized" for the mean of the two,
// which lasts as long as the classifier; and 1 if the
// exact problem was solved or 0 if only a bounded basis of the instances could have weights.
enum repsel_status repsel_classifier_method(const struct repsel_classifier *classifier,
                                            const char **pooling,
                                            int *exact);

// The names of the features as texts, or a count of 0 if they have none. They last as long as the
// classifier.
enum repsel_status repsel_classifier_feature_names(const struct repsel_classifier *classifier,
                                                   struct repsel_labels *out);

// Makes a copy of a classifier with a text for each feature. The names are saved with it, and the
// languages that have data frames match columns by them.
enum repsel_status repsel_classifier_with_feature_names(const struct repsel_classifier *classifier,
                                                        const struct repsel_labels *names,
                                                        struct repsel_classifier **out);

// The distinct training labels: numbers rising, or texts in the order of their bytes. They last
// as long as the classifier.
enum repsel_status repsel_classifier_classes(const struct repsel_classifier *classifier,
                                             struct repsel_labels *out);

// The number of features; with a precomputed kernel, the number of training instances.
enum repsel_status repsel_classifier_features(const struct repsel_classifier *classifier,
                                              size_t *out);

// How the solve ended.
enum repsel_status repsel_classifier_report(const struct repsel_classifier *classifier,
                                            struct repsel_report *out);

// Makes one of three tables.
// "selected": the basis, the training instances that the model keeps, heaviest first. Its columns are bag,
// instance (within the bag), row, label (the class that it favours most) and weight (its largest
// magnitude).
// "weights": every non-zero weight, with the same columns.
// "settings": those that were tried, best first; a plain fit has one for each pooling. Its columns are gamma, mu,
// regularization, share (in the model), accuracy and log_loss (both held out), and softmax
// (whether that is its pooling).
enum repsel_status repsel_classifier_table(const struct repsel_classifier *classifier,
                                           const char *name,
                                           struct repsel_table **out);

// The whole model, labels included, as bytes that any platform, language and later version loads.
enum repsel_status repsel_classifier_save(const struct repsel_classifier *classifier,
                                          const uint8_t **bytes,
                                          size_t *count);

// Loads what `repsel_classifier_save` gave. Any other bytes give `REPSEL_INVALID_MODEL`.
enum repsel_status repsel_classifier_load(const uint8_t *bytes,
                                          size_t count,
                                          struct repsel_classifier **out);

// Frees a classifier.
void repsel_classifier_free(struct repsel_classifier *classifier);

// Solves for a falling sequence of `regularization`: a list, or `steps` values from the data.
// It makes up to three tables; pass NULL for one that is not wanted.
// `steps` has the columns regularization, selected (the number of instances with a weight),
// objective, gap, iterations and converged.
// `ranking` lists the instances in their order of entry, with the columns of a classifier's
// "selected" table, then step and regularization.
// `weights` has the columns of a classifier's "weights" table, then step.
enum repsel_status repsel_bags_path(const struct repsel_bags *bags,
                                    const struct repsel_labels *labels,
                                    const struct repsel_options *options,
                                    struct repsel_table **steps,
                                    struct repsel_table **ranking,
                                    struct repsel_table **weights);

// Nested cross-validation: predicts each of `outer_folds` folds by a model tuned on the others.
// It takes the options of `repsel_classifier_tune` too. The table has a row for each bag, except
// one that is alone in its class, and the columns bag, fold, label, predicted, correct,
// probability (of the true label) and converged. The mean of correct is the accuracy.
enum repsel_status repsel_bags_cross_validate(const struct repsel_bags *bags,
                                              const struct repsel_labels *labels,
                                              const struct repsel_options *options,
                                              struct repsel_table **out);

// The numbers of rows and of columns.
enum repsel_status repsel_table_size(const struct repsel_table *table,
                                     size_t *rows,
                                     size_t *columns);

// One column, by its position. Later versions may add columns at the end.
enum repsel_status repsel_table_column(const struct repsel_table *table,
                                       size_t index,
                                       struct repsel_column *out);

// The labels that a column of kind `REPSEL_CLASS` refers to. They last as long as the table.
enum repsel_status repsel_table_classes(const struct repsel_table *table,
                                        struct repsel_labels *out);

// Frees a table.
void repsel_table_free(struct repsel_table *table);

// Joins the rows of `x` that are each among the other's `n_similar` nearest.
enum repsel_status repsel_similarity_graph(const struct repsel_matrix *x,
                                           const struct repsel_options *options,
                                           struct repsel_graph **out);

// Joins the rows of `x` that are each among the other's `n_dissimilar` farthest.
enum repsel_status repsel_dissimilarity_graph(const struct repsel_matrix *x,
                                              const struct repsel_options *options,
                                              struct repsel_graph **out);

// For each row z of `z`, finds the exact minimiser q of
// 1/2 |q - z|^2 + weight * sum over edges of w_ij |q_i - q_j|. `out` receives them row after row,
// and `count` is rows * cols. The graph keeps what it learns, so later calls on it are faster.
enum repsel_status repsel_prox_tv(const struct repsel_matrix *z,
                                  const struct repsel_graph *graph,
                                  double weight,
                                  const struct repsel_options *options,
                                  double *out,
                                  size_t count);

// The same for each column of `z`, which must be strided. `out` receives them column after column.
enum repsel_status repsel_prox_tv_columns(const struct repsel_matrix *z,
                                          const struct repsel_graph *graph,
                                          double weight,
                                          const struct repsel_options *options,
                                          double *out,
                                          size_t count);

// Keeps each row of `x` unless an earlier kept row, or a row of `reference`, is within `radius`.
// A radius of 0 finds exact copies, and `reference` may be NULL. The options are `metric`,
// `standardize`, `weights` and `search`.
enum repsel_status repsel_deduplicate(const struct repsel_matrix *x,
                                      double radius,
                                      const struct repsel_matrix *reference,
                                      const struct repsel_options *options,
                                      struct repsel_deduplication **out);

// Lends the rows to keep, rising.
enum repsel_status repsel_deduplication_indices(const struct repsel_deduplication *deduplication,
                                                const size_t **values,
                                                size_t *count);

// Lends each row's keeper, as a position among the indices, or SIZE_MAX if the row has a match.
enum repsel_status repsel_deduplication_assignments(const struct repsel_deduplication *deduplication,
                                                    const size_t **values,
                                                    size_t *count);

// Lends each row's match: the first row of the reference within the radius, or SIZE_MAX. Without
// a reference there are none.
enum repsel_status repsel_deduplication_matches(const struct repsel_deduplication *deduplication,
                                                const size_t **values,
                                                size_t *count);

// Whether some copies may have been missed. Set `search` to "exact" to compare every pair.
enum repsel_status repsel_deduplication_approximate(const struct repsel_deduplication *deduplication,
                                                    bool *approximate);

// Frees a deduplication.
void repsel_deduplication_free(struct repsel_deduplication *deduplication);

// Fails unless `repsel_frame_of_array` takes this format.
enum repsel_status repsel_frame_check_format(const char *format);

// Describes an array of `rank` dimensions as a frame. `strides` count elements; NULL means
// column-major with no padding, as in R and MATLAB. `format` is "gray", "rgb", "bgr", "rgba",
// "bgra", "yuv420", "nv12" or "features". If it is NULL, a vector or a single row or column holds
// features, and a picture is grey, grey with alpha, RGB or RGBA by its number of channels, which
// come last or else first.
// A "yuv420" or "nv12" array holds 1.5 * height rows of the width, as a decoder writes them.
enum repsel_status repsel_frame_of_array(const void *data,
                                         int element,
                                         size_t rank,
                                         const size_t *shape,
                                         const ptrdiff_t *strides,
                                         const char *format,
                                         struct repsel_frame *out);

// Describes three planes as a `REPSEL_YUV420` frame. U and V have the type of Y, half its height
// and width, rounded up, and equal strides.
enum repsel_status repsel_frame_of_planes(const struct repsel_matrix *y,
                                          const struct repsel_matrix *u,
                                          const struct repsel_matrix *v,
                                          struct repsel_frame *out);

// Makes a graph of `nodes` nodes from `count` edges `(from[e], to[e])`. NULL `weights` are all 1.
// Self-loops and zero weights are dropped. An edge may be listed in both directions, as in a
// symmetric matrix, if the weights agree.
enum repsel_status repsel_graph_new(size_t nodes,
                                    const size_t *from,
                                    const size_t *to,
                                    const double *weights,
                                    size_t count,
                                    struct repsel_graph **out);

// `repsel_graph_new`, which the progress callback of `options` can cancel.
enum repsel_status repsel_graph_new_with(size_t nodes,
                                         const size_t *from,
                                         const size_t *to,
                                         const double *weights,
                                         size_t count,
                                         const struct repsel_options *options,
                                         struct repsel_graph **out);

// Makes a graph from a square, symmetric or triangular matrix of weights in compressed sparse
// rows or columns. `starts` holds `nodes + 1` offsets into `indices` and `weights`, from 0 up.
// `starts` and `indices` hold integers of `index_bytes` bytes: 4 or 8.
enum repsel_status repsel_graph_from_sparse(size_t nodes,
                                            const void *starts,
                                            const void *indices,
                                            size_t index_bytes,
                                            const double *weights,
                                            struct repsel_graph **out);

// `repsel_graph_from_sparse`, which the progress callback of `options` can cancel.
enum repsel_status repsel_graph_from_sparse_with(size_t nodes,
                                                 const void *starts,
                                                 const void *indices,
                                                 size_t index_bytes,
                                                 const double *weights,
                                                 const struct repsel_options *options,
                                                 struct repsel_graph **out);

// Makes a graph from a dense, square, symmetric or triangular matrix of weights.
enum repsel_status repsel_graph_from_matrix(const struct repsel_matrix *weights,
                                            struct repsel_graph **out);

// `repsel_graph_from_matrix`, which the progress callback of `options` can cancel.
enum repsel_status repsel_graph_from_matrix_with(const struct repsel_matrix *weights,
                                                 const struct repsel_options *options,
                                                 struct repsel_graph **out);

// The numbers of nodes and of edges, each edge counted once.
enum repsel_status repsel_graph_size(const struct repsel_graph *graph,
                                     size_t *nodes,
                                     size_t *edges);

// Copies out each edge once, sorted, with `from[e] < to[e]`. `count` is the number of edges.
enum repsel_status repsel_graph_edges(const struct repsel_graph *graph,
                                      size_t *from,
                                      size_t *to,
                                      double *weights,
                                      size_t count);

// Frees a graph.
void repsel_graph_free(struct repsel_graph *graph);

// Makes options with every value at its default.
enum repsel_status repsel_options_new(struct repsel_options **out);

// Sets a number, a count, or a switch as 0 or 1.
enum repsel_status repsel_options_set_number(struct repsel_options *options,
                                             const char *name,
                                             double value);

// Sets a choice, such as `method` to "sds".
enum repsel_status repsel_options_set_text(struct repsel_options *options,
                                           const char *name,
                                           const char *value);

// Sets a list of numbers or of indices. The values are copied.
enum repsel_status repsel_options_set_list(struct repsel_options *options,
                                           const char *name,
                                           const double *values,
                                           size_t count);

// Sets a matrix, such as the examples for `like`. Its values are copied.
enum repsel_status repsel_options_set_matrix(struct repsel_options *options,
                                             const char *name,
                                             const struct repsel_matrix *matrix);

// Says that the indices in options such as `include` start at `index_base` and not at 0.
// A MATLAB or R wrapper sets 1, and forwards every list as it is. Results still start at 0.
enum repsel_status repsel_options_set_index_base(struct repsel_options *options, size_t index_base);

// Sets a graph. The options keep it alive, so its handle may be freed at once.
enum repsel_status repsel_options_set_graph(struct repsel_options *options,
                                            const char *name,
                                            const struct repsel_graph *graph);

// Sets the progress callback, or removes it if NULL. `context` is handed to it untouched, and
// must stay valid while these options are in use.
enum repsel_status repsel_options_set_progress(struct repsel_options *options,
                                               repsel_progress callback,
                                               void *context);

// Frees options.
void repsel_options_free(struct repsel_options *options);

// The label of a row that has none. It is PTRDIFF_MAX, so that -1 can be a class.
size_t repsel_unlabeled(void);

// Picks exactly `k` typical rows of `x`. `labels` is NULL with a `label_count` of 0, or holds any
// one number for each row's class; every class then gets a pick, if `k` allows. With `per_class`,
// `k` may be 0. The other options are `metric`, `standardize`, `weights`, `include`, `exclude`,
// `like`, `neighbor_graph` and `search`.
enum repsel_status repsel_prototypes_new(const struct repsel_matrix *x,
                                         size_t k,
                                         const size_t *labels,
                                         size_t label_count,
                                         const struct repsel_options *options,
                                         struct repsel_prototypes **out);

// Lends the picks: those included, then the rest by falling weight.
enum repsel_status repsel_prototypes_indices(const struct repsel_prototypes *prototypes,
                                             const size_t **values,
                                             size_t *count);

// Lends each sample's nearest pick, as a position among the indices.
enum repsel_status repsel_prototypes_assignments(const struct repsel_prototypes *prototypes,
                                                 const size_t **values,
                                                 size_t *count);

// Lends the total weight, or the number, of the samples assigned to each pick.
enum repsel_status repsel_prototypes_weights(const struct repsel_prototypes *prototypes,
                                             const double **values,
                                             size_t *count);

// Lends what `standardize` subtracted from each feature; nothing if it was off. With the
// deviations, it is the option by which `repsel_assign` treats new rows alike.
enum repsel_status repsel_prototypes_means(const struct repsel_prototypes *prototypes,
                                           const double **values,
                                           size_t *count);

// Lends what `standardize` divided each feature by; nothing if it was off.
enum repsel_status repsel_prototypes_deviations(const struct repsel_prototypes *prototypes,
                                                const double **values,
                                                size_t *count);

// The weighted sum of the distances from the samples to their nearest picks.
enum repsel_status repsel_prototypes_cost(const struct repsel_prototypes *prototypes, double *cost);

// Whether only some samples were tried as picks. Set `search` to "exact" to try them all.
enum repsel_status repsel_prototypes_approximate(const struct repsel_prototypes *prototypes,
                                                 bool *approximate);

// Frees prototypes.
void repsel_prototypes_free(struct repsel_prototypes *prototypes);

// Picks the rows of `x` that span it, rare kinds included: exactly `*k` of them, or as many as
// the data calls for if `k` is NULL.
enum repsel_status repsel_select(const struct repsel_matrix *x,
                                 const size_t *k,
                                 const struct repsel_options *options,
                                 struct repsel_selection **out);

// The picked rows, best first.
enum repsel_status repsel_selection_indices(const struct repsel_selection *selection,
                                            const size_t **values,
                                            size_t *count);

// The score by which each pick was ranked.
enum repsel_status repsel_selection_scores(const struct repsel_selection *selection,
                                           const double **values,
                                           size_t *count);

// For each pick, the share of the variance that it and those before it rebuild.
enum repsel_status repsel_selection_explained(const struct repsel_selection *selection,
                                              const double **values,
                                              size_t *count);

// Each row's nearest pick, as a position in the indices.
enum repsel_status repsel_selection_assignments(const struct repsel_selection *selection,
                                                const size_t **values,
                                                size_t *count);

// Every row that the optimum uses, best first.
enum repsel_status repsel_selection_support(const struct repsel_selection *selection,
                                            const size_t **values,
                                            size_t *count);

// How the solve ended.
enum repsel_status repsel_selection_report(const struct repsel_selection *selection,
                                           struct repsel_report *report);

// The problem that the report is about: its sparsity weight, and whether its graphs or its
// kernel were approximated.
enum repsel_status repsel_selection_problem(const struct repsel_selection *selection,
                                            double *lambda1,
                                            bool *approximate);

// Computes how much each sample of the support contributes to each row of `x`, which is the
// matrix that was selected from. `out` receives one row for each sample of the support, and
// `count` is their number times the rows of `x`. The only option is `threads`.
enum repsel_status repsel_selection_coefficients(const struct repsel_selection *selection,
                                                 const struct repsel_matrix *x,
                                                 const struct repsel_options *options,
                                                 double *out,
                                                 size_t count);

// `repsel_outlier_scores` under the options of this selection. `x` is the matrix that was selected
// from, and `count` is its number of rows. The only option is `threads`.
enum repsel_status repsel_selection_outlier_scores(const struct repsel_selection *selection,
                                                   const struct repsel_matrix *x,
                                                   const struct repsel_options *options,
                                                   double *out,
                                                   size_t count);

// Frees a selection.
void repsel_selection_free(struct repsel_selection *selection);

// Scores how far each row of `x` lies outside the rest, in robust standard deviations: near 0 if
// typical. The options are those of `repsel_select`, and `count` is the number of rows.
enum repsel_status repsel_outlier_scores(const struct repsel_matrix *x,
                                         const struct repsel_options *options,
                                         double *out,
                                         size_t count);

// The cause of this thread's latest failure, in UTF-8, or "" if there was none. Rows, columns
// and other places are counted from `index_base`: 0 in C, 1 for MATLAB and R. The text lasts
// until this thread next calls the library.
const char *repsel_error_message(size_t index_base);

// Gives each row of `x`, which is this `share` of a larger collection, a new weight that is zero
// for most. From the weighted rows of all the parts, `repsel_select` picks `k` nearly as well as
// from the whole. The options are those of `repsel_select`, and `count` is the number of rows.
enum repsel_status repsel_select_summary(const struct repsel_matrix *x,
                                         size_t k,
                                         double share,
                                         const struct repsel_options *options,
                                         double *out,
                                         size_t count);

// Like `repsel_select_summary`, with the labels and the options of `repsel_prototypes_new`.
enum repsel_status repsel_prototypes_summary(const struct repsel_matrix *x,
                                             size_t k,
                                             const size_t *labels,
                                             size_t label_count,
                                             double share,
                                             const struct repsel_options *options,
                                             double *out,
                                             size_t count);

// Makes a summariser. The options are `radius`, `capacity`, `metric`, `standardize`, `white` and
// `threads`. They are copied, all but the progress callback.
enum repsel_status repsel_summarizer_new(const struct repsel_options *options,
                                         struct repsel_summarizer **out);

// Takes the next frame, on this thread. A NULL `timestamp` means the frame's index. Pictures may
// change size and format along the way. A frame that is refused leaves no trace.
enum repsel_status repsel_summarizer_push(struct repsel_summarizer *summarizer,
                                          const struct repsel_frame *frame,
                                          const double *timestamp);

// Takes a frame that counts `weight` times. Keyframes are drawn to heavy frames. One of weight 0
// is picked only when no other is left.
enum repsel_status repsel_summarizer_push_weighted(struct repsel_summarizer *summarizer,
                                                   const struct repsel_frame *frame,
                                                   const double *timestamp,
                                                   double weight);

// The number of frames pushed.
enum repsel_status repsel_summarizer_count(const struct repsel_summarizer *summarizer,
                                           size_t *count);

// The keyframes so far: exactly `*k`, or as many as the video calls for if `k` is NULL. Pushing
// may go on afterwards. `options` gives the progress callback, and may set `threads` anew.
enum repsel_status repsel_summarizer_keyframes(const struct repsel_summarizer *summarizer,
                                               const size_t *k,
                                               const struct repsel_options *options,
                                               struct repsel_keyframes **out);

// Frees a summariser.
void repsel_summarizer_free(struct repsel_summarizer *summarizer);

// The keyframes of `count` frames, in one call. `k` and `timestamps`, which has one for each
// frame, may be NULL. The options are those of `repsel_summarizer_new`, and `weights`.
enum repsel_status repsel_summarize(const struct repsel_frame *frames,
                                    size_t count,
                                    const size_t *k,
                                    const double *timestamps,
                                    const struct repsel_options *options,
                                    struct repsel_keyframes **out);

// Each keyframe's position among the frames pushed, rising.
enum repsel_status repsel_keyframes_indices(const struct repsel_keyframes *keyframes,
                                            const size_t **values,
                                            size_t *count);

// The timestamp that each keyframe was pushed with.
enum repsel_status repsel_keyframes_timestamps(const struct repsel_keyframes *keyframes,
                                               const double **values,
                                               size_t *count);

// The share of the SSDS row norms held by the frames that each keyframe stands for.
enum repsel_status repsel_keyframes_scores(const struct repsel_keyframes *keyframes,
                                           const double **values,
                                           size_t *count);

// The number of frames that each keyframe stands for. They sum to the number pushed.
enum repsel_status repsel_keyframes_counts(const struct repsel_keyframes *keyframes,
                                           const size_t **values,
                                           size_t *count);

// The stream, cut into runs of consecutive frames that share a keyframe: the length of each.
enum repsel_status repsel_keyframes_span_lengths(const struct repsel_keyframes *keyframes,
                                                 const size_t **values,
                                                 size_t *count);

// Each run's keyframe, as a position among the keyframes.
enum repsel_status repsel_keyframes_span_keyframes(const struct repsel_keyframes *keyframes,
                                                   const size_t **values,
                                                   size_t *count);

// The first frame of each shot, from 0. Transitions and blank frames belong to the shot before.
enum repsel_status repsel_keyframes_shot_starts(const struct repsel_keyframes *keyframes,
                                                const size_t **values,
                                                size_t *count);

// Writes each frame's keyframe, as a position among the keyframes. `count` is the number of frames.
enum repsel_status repsel_keyframes_assignments(const struct repsel_keyframes *keyframes,
                                                size_t *out,
                                                size_t count);

// Frees keyframes.
void repsel_keyframes_free(struct repsel_keyframes *keyframes);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* REPSEL_H */
