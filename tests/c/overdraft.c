// Finds every cap on address space that would abort a call, by running it once to its end.
//
// Before it allocates, the library asks whether there is room: it takes one large block and frees
// it at once. The tightest cap that lets a call get this far is the most that it has asked about.
// So this program stands in for malloc, and fails if the library ever holds more than that.
//
// Arguments give another request, as in large.h.

#define _GNU_SOURCE
#include <execinfo.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "large.h"

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);

static const request REQUESTS[] = {
    {SELECT, 100000, 2, 10, ""},
    {SELECT, 3000, 100, 50, ""},
    {SELECT, 4, 1000000, 2, ""},
    {OUTLIERS, 50000, 4, 0, ""},
    {PROTOTYPES, 500000, 4, 20, ""},
    {PROTOTYPES, 40, 1000000, 2, "metric cosine standardize 1"},
    {DEDUPLICATE, 1000000, 3, 0, ""},
    {SIMILAR, 1000000, 2, 0, ""},
    {PROX, 2, 1000000, 0, ""},
    {FIT, 400, 20000, 10, "pca 0.9"},
    {FIT, 2500, 20, 10, ""},
    {TUNE, 1500, 20, 10, "gamma 0.05 mu 0.5 regularization 1 folds 2"},
    {PATH, 1500, 20, 10, "steps 3"},
    {PREDICT, 1000000, 2, 1, ""},
    {VIDEO, 4, 1000000, 2, ""},
};

// What every question of the library's leaves over for small allocations.
enum { MB = 1000000, SPARE = 32 * MB };

static bool is_watching;
static long held, granted, least_room;
// The latest block, while it may yet turn out to be a question.
static void *latest;
static void *latest_trace[24], *worst_trace[24];
static int latest_depth, worst_depth;

static void settle(void) {
    if (latest && granted - held < least_room) {
        least_room = granted - held;
        memcpy(worst_trace, latest_trace, sizeof worst_trace);
        worst_depth = latest_depth;
    }
    latest = NULL;
}

static void *count(void *block, size_t replaced) {
    if (!is_watching || !block) return block;
    settle();
    held += (long)malloc_usable_size(block) - (long)replaced;
    latest = block;
    if (granted - held < least_room) latest_depth = backtrace(latest_trace, COUNT(latest_trace));
    return block;
}

void *malloc(size_t size) { return count(__libc_malloc(size), 0); }

void *calloc(size_t items, size_t size) { return count(__libc_calloc(items, size), 0); }

void *realloc(void *block, size_t size) {
    const size_t replaced = malloc_usable_size(block);
    return count(__libc_realloc(block, size), replaced);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    return !(*block = count(__libc_memalign(alignment, size), 0));
}

// Scratch space may be freed at once too, but it has been written to.
static bool is_untouched(const void *block) {
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    unsigned char is_resident;
    // The allocator's own header is in the first page, which may be a large one.
    const uintptr_t inside = ((uintptr_t)block + 4 * MB) / page * page;
    return mincore((void *)inside, 1, &is_resident) == 0 && !(is_resident & 1);
}

void free(void *block) {
    if (is_watching && block) {
        const long size = (long)malloc_usable_size(block);
        if (block == latest && size >= SPARE && is_untouched(block)) {
            if (held > granted) granted = held;
            latest = NULL;
        }
        settle();
        held -= size;
    }
    __libc_free(block);
}

static void start_watching(void) {
    held = 0;
    granted = least_room = SPARE;
    is_watching = true;
}

static void stop_watching(void) {
    settle();
    is_watching = false;
}

static bool an_overdraft_is_seen(void) {
    start_watching();
    char *volatile block = malloc(2 * SPARE);
    memset(block, 1, 8 * MB);
    free(block);
    stop_watching();
    return least_room < 0;
}

static bool has_room(request asked) {
    const job ready = prepare(asked, 1, NULL, NULL);
    start_watching();
    OK(perform(&ready));
    stop_watching();
    FILE *stream = least_room < 0 ? stderr : stdout;
    describe(stream, asked);
    fprintf(stream, " asked about %ld MB, and came within %ld MB of that\n", granted / MB,
            least_room / MB);
    if (least_room < 0) backtrace_symbols_fd(worst_trace, worst_depth, STDERR_FILENO);
    return least_room >= 0;
}

// In a child, since a request frees nothing.
static bool passes(request asked) {
    const pid_t child = fork();
    if (child == 0) exit(!has_room(asked));
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

int main(int count, char **words) {
    // The library asks most often under a cap, however high.
    const rlim_t cap = (rlim_t)1 << 44;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap}) == 0);
    backtrace(worst_trace, 1);  // Its first use allocates.
    // Each large block is then fresh from the system.
    CHECK(mallopt(M_MMAP_THRESHOLD, 16 * MB) && mallopt(M_TRIM_THRESHOLD, 16 * MB));
    CHECK(an_overdraft_is_seen());
    if (count == 6) return !passes(request_of(words));
    size_t failures = 0;
    for (size_t i = 0; i < COUNT(REQUESTS); i++) failures += !passes(REQUESTS[i]);
    return failures > 0;
}
