// Views of the frames in the host's arrays.

#include "gateway.h"

// The name of a format, or NULL for the one that each frame's shape suggests.
static const char *format_of(const mxArray *option) {
    if (mxIsEmpty(option)) return NULL;
    const char *name = mxIsChar(option) ? text_of(option, "option 'format'") : "";
    check(repsel_frame_check_format(name));
    return name;
}

void check_format(const mxArray *format) { format_of(format); }

static bool is(const char *format, const char *name) { return format && strcmp(format, name) == 0; }

static size_t side(const mxArray *array, size_t dimension) {
    return dimension < (size_t)mxGetNumberOfDimensions(array)
               ? (size_t)mxGetDimensions(array)[dimension]
               : 1;
}

// The frame that the first `rank` dimensions of an array hold.
static repsel_frame first_frame(const mxArray *numbers, size_t rank, const char *format) {
    size_t *shape = mxCalloc(rank, sizeof *shape);
    for (size_t i = 0; i < rank; i++) shape[i] = side(numbers, i);
    repsel_frame frame;
    check(repsel_frame_of_array(mxGetData(numbers), element_of(numbers), rank, shape, NULL, format,
                                &frame));
    return frame;
}

static repsel_frame single_frame(const mxArray *array, const char *format) {
    if (is(format, "yuv420") && mxIsCell(array) && mxGetNumberOfElements(array) == 3) {
        const repsel_matrix y = matrix_of(cell_of(array, 0), "Y");
        const repsel_matrix u = matrix_of(cell_of(array, 1), "U");
        const repsel_matrix v = matrix_of(cell_of(array, 2), "V");
        repsel_frame frame;
        check(repsel_frame_of_planes(&y, &u, &v, &frame));
        return frame;
    }
    array = numbers_of(array, "a frame");
    return first_frame(array, mxGetNumberOfDimensions(array), format);
}

repsel_frame frame_of(const mxArray *array, const mxArray *format) {
    return single_frame(array, format_of(format));
}

// Time is the last dimension, but in a matrix of features it is the first.
static const repsel_frame *stacked_frames(const mxArray *numbers, const char *format,
                                          size_t *count) {
    const size_t dimensions = mxGetNumberOfDimensions(numbers);
    if (dimensions > 4) {
        fail(REPSEL_INVALID_INPUT, "frames must be height x width x channels x time, not %zu-D",
             dimensions);
    }
    repsel_frame frame;
    size_t step = 1;
    if (dimensions == 2 && (!format || is(format, "features"))) {
        *count = side(numbers, 0);
        const size_t length = side(numbers, 1);
        const ptrdiff_t stride = (ptrdiff_t)*count;
        check(repsel_frame_of_array(mxGetData(numbers), element_of(numbers), 1, &length, &stride,
                                    format, &frame));
    } else {
        // The host drops a last dimension of 1, so H x W x 3 may be one colour frame.
        const bool is_color =
            format ? strstr(format, "rgb") || strstr(format, "bgr") : side(numbers, 2) == 3;
        const size_t rank = dimensions == 4 || is_color ? 3 : 2;
        frame = first_frame(numbers, rank, format);
        *count = side(numbers, rank);
        for (size_t i = 0; i < rank; i++) step *= side(numbers, i);
    }
    repsel_frame *frames = mxCalloc(*count + 1, sizeof *frames);
    const size_t bytes = step * mxGetElementSize(numbers);
    for (size_t i = 0; i < *count; i++) {
        frames[i] = frame;
        if (frame.data) frames[i].data = (const char *)frame.data + i * bytes;
        if (frame.u) frames[i].u = (const char *)frame.u + i * bytes;
        if (frame.v) frames[i].v = (const char *)frame.v + i * bytes;
    }
    return frames;
}

const repsel_frame *frames_of(const mxArray *video, const mxArray *option, size_t *count) {
    const char *format = format_of(option);
    if (!mxIsCell(video)) return stacked_frames(numbers_of(video, "frames"), format, count);
    *count = mxGetNumberOfElements(video);
    repsel_frame *frames = mxCalloc(*count + 1, sizeof *frames);
    for (size_t i = 0; i < *count; i++) frames[i] = single_frame(cell_of(video, i), format);
    return frames;
}
