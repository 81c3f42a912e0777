// A host that loads the library as a plug-in, and unloads it while a thread that used it lives on.
// The argument is the library's path: this program is not linked to it.

#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <pthread.h>
#include <repsel.h>
#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym(library, name) (void (*)(void)) GetProcAddress(library, name)
#define dlclose(library) !FreeLibrary(library)
#else
#include <dlfcn.h>
#endif

#define FIND(library, name) (__extension__(__typeof__(name) *) dlsym(library, #name))

enum { MOST_ROWS = 2000, COLS = 2 };

static const char *path;
static double values[MOST_ROWS * COLS];

static int go_on(void *context, const char *stage, double fraction) {
    (void)context, (void)stage, (void)fraction;
    return 0;
}

// The thread ends after the unloading, and only then runs the destructors of its storage.
static void *load_call_and_unload(void *rows) {
    void *library = dlopen(path, RTLD_NOW);
    assert(library);
    const repsel_matrix x = {values, REPSEL_F64, *(size_t *)rows, COLS, COLS, 1};
    repsel_options *options;
    repsel_graph *graph;
    assert(FIND(library, repsel_options_new)(&options) == REPSEL_OK);
    assert(FIND(library, repsel_options_set_number)(options, "threads", 3) == REPSEL_OK);
    assert(FIND(library, repsel_options_set_progress)(options, go_on, NULL) == REPSEL_OK);
    assert(FIND(library, repsel_similarity_graph)(&x, options, &graph) == REPSEL_OK);
    void (*const finalizer)(repsel_graph *) = FIND(library, repsel_graph_free);
    FIND(library, repsel_options_free)(options);
    assert(dlclose(library) == 0);
    finalizer(graph);  // As R and Python do, at any later time.
    return NULL;
}

int main(int count, char **arguments) {
    assert(count == 2);
    path = arguments[1];
    for (size_t i = 0; i < MOST_ROWS * COLS; i++) values[i] = (double)(i * i % 1009);
    // A small call starts no threads. The rounds outnumber the keys that glibc has for threads.
    for (int round = 0; round < 1100; round++) {
        size_t rows = round % 100 == 99 ? MOST_ROWS : 3;
        pthread_t thread;
        assert(pthread_create(&thread, NULL, load_call_and_unload, &rows) == 0);
        assert(pthread_join(thread, NULL) == 0);
    }
    return 0;
}
