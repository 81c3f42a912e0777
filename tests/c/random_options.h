// Seeded random options. Their names and types come from the manual, so a new one is tried too.

#include <time.h>

// The sections of the manual, as bits.
enum {
    SELECT = 1,
    PROTOTYPES = 2,
    DEDUPLICATE = 4,
    ASSIGN = 8,
    VIDEO = 16,
    GRAPHS = 32,
    FIT = 64,
    TUNE = 128,
    NESTED = 256,
    PATH = 512
};

typedef struct {
    int section;
    char name[32], takes[128];
} option;

static option manual[256];
static size_t manual_count;

static void read_manual(void) {
    FILE *page = fopen("docs/options.md", "r");
    CHECK(page != NULL);
    char line[1024];
    for (int section = 0; fgets(line, sizeof line, page);) {
        if (strncmp(line, "## ", 3) == 0) section = section ? 2 * section : 1;
        option *next = &manual[manual_count];
        next->section = section;
        manual_count += sscanf(line, "| `%31[^`]` | %127[^|]", next->name, next->takes) == 2;
        CHECK(manual_count < COUNT(manual));
    }
    fclose(page);
    CHECK(manual_count > 0 && manual[manual_count - 1].section == PATH);
}

static double random_value(const char *takes, size_t rows) {
    if (strstr(takes, "true or")) return (double)below(2);
    if (strstr(takes, "whole")) return (double)(one_in(4) ? edge_count() : below(rows + 2));
    return one_in(3) ? edge_number() : one_in(2) ? uniform() : pow(10, 8 * uniform() - 4);
}

static repsel_status set_random(repsel_options *options, const option *entry, size_t rows,
                                const repsel_graph *graph) {
    const char *name = one_in(200) ? NULL : one_in(200) ? "#\xff" : entry->name;
    const char *takes = one_in(50) ? manual[below(manual_count)].takes : entry->takes;
    if (strstr(takes, "balanced") && one_in(2))
        return repsel_options_set_text(options, name, "balanced");
    if (strncmp(takes, "one of ", 7) == 0) {
        const char *choices[8];
        size_t count = 0;
        char *words = strcpy(borrow(strlen(takes), 1), takes + 7);
        for (char *word = strtok(words, ", "); word && count < 8; word = strtok(NULL, ", ")) {
            choices[count++] = word;
        }
        return repsel_options_set_text(options, name, one_in(100) ? NULL : choices[below(count)]);
    }
    if (strstr(takes, "graph")) return repsel_options_set_graph(options, name, graph);
    if (strstr(takes, "matrix") && one_in(2)) {
        const repsel_matrix examples = random_matrix(1 + below(3), 1 + below(4));
        return repsel_options_set_matrix(options, name, &examples);
    }
    if (!strstr(takes, "list"))
        return repsel_options_set_number(options, name, random_value(takes, rows));
    if (strcmp(entry->name, "weights") == 0) {
        return repsel_options_set_list(options, name, random_numbers(rows), rows - one_in(40));
    }
    double values[3];
    for (size_t i = 0; i < COUNT(values); i++) values[i] = random_value(takes, rows);
    return repsel_options_set_list(options, name, one_in(100) ? NULL : values, below(4));
}

typedef struct {
    size_t calls_left;
    clock_t end;
} patience;

// A tiny tolerance with a huge iteration limit is a fair request that never ends.
static int lose_patience(void *context, const char *stage, double fraction) {
    patience *left = context;
    CHECK(strlen(stage) > 0 && fraction >= 0 && fraction <= 1);
    return left->calls_left-- == 0 || clock() > left->end;
}

// The caller frees them.
static repsel_options *random_options(int sections, size_t rows, const repsel_graph *graph) {
    if (one_in(10)) return NULL;
    repsel_options *options = new_options();
    const size_t rarity = 3 + below(10);
    for (const option *entry = manual; entry < manual + manual_count; entry++) {
        if (!one_in(entry->section & sections ? rarity : 2000)) continue;
        const repsel_status status = set_random(options, entry, rows, graph);
        CHECK(status <= REPSEL_INVALID_INPUT || status == REPSEL_TOO_LARGE);
    }
    OK(repsel_options_set_number(options, "threads",
                                 one_in(300) ? edge_number() : 1 + one_in(8) * 2));
    if (one_in(20)) OK(repsel_options_set_index_base(options, around(1)));
    patience *left = borrow(1, sizeof *left);
    *left = (patience){one_in(8) ? below(5) : SIZE_MAX, clock() + CLOCKS_PER_SEC / 50};
    OK(repsel_options_set_progress(options, lose_patience, left));
    return options;
}
