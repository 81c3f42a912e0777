// Under a cap on address space, a large request works or is refused with the size that it needs.
// Each runs in a child process, under REPSEL_PROBLEMS caps, and is cancelled once it has used
// REPSEL_MILLISECONDS of processor time. REPSEL_REQUEST picks one request.
//
// It prints the most processor time that passed between two chances to cancel.

#define _POSIX_C_SOURCE 200809L
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "large.h"

typedef struct {
    clock_t end, latest, longest_wait;
    char stage[64], slowest_stage[64];
} watch;

static int look(void *context, const char *stage, double fraction) {
    (void)fraction;
    watch *seen = context;
    if (clock() - seen->latest > seen->longest_wait) {
        seen->longest_wait = clock() - seen->latest;
        strcpy(seen->slowest_stage, seen->stage);
    }
    snprintf(seen->stage, sizeof seen->stage, "%s", stage);
    return (seen->latest = clock()) > seen->end;
}

static void allow_only(size_t megabytes) {
    FILE *sizes = fopen("/proc/self/statm", "r");
    size_t pages;
    CHECK(sizes && fscanf(sizes, "%zu", &pages) == 1 && fclose(sizes) == 0);
    const rlim_t bytes = pages * (size_t)sysconf(_SC_PAGESIZE) + megabytes * 1000000;
    CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
}

static void try_within(size_t number, size_t megabytes) {
    const job ready = prepare(REQUESTS[number]);
    const clock_t allowed = (clock_t)setting("REPSEL_MILLISECONDS", 50) * (CLOCKS_PER_SEC / 1000);
    watch seen = {clock() + allowed, clock(), 0, "starting", ""};
    OK(repsel_options_set_progress(ready.options, look, &seen));
    OK(repsel_options_set_number(ready.options, "threads", (double)setting("REPSEL_THREADS", 8)));
    allow_only(megabytes);
    const repsel_status status = perform(&ready);
    look(&seen, "", 0);
    const char *message = status == REPSEL_OK ? "done" : repsel_error_message(0);
    CHECK(status == REPSEL_OK || status == REPSEL_CANCELLED ||
          (status == REPSEL_TOO_LARGE && strstr(message, "B, more memory than is free")));
    printf("request %zu in %zu MB: %.2f s in '%s'; %s\n", number, megabytes,
           (double)seen.longest_wait / CLOCKS_PER_SEC, seen.slowest_stage, message);
}

static bool survives(size_t number, size_t megabytes) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(300);  // A hang is a failure.
        try_within(number, megabytes);
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    if (status != 0)
        fprintf(stderr, "request %zu in %zu MB ended the process\n", number, megabytes);
    return status == 0;
}

int main(void) {
    const size_t caps = setting("REPSEL_PROBLEMS", 2), most = setting("REPSEL_MEGABYTES", 400);
    size_t deaths = 0;
    for (size_t number = 0; number < COUNT(REQUESTS); number++) {
        if (number != setting("REPSEL_REQUEST", number)) continue;
        for (size_t cap = 1; cap <= caps; cap++) deaths += !survives(number, most * cap / caps);
    }
    return deaths > 0 || !survives(0, 5) || !survives(0, 50);
}
