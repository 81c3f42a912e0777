// Under a cap on address space, a large request works or is refused with the size that it needs.
// Each runs in a child process, under REPSEL_PROBLEMS caps, and is cancelled once it has used
// REPSEL_MILLISECONDS of processor time. Arguments give another request, as in large.h.
//
// It prints the most processor time that passed between two chances to cancel.

#define _POSIX_C_SOURCE 200809L
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "large.h"

static const request REQUESTS[] = {
    {SELECT, 3000, 20, 10, ""},
    {SELECT, 1000000, 2, 10, ""},
    {SELECT, 2000000, 3, 10, "method sds"},
    {SELECT, 30000, 300, 50, ""},
    {SELECT, 200, 200000, 10, ""},
    {SELECT, 4, 3000000, 2, ""},
    {SELECT, 4000, 4000, 10, "method smrs"},
    {SELECT, 20000, 10, 15000, ""},
    {SELECT, 20000, 10, 10, "n_similar 200 n_dissimilar 200"},
    {SELECT, 2500, 10, 10, "solver fista"},
    {SELECT, 20000, 10, 10, "kernel rbf landmarks 1500"},
    {SELECT, 20000, 50, 10, "alpha 1e5 ranking ratio prune 1"},
    {SELECT, 5000, 10, 10, "kernel rbf landmarks 5000"},
    {OUTLIERS, 1000000, 4, 0, ""},
    {PROTOTYPES, 1000000, 4, 100, ""},
    {PROTOTYPES, 15000, 10, 5000, "search exact"},
    {PROTOTYPES, 300, 100000, 100, ""},
    {SIMILAR, 2000000, 2, 0, ""},
    {SIMILAR, 300000, 64, 0, ""},
    {SIMILAR, 10000, 30, 0, "n_similar 800"},
    {DISSIMILAR, 300000, 16, 0, ""},
    {PROX, 2, 1000000, 0, ""},
    {FIT, 20000, 20, 10, ""},
    {FIT, 4000, 20, 1, "penalty l1"},
    {FIT, 2000000, 2, 200000, "kernel linear"},
    {FIT, 400, 50000, 10, "pca 0.9"},
    {FIT, 10000, 100, 10, "solver fista kernel chi2"},
    {TUNE, 6000, 20, 10, ""},
    {PATH, 10000, 20, 10, "steps 1000"},
    {PREDICT, 2000000, 4, 10, ""},
    {VIDEO, 3000, 20000, 1000, ""},
    {VIDEO, 10, 4000000, 2, ""},
};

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

static void try_within(request asked, size_t megabytes) {
    watch seen;
    const job ready = prepare(asked, setting("REPSEL_THREADS", 8), look, &seen);
    const clock_t allowed = (clock_t)setting("REPSEL_MILLISECONDS", 50) * (CLOCKS_PER_SEC / 1000);
    seen = (watch){clock() + allowed, clock(), 0, "starting", ""};
    allow_only(megabytes);
    const repsel_status status = perform(&ready);
    look(&seen, "", 0);
    const char *message = status == REPSEL_OK ? "done" : repsel_error_message(0);
    CHECK(status == REPSEL_OK || status == REPSEL_CANCELLED ||
          (status == REPSEL_TOO_LARGE && strstr(message, "B, more memory than is free")));
    describe(stdout, asked);
    printf(" in %zu MB: %.2f s in '%s'; %s\n", megabytes,
           (double)seen.longest_wait / CLOCKS_PER_SEC, seen.slowest_stage, message);
}

static bool survives(request asked, size_t megabytes) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(300);  // A hang is a failure.
        try_within(asked, megabytes);
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    if (status != 0) {
        describe(stderr, asked);
        fprintf(stderr, " in %zu MB ended the process\n", megabytes);
    }
    return status == 0;
}

static size_t deaths_of(request asked) {
    const size_t caps = setting("REPSEL_PROBLEMS", 2), most = setting("REPSEL_MEGABYTES", 400);
    size_t deaths = 0;
    for (size_t cap = 1; cap <= caps; cap++) deaths += !survives(asked, most * cap / caps);
    return deaths;
}

int main(int count, char **words) {
    if (count == 6) return deaths_of(request_of(words)) > 0;
    size_t deaths = 0;
    for (size_t i = 0; i < COUNT(REQUESTS); i++) deaths += deaths_of(REQUESTS[i]);
    return deaths > 0 || !survives(REQUESTS[0], 5) || !survives(REQUESTS[0], 50);
}
