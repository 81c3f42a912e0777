// Frames in the layouts that R holds them in, keyframes and the summariser.

#include "glue.h"

// The name of a format, or NULL for the one that each frame's shape suggests.
static const char *format_of(SEXP format) {
    return Rf_isNull(format) ? NULL : CHAR(STRING_ELT(format, 0));
}

// A view of the values from `offset` in `x`. NULL `strides` are R's own. `number` counts from 1.
static repsel_frame frame_view(SEXP x, size_t offset, size_t rank, const size_t *shape,
                               const ptrdiff_t *strides, SEXP format, size_t number) {
    bool is_double = TYPEOF(x) == REALSXP;
    const char *data = (const char *)DATAPTR_RO(x) + offset * (is_double ? sizeof(double) : 1);
    repsel_frame frame;
    if (repsel_frame_of_array(data, is_double ? REPSEL_F64 : REPSEL_U8, rank, shape, strides,
                              format_of(format), &frame) != REPSEL_OK) {
        refuse("frame %.0f: %s", (double)number, repsel_error_message(1));
    }
    return frame;
}

// The extents of an array, or the length of a vector.
static const size_t *shape_of(SEXP x, size_t *rank) {
    SEXP dim = Rf_getAttrib(x, R_DimSymbol);
    *rank = Rf_isNull(dim) ? 1 : Rf_length(dim);
    size_t *shape = (size_t *)R_alloc(*rank, sizeof *shape);
    for (size_t i = 0; i < *rank; i++) shape[i] = Rf_isNull(dim) ? XLENGTH(x) : INTEGER_RO(dim)[i];
    return shape;
}

// A view of a frame that is an object of its own. Integers become doubles, held by `keep[slot]`.
static repsel_frame whole_frame(SEXP x, SEXP format, size_t number, SEXP keep, size_t slot) {
    bool is_integer = (TYPEOF(x) == INTSXP && !Rf_isFactor(x)) || TYPEOF(x) == LGLSXP;
    bool is_native = TYPEOF(x) == INTSXP && Rf_isMatrix(x) && Rf_inherits(x, "nativeRaster");
    if (is_integer && !is_native) x = SET_VECTOR_ELT(keep, slot, Rf_coerceVector(x, REALSXP));
    if (!is_integer && TYPEOF(x) != REALSXP && TYPEOF(x) != RAWSXP) {
        refuse("frame %.0f must be a numeric or raw array", (double)number);
    }
    size_t rank;
    const size_t *shape = shape_of(x, &rank);
    if (!is_native) return frame_view(x, 0, rank, shape, NULL, format, number);
    // A nativeRaster holds RGBA bytes, row after row.
    const size_t pixels[] = {shape[0], shape[1], 4};
    const ptrdiff_t strides[] = {4 * (ptrdiff_t)shape[1], 4, 1};
    return frame_view(x, 0, 3, pixels, strides, format, number);
}

// Frame `index` of a double or raw array: a row of a matrix, or else a slice along the last extent.
static repsel_frame slice(SEXP x, SEXP format, size_t index, size_t count) {
    size_t rank;
    const size_t *shape = shape_of(x, &rank);
    const ptrdiff_t stride = count;
    if (rank == 2) return frame_view(x, index, 1, shape + 1, &stride, format, index + 1);
    return frame_view(x, index * (XLENGTH(x) / count), rank - 1, shape, NULL, format, index + 1);
}

static SEXP read_keyframes(SEXP handle) {
    const repsel_keyframes *found = address(handle, KEYFRAMES);
    SEXP result = PROTECT(new_record(7));
    PUT_POSITIONS(result, "indices", repsel_keyframes_indices, found);
    PUT_DOUBLES(result, "timestamps", repsel_keyframes_timestamps, found);
    PUT_DOUBLES(result, "scores", repsel_keyframes_scores, found);
    PUT_COUNTS(result, "counts", repsel_keyframes_counts, found);
    PUT_COUNTS(result, "span_lengths", repsel_keyframes_span_lengths, found);
    PUT_POSITIONS(result, "span_keyframes", repsel_keyframes_span_keyframes, found);
    PUT_POSITIONS(result, "shot_starts", repsel_keyframes_shot_starts, found);
    release(handle);
    UNPROTECT(1);
    return result;
}

// `frames` is a list or an array, and R has checked that there is one timestamp for each frame.
SEXP r_summarize(SEXP frames, SEXP format, SEXP k, SEXP timestamps, SEXP options) {
    SEXP handle = PROTECT(new_handle(KEYFRAMES));
    size_t count = XLENGTH(timestamps), wanted;
    SEXP keep = PROTECT(Rf_allocVector(VECSXP, count));
    repsel_frame *views = (repsel_frame *)R_alloc(count, sizeof *views);
    check(repsel_frame_check_format(format_of(format)));
    for (size_t i = 0; i < count; i++) {
        views[i] = TYPEOF(frames) == VECSXP
                       ? whole_frame(VECTOR_ELT(frames, i), format, i + 1, keep, i)
                       : slice(frames, format, i, count);
        R_CheckUserInterrupt();
    }
    repsel_keyframes *found;
    repsel_status status = repsel_summarize(views, count, optional_count(k, &wanted),
                                            REAL_RO(timestamps), options_of(options), &found);
    finish_with(options, status, handle, found);
    SEXP result = read_keyframes(handle);
    UNPROTECT(2);
    return result;
}

SEXP r_summarizer(SEXP format, SEXP options) {
    check(repsel_frame_check_format(format_of(format)));
    SEXP handle = PROTECT(new_handle(SUMMARIZER));
    repsel_summarizer *summarizer;
    repsel_status status = repsel_summarizer_new(options_of(options), &summarizer);
    finish_with(options, status, handle, summarizer);
    UNPROTECT(1);
    return handle;
}

// Returns the number of frames pushed. Without a timestamp, a frame has its number.
SEXP r_push(SEXP handle, SEXP frame, SEXP format, SEXP timestamp, SEXP weight) {
    repsel_summarizer *summarizer = address(handle, SUMMARIZER);
    size_t count;
    check(repsel_summarizer_count(summarizer, &count));
    SEXP keep = PROTECT(Rf_allocVector(VECSXP, 1));
    repsel_frame view = whole_frame(frame, format, count + 1, keep, 0);
    double time = Rf_isNull(timestamp) ? count + 1.0 : Rf_asReal(timestamp);
    check(repsel_summarizer_push_weighted(summarizer, &view, &time, Rf_asReal(weight)));
    UNPROTECT(1);
    return to_integers(&count, 1, 1);
}

SEXP r_keyframes(SEXP summarizer, SEXP k, SEXP options) {
    SEXP handle = PROTECT(new_handle(KEYFRAMES));
    size_t wanted;
    repsel_keyframes *found;
    repsel_status status = repsel_summarizer_keyframes(
        address(summarizer, SUMMARIZER), optional_count(k, &wanted), options_of(options), &found);
    finish_with(options, status, handle, found);
    SEXP result = read_keyframes(handle);
    UNPROTECT(1);
    return result;
}
