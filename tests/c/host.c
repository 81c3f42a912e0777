// What a host program relies on: callbacks on its own thread, cancellation, threads and fork.

#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "support.h"

enum { ROWS = 400, COLS = 4, THREADS = 8 };

static repsel_matrix x;

typedef struct {
    pthread_t thread;
    int calls;
    int cancel_at;
} listener;

static int hear(void *context, const char *stage, double fraction) {
    listener *heard = context;
    CHECK(pthread_equal(heard->thread, pthread_self()));
    CHECK(strlen(stage) > 0 && fraction >= 0 && fraction <= 1);
    return ++heard->calls == heard->cancel_at;
}

// Does a job that uses threads, and gives a number that depends on its whole result.
static repsel_status work(const repsel_options *options, size_t *digest) {
    repsel_graph *graph;
    const repsel_status status = repsel_similarity_graph(&x, options, &graph);
    CHECK((status == REPSEL_OK) == (graph != NULL));
    if (graph) OK(repsel_graph_size(graph, NULL, digest));
    repsel_graph_free(graph);
    return status;
}

static void progress_can_cancel_at_any_call(size_t expected) {
    repsel_options *options = new_options();
    OK(repsel_options_set_number(options, "threads", 3));
    listener heard = {pthread_self(), 0, 0};
    OK(repsel_options_set_progress(options, hear, &heard));
    size_t digest;
    for (int cancel_at = 1; cancel_at <= 4; cancel_at++) {
        heard.calls = 0;
        heard.cancel_at = cancel_at;
        if (work(options, &digest) == REPSEL_CANCELLED) {
            CHECK(heard.calls == cancel_at);
        } else {
            CHECK(heard.calls > 0 && heard.calls < cancel_at && digest == expected);
        }
    }
    heard.calls = 0;
    OK(repsel_options_set_progress(options, NULL, NULL));
    OK(work(options, &digest));
    CHECK(heard.calls == 0 && digest == expected);
    repsel_options_free(options);
}

typedef struct {
    const repsel_options *shared;
    size_t number;
    size_t digest;
} task;

static void *work_and_fail(void *argument) {
    task *mine = argument;
    repsel_graph *graph;
    CHECK(strcmp(repsel_error_message(0), "") == 0);
    OK(work(mine->shared, &mine->digest));
    CHECK(repsel_graph_from_sparse(0, NULL, NULL, mine->number, NULL, &graph) != REPSEL_OK);
    char number[8];
    snprintf(number, sizeof number, "%zu", mine->number);
    CHECK(strstr(repsel_error_message(0), number) != NULL);
    return NULL;
}

static void threads_share_options_but_not_errors(size_t expected) {
    repsel_options *options = new_options();
    pthread_t threads[THREADS];
    task tasks[THREADS];
    for (size_t t = 0; t < THREADS; t++) {
        tasks[t] = (task){options, 100 + t, 0};
        CHECK(pthread_create(&threads[t], NULL, work_and_fail, &tasks[t]) == 0);
    }
    for (size_t t = 0; t < THREADS; t++) {
        CHECK(pthread_join(threads[t], NULL) == 0 && tasks[t].digest == expected);
    }
    repsel_options_free(options);
}

#ifndef _WIN32
static void a_forked_child_can_call(size_t expected) {
    const pid_t child = fork();
    if (child == 0) {
        size_t digest;
        alarm(120);  // A hang is a failure.
        _exit(work(NULL, &digest) != REPSEL_OK || digest != expected);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}
#endif

int main(void) {
    double *values = random_values(ROWS * COLS);
    x = rows_of(values, ROWS, COLS);
    size_t expected;
    OK(work(NULL, &expected));
    progress_can_cancel_at_any_call(expected);
    threads_share_options_but_not_errors(expected);
#ifndef _WIN32
    a_forked_child_can_call(expected);
#endif
    free(values);
    return 0;
}
