// Frames in the layouts that R holds them in, keyframes and the summariser.

#include "glue.h"

// R passes a repsel_format, or NA for the one that the frame's shape suggests.
#define BY_SHAPE NA_INTEGER

static bool is_channel_count(int extent) {
    return extent >= 1 && extent <= 4;
}

// Sets the format of a picture. The second of two channels is alpha.
static void set_format(repsel_frame *frame, int format, int channels, size_t number) {
    static const int suggested[] = {REPSEL_GRAY, REPSEL_GRAY, REPSEL_RGB, REPSEL_RGBA};
    int plain = format == REPSEL_BGR ? REPSEL_RGB : format == REPSEL_BGRA ? REPSEL_RGBA : format;
    if (format != BY_SHAPE && plain != suggested[channels - 1]) {
        refuse("frame %.0f has %d channels, which its format does not", (double)number, channels);
    }
    frame->format = format == BY_SHAPE ? suggested[channels - 1] : format;
}

static repsel_frame shaped(repsel_frame frame, size_t height, size_t width, ptrdiff_t row_stride,
                           ptrdiff_t col_stride, ptrdiff_t channel_stride) {
    frame.height = height;
    frame.width = width;
    frame.row_stride = row_stride;
    frame.col_stride = col_stride;
    frame.channel_stride = channel_stride;
    return frame;
}

// A view of the frame at `offset` in `x`. It has `size` values, and `rank` extents in `dim`.
// `number` counts from 1.
static repsel_frame frame_view(SEXP x, size_t offset, size_t size, const int *dim, int rank,
                               int format, size_t number) {
    bool is_raw = TYPEOF(x) == RAWSXP;
    size_t bytes = is_raw ? 1 : sizeof(double);
    const char *data = (const char *)DATAPTR_RO(x) + offset * bytes;
    repsel_frame frame = {.data = data, .element = is_raw ? REPSEL_U8 : REPSEL_F64};

    if (TYPEOF(x) == INTSXP) {  // A nativeRaster: RGBA bytes, row after row.
        frame.element = REPSEL_U8;
        set_format(&frame, format, 4, number);
        return shaped(frame, dim[0], dim[1], 4 * (ptrdiff_t)dim[1], 4, 1);
    }
    if (format == REPSEL_FEATURES || (format == BY_SHAPE && rank < 2)) {
        frame.format = REPSEL_FEATURES;
        return shaped(frame, 1, size, size, 1, 0);
    }
    if (format == REPSEL_YUV420) {
        if (rank != 2 || dim[0] % 2 != 0 || dim[1] % 3 != 0) {
            refuse("frame %.0f must be width x (1.5 * height), with both even, to be yuv420",
                   (double)number);
        }
        size_t width = dim[0], height = dim[1] / 3 * 2;
        frame.format = format;
        frame.u = data + width * height * bytes;
        frame.v = data + width * height / 4 * 5 * bytes;
        frame.chroma_row_stride = width / 2;
        frame.chroma_col_stride = 1;
        return shaped(frame, height, width, width, 1, 0);
    }
    if (rank == 2 || (rank == 3 && is_channel_count(dim[2]))) {
        set_format(&frame, format, rank == 2 ? 1 : dim[2], number);
        return shaped(frame, dim[0], dim[1], 1, dim[0], (ptrdiff_t)dim[0] * dim[1]);
    }
    if (rank == 3 && is_channel_count(dim[0])) {
        set_format(&frame, format, dim[0], number);
        return shaped(frame, dim[2], dim[1], (ptrdiff_t)dim[0] * dim[1], dim[0], 1);
    }
    refuse("frame %.0f must be height x width, height x width x channels or "
           "channels x width x height, with at most 4 channels", (double)number);
}

// A view of a frame that is an object of its own. Integers become doubles, held by `keep[slot]`.
static repsel_frame whole_frame(SEXP x, int format, size_t number, SEXP keep, size_t slot) {
    bool is_integer = (TYPEOF(x) == INTSXP && !Rf_isFactor(x)) || TYPEOF(x) == LGLSXP;
    bool is_native = TYPEOF(x) == INTSXP && Rf_isMatrix(x) && Rf_inherits(x, "nativeRaster");
    if (is_integer && !is_native) x = SET_VECTOR_ELT(keep, slot, Rf_coerceVector(x, REALSXP));
    if (!is_integer && TYPEOF(x) != REALSXP && TYPEOF(x) != RAWSXP) {
        refuse("frame %.0f must be a numeric or raw array", (double)number);
    }
    SEXP dim = Rf_getAttrib(x, R_DimSymbol);
    const int *extents = Rf_isNull(dim) ? NULL : INTEGER_RO(dim);
    return frame_view(x, 0, XLENGTH(x), extents, Rf_length(dim), format, number);
}

// Frame `index` of a double or raw array: a row of a matrix, or else a slice along the last extent.
static repsel_frame slice(SEXP x, int format, size_t index, size_t count) {
    SEXP dim = Rf_getAttrib(x, R_DimSymbol);
    size_t size = XLENGTH(x) / count;
    if (Rf_length(dim) > 2) {
        return frame_view(x, index * size, size, INTEGER_RO(dim), Rf_length(dim) - 1, format,
                          index + 1);
    }
    repsel_frame row = frame_view(x, index, size, NULL, 0, format, index + 1);
    row.col_stride = count;
    return row;
}

static SEXP read_keyframes(SEXP handle) {
    const repsel_keyframes *found = address(handle, KEYFRAMES);
    SEXP result = PROTECT(new_record(6));
    PUT_POSITIONS(result, "indices", repsel_keyframes_indices, found);
    PUT_DOUBLES(result, "timestamps", repsel_keyframes_timestamps, found);
    PUT_DOUBLES(result, "scores", repsel_keyframes_scores, found);
    PUT_COUNTS(result, "counts", repsel_keyframes_counts, found);
    PUT_COUNTS(result, "span_lengths", repsel_keyframes_span_lengths, found);
    PUT_POSITIONS(result, "span_keyframes", repsel_keyframes_span_keyframes, found);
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
    int given = Rf_asInteger(format);
    for (size_t i = 0; i < count; i++) {
        views[i] = TYPEOF(frames) == VECSXP
                       ? whole_frame(VECTOR_ELT(frames, i), given, i + 1, keep, i)
                       : slice(frames, given, i, count);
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

SEXP r_summarizer(SEXP options) {
    SEXP handle = PROTECT(new_handle(SUMMARIZER));
    repsel_summarizer *summarizer;
    repsel_status status = repsel_summarizer_new(options_of(options), &summarizer);
    finish_with(options, status, handle, summarizer);
    UNPROTECT(1);
    return handle;
}

// Returns the number of frames pushed. Without a timestamp, a frame has its number.
SEXP r_push(SEXP handle, SEXP frame, SEXP format, SEXP timestamp) {
    repsel_summarizer *summarizer = address(handle, SUMMARIZER);
    size_t count;
    check(repsel_summarizer_count(summarizer, &count));
    SEXP keep = PROTECT(Rf_allocVector(VECSXP, 1));
    repsel_frame view = whole_frame(frame, Rf_asInteger(format), count + 1, keep, 0);
    double time = Rf_isNull(timestamp) ? count + 1.0 : Rf_asReal(timestamp);
    check(repsel_summarizer_push(summarizer, &view, &time));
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
