// Keyframes and the live summarisers. The host holds a summariser's number, never its address.

#include <stdlib.h>

#include "gateway.h"

typedef struct entry {
    double id;
    repsel_summarizer *summarizer;
    struct entry *next;
} entry;

static entry *summarizers;
static double last_id;

static entry **link_to(const mxArray *id) {
    const double wanted = mxIsEmpty(id) ? 0 : number_of(id, "the summariser");
    entry **link = &summarizers;
    while (*link && (*link)->id != wanted) link = &(*link)->next;
    return link;
}

// Ask last of all: converting another argument runs the host's code, which may delete it.
static repsel_summarizer *summarizer_of(const mxArray *id) {
    const entry *found = *link_to(id);
    if (found) return found->summarizer;
    fail(REPSEL_INVALID_INPUT, "this Summarizer was deleted, or comes from another process");
    return NULL;
}

static mxArray *new_keyframes(repsel_keyframes *found) {
    hold(KEYFRAMES, found);
    mxArray *result = new_struct();
    SET_LENT(result, "indices", size_t, repsel_keyframes_indices, found, new_indices);
    SET_LENT(result, "timestamps", double, repsel_keyframes_timestamps, found, new_numbers);
    SET_LENT(result, "scores", double, repsel_keyframes_scores, found, new_numbers);
    SET_LENT(result, "counts", size_t, repsel_keyframes_counts, found, new_counts);
    SET_LENT(result, "span_lengths", size_t, repsel_keyframes_span_lengths, found, new_counts);
    SET_LENT(result, "span_keyframes", size_t, repsel_keyframes_span_keyframes, found, new_indices);
    SET_LENT(result, "shot_starts", size_t, repsel_keyframes_shot_starts, found, new_indices);
    return result;
}

// frames, format, k, timestamps, options.
mxArray *run_keyframes(const mxArray *const in[]) {
    size_t count, timed;
    const repsel_frame *frames = frames_of(in[0], in[1], &count);
    const double *times = vector_of(in[3], "timestamps", &timed);
    if (timed == 0) {
        // The library's default counts from 0.
        double *numbers = mxCalloc(count + 1, sizeof *numbers);
        for (size_t i = 0; i < count; i++) numbers[i] = (double)(i + 1);
        times = numbers;
    } else if (timed != count) {
        fail(REPSEL_INVALID_INPUT, "there are %zu frames, but %zu timestamps", count, timed);
    }
    repsel_keyframes *found;
    check(repsel_summarize(frames, count, optional_count_of(in[2], "k"), times, options_of(in[4]),
                           &found));
    return new_keyframes(found);
}

// format, options.
mxArray *run_summarizer_new(const mxArray *const in[]) {
    check_format(in[0]);
    mxArray *id = mxCreateDoubleScalar(++last_id);
    repsel_summarizer *summarizer;
    check(repsel_summarizer_new(options_of(in[1]), &summarizer));
    entry *added = malloc(sizeof *added);
    if (added) {
        *added = (entry){last_id, summarizer, summarizers};
        summarizers = added;
    } else {
        repsel_summarizer_free(summarizer);
        fail(REPSEL_TOO_LARGE, "there is no memory for a Summarizer");
    }
    return id;
}

static double pushed(const repsel_summarizer *summarizer) {
    size_t count;
    check(repsel_summarizer_count(summarizer, &count));
    return (double)count;
}

// id, frame, format, timestamp, weight.
mxArray *run_summarizer_push(const mxArray *const in[]) {
    const repsel_frame frame = frame_of(in[1], in[2]);
    const double time =
        mxIsEmpty(in[3]) ? pushed(summarizer_of(in[0])) + 1 : number_of(in[3], "timestamp");
    const double weight = number_of(in[4], "weight");
    check(repsel_summarizer_push_weighted(summarizer_of(in[0]), &frame, &time, weight));
    return NULL;
}

// id.
mxArray *run_summarizer_count(const mxArray *const in[]) {
    return mxCreateDoubleScalar(pushed(summarizer_of(in[0])));
}

// id, k, options.
mxArray *run_summarizer_keyframes(const mxArray *const in[]) {
    const size_t *k = optional_count_of(in[1], "k");
    const repsel_options *options = run_options_of(in[2]);
    repsel_keyframes *found;
    check(repsel_summarizer_keyframes(summarizer_of(in[0]), k, options, &found));
    return new_keyframes(found);
}

// id.
mxArray *run_summarizer_free(const mxArray *const in[]) {
    entry **link = link_to(in[0]), *found = *link;
    if (found) {
        *link = found->next;
        repsel_summarizer_free(found->summarizer);
        free(found);
    }
    return NULL;
}
