// Views of the frames in the host's arrays.

#include "gateway.h"

enum { BY_SHAPE = -1 };

static const struct {
    const char *name;
    size_t channels;
} FORMATS[] = {
    [REPSEL_GRAY] = {"gray", 1},         [REPSEL_RGB] = {"rgb", 3},
    [REPSEL_BGR] = {"bgr", 3},           [REPSEL_RGBA] = {"rgba", 4},
    [REPSEL_BGRA] = {"bgra", 4},         [REPSEL_YUV420] = {"yuv420", 0},
    [REPSEL_FEATURES] = {"features", 1},
};

static int format_of(const mxArray *option) {
    if (mxIsEmpty(option)) return BY_SHAPE;
    const char *name = mxIsChar(option) ? text_of(option, "option 'format'") : "";
    for (size_t format = 0; format < COUNT_OF(FORMATS); format++) {
        if (strcmp(name, FORMATS[format].name) == 0) return (int)format;
    }
    fail(REPSEL_INVALID_OPTION,
         "option 'format' must be one of gray, rgb, bgr, rgba, bgra, yuv420, features");
    return BY_SHAPE;
}

void check_format(const mxArray *format) { format_of(format); }

static size_t side(const mxArray *array, size_t dimension) {
    return dimension < (size_t)mxGetNumberOfDimensions(array)
               ? (size_t)mxGetDimensions(array)[dimension]
               : 1;
}

// The first frame of an array whose pixels have `channels` values.
static repsel_frame first_frame(const mxArray *numbers, size_t channels, int format) {
    if (format == BY_SHAPE)
        format = channels == 3 ? REPSEL_RGB : channels == 4 ? REPSEL_RGBA : REPSEL_GRAY;
    if (format == REPSEL_YUV420)
        fail(REPSEL_INVALID_INPUT, "a yuv420 frame must be a cell {Y, U, V}");
    const size_t height = side(numbers, 0), width = side(numbers, 1);
    if (channels != FORMATS[format].channels) {
        fail(REPSEL_INVALID_INPUT,
             "a frame is %zu x %zu x %zu, but format '%s' takes height x width x %zu", height,
             width, channels, FORMATS[format].name, FORMATS[format].channels);
    }
    return (repsel_frame){.data = mxGetData(numbers),
                          .element = element_of(numbers),
                          .format = format,
                          .height = height,
                          .width = width,
                          .row_stride = 1,
                          .col_stride = (ptrdiff_t)height,
                          .channel_stride = (ptrdiff_t)(height * width)};
}

static repsel_frame yuv420_frame(const mxArray *planes) {
    const repsel_matrix y = matrix_of(cell_of(planes, 0), "Y");
    const repsel_matrix u = matrix_of(cell_of(planes, 1), "U"),
                        v = matrix_of(cell_of(planes, 2), "V");
    const size_t rows = (y.rows + 1) / 2, cols = (y.cols + 1) / 2;
    const bool are_halves = u.rows == rows && v.rows == rows && u.cols == cols && v.cols == cols;
    if (!are_halves || u.element != y.element || v.element != y.element) {
        fail(REPSEL_INVALID_INPUT, "U and V must be %zu x %zu, and of the class of Y", rows, cols);
    }
    return (repsel_frame){y.data,       y.element, REPSEL_YUV420, y.rows, y.cols, 1,
                          y.col_stride, 0,         u.data,        v.data, 1,      u.col_stride};
}

static repsel_frame single_frame(const mxArray *array, int format) {
    if (format == REPSEL_YUV420 && mxIsCell(array) && mxGetNumberOfElements(array) == 3)
        return yuv420_frame(array);
    array = numbers_of(array, "a frame");
    const size_t dimensions = mxGetNumberOfDimensions(array);
    if (dimensions > 3)
        fail(REPSEL_INVALID_INPUT, "a frame must be height x width x channels, not %zu-D",
             dimensions);
    const bool is_vector = dimensions == 2 && (side(array, 0) == 1 || side(array, 1) == 1);
    return first_frame(array, side(array, 2),
                       format == BY_SHAPE && is_vector ? REPSEL_FEATURES : format);
}

repsel_frame frame_of(const mxArray *array, const mxArray *format) {
    return single_frame(array, format_of(format));
}

// Time is the last dimension, but in a matrix of features it is the first.
static const repsel_frame *stacked_frames(const mxArray *numbers, int format, size_t *count) {
    const size_t dimensions = mxGetNumberOfDimensions(numbers);
    if (dimensions > 4) {
        fail(REPSEL_INVALID_INPUT, "frames must be height x width x channels x time, not %zu-D",
             dimensions);
    }
    repsel_frame frame;
    size_t step;
    if (dimensions == 2 && (format == BY_SHAPE || format == REPSEL_FEATURES)) {
        frame = first_frame(numbers, 1, REPSEL_FEATURES);
        *count = frame.height;
        frame.height = step = 1;
    } else {
        const bool is_grey =
            format == BY_SHAPE ? side(numbers, 2) != 3 : FORMATS[format].channels == 1;
        const bool lacks_channels = dimensions == 3 && is_grey;
        const size_t channels = lacks_channels ? 1 : side(numbers, 2);
        frame = first_frame(numbers, channels, format);
        *count = side(numbers, lacks_channels ? 2 : 3);
        step = frame.height * frame.width * channels;
    }
    repsel_frame *frames = mxCalloc(*count + 1, sizeof *frames);
    const size_t bytes = step * mxGetElementSize(numbers);
    for (size_t i = 0; i < *count; i++) {
        frames[i] = frame;
        if (bytes > 0) frames[i].data = (const char *)frame.data + i * bytes;
    }
    return frames;
}

const repsel_frame *frames_of(const mxArray *video, const mxArray *option, size_t *count) {
    const int format = format_of(option);
    if (!mxIsCell(video)) return stacked_frames(numbers_of(video, "frames"), format, count);
    *count = mxGetNumberOfElements(video);
    repsel_frame *frames = mxCalloc(*count + 1, sizeof *frames);
    for (size_t i = 0; i < *count; i++) frames[i] = single_frame(cell_of(video, i), format);
    return frames;
}
