// Prints the keyframes of raw YUV 4:2:0 video that arrives on standard input:
//
//     ffmpeg -v error -i clip.mp4 -vf scale=320:180,fps=25 -pix_fmt yuv420p -f rawvideo - |
//         keyframes_pipe 320 180 25
//
// A fourth argument asks for exactly that many keyframes.

#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include <repsel.h>

static void fail(const char *cause) {
    fprintf(stderr, "keyframes_pipe: %s\n", cause);
    exit(EXIT_FAILURE);
}

static void check(repsel_status status) {
    if (status != REPSEL_OK) fail(repsel_error_message(0));
}

static double number(const char *text, double least) {
    char *end;
    double value = strtod(text, &end);
    if (*end || !(value >= least && value <= 65536)) fail("an argument is not a number in range");
    return value;
}

static void push_frames(repsel_summarizer *summarizer, size_t width, size_t height, double rate) {
    size_t chroma_width = (width + 1) / 2;
    size_t luma_size = width * height, chroma_size = chroma_width * ((height + 1) / 2);
    size_t frame_size = luma_size + 2 * chroma_size;
    uint8_t *pixels = malloc(frame_size);
    if (!pixels) fail("out of memory");

    repsel_frame frame = {
        .data = pixels,
        .element = REPSEL_U8,
        .format = REPSEL_YUV420,
        .height = height,
        .width = width,
        .row_stride = (ptrdiff_t)width,
        .col_stride = 1,
        .u = pixels + luma_size,
        .v = pixels + luma_size + chroma_size,
        .chroma_row_stride = (ptrdiff_t)chroma_width,
        .chroma_col_stride = 1,
    };
    size_t received;
    for (size_t index = 0; (received = fread(pixels, 1, frame_size, stdin)) == frame_size; index++) {
        double seconds = (double)index / rate;
        check(repsel_summarizer_push(summarizer, &frame, &seconds));
    }
    free(pixels);
    if (received > 0) fail("the input ends inside a frame; are the width and height right?");
}

static void print_keyframes(const repsel_keyframes *keyframes) {
    const size_t *indices, *counts;
    const double *timestamps, *scores;
    size_t count;
    check(repsel_keyframes_indices(keyframes, &indices, &count));
    check(repsel_keyframes_timestamps(keyframes, &timestamps, NULL));
    check(repsel_keyframes_scores(keyframes, &scores, NULL));
    check(repsel_keyframes_counts(keyframes, &counts, NULL));
    printf("%8s %10s %7s %10s\n", "frame", "seconds", "score", "stands for");
    for (size_t i = 0; i < count; i++) {
        printf("%8zu %10.2f %7.3f %10zu\n", indices[i], timestamps[i], scores[i], counts[i]);
    }
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5) fail("usage: keyframes_pipe WIDTH HEIGHT FRAMES_A_SECOND [K]");
    size_t width = (size_t)number(argv[1], 1), height = (size_t)number(argv[2], 1);
    size_t k = argc == 5 ? (size_t)number(argv[4], 1) : 0;
#ifdef _WIN32
    // As text, the input would end at the first pixel whose value is 26.
    if (_setmode(_fileno(stdin), _O_BINARY) == -1) fail("the input cannot be read as bytes");
#endif

    repsel_summarizer *summarizer;
    repsel_keyframes *keyframes;
    check(repsel_summarizer_new(NULL, &summarizer));
    push_frames(summarizer, width, height, number(argv[3], 1e-6));
    check(repsel_summarizer_keyframes(summarizer, k ? &k : NULL, NULL, &keyframes));
    print_keyframes(keyframes);
    repsel_keyframes_free(keyframes);
    repsel_summarizer_free(summarizer);
    return EXIT_SUCCESS;
}
