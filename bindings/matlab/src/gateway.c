// The entry point: result = repsel_mex(command, arguments...).

#include "gateway.h"

static mxArray *run_version(const mxArray *const in[]) {
    (void)in;
    return mxCreateString(repsel_version());
}

static const struct {
    const char *name;
    int arguments;
    command *run;
} COMMANDS[] = {
    {"select", 4, run_select},
    {"outlier_scores", 2, run_outlier_scores},
    {"prototypes", 4, run_prototypes},
    {"assign", 3, run_assign},
    {"deduplicate", 4, run_deduplicate},
    {"similarity_graph", 2, run_similarity_graph},
    {"dissimilarity_graph", 2, run_dissimilarity_graph},
    {"prox_tv", 4, run_prox_tv},
    {"keyframes", 5, run_keyframes},
    {"summarizer_new", 2, run_summarizer_new},
    {"summarizer_push", 5, run_summarizer_push},
    {"summarizer_count", 1, run_summarizer_count},
    {"summarizer_keyframes", 3, run_summarizer_keyframes},
    {"summarizer_free", 1, run_summarizer_free},
    {"fit", 4, run_fit},
    {"tune", 4, run_tune},
    {"load", 1, run_load},
    {"evaluate", 5, run_evaluate},
    {"predict", 4, run_predict},
    {"witnesses", 5, run_witnesses},
    {"path", 4, run_path},
    {"cross_validate", 4, run_cross_validate},
    {"version", 0, run_version},
};

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    // Live summarisers must outlast `clear mex`. There is no mexAtExit to free them: Octave would
    // also run it whenever this file looks newer, locked or not.
    if (!mexIsLocked()) mexLock();
    end_call();

    const char *name = nrhs > 0 ? text_of(prhs[0], "the command") : "";
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(name, COMMANDS[i].name) == 0 && nrhs == COMMANDS[i].arguments + 1 && nlhs <= 1) {
            plhs[0] = COMMANDS[i].run(prhs + 1);
            end_call();
            return;
        }
    }
    fail(REPSEL_INTERNAL, "the gateway has no such command; run repsel_build again");
}
