// Selection: its results agree with one another, in every type and layout.

#include "support.h"

enum { ROWS = 40, COLS = 6, K = 5 };

static void pick(repsel_matrix x, const repsel_options *options, size_t *picks) {
    const size_t k = K, *indices;
    size_t count;
    repsel_selection *selection;
    OK(repsel_select(&x, &k, options, &selection));
    OK(repsel_selection_indices(selection, &indices, &count));
    CHECK(count == K);
    const double *explained;
    OK(repsel_selection_explained(selection, &explained, &count));
    CHECK(count == K && 0 < explained[0] && explained[0] < explained[K - 1] && explained[K - 1] < 1);
    memcpy(picks, indices, K * sizeof *picks);
    repsel_selection_free(selection);
}

static void types_and_layouts_agree(const double *values) {
    float *by_columns = malloc(ROWS * COLS * sizeof *by_columns);
    uint8_t *reversed = malloc(ROWS * COLS);
    for (size_t entry = 0; entry < ROWS * COLS; entry++) {
        by_columns[entry % COLS * ROWS + entry / COLS] = (float)values[entry];
        reversed[ROWS * COLS - 1 - entry] = (uint8_t)values[entry];
    }
    size_t expected[K], picks[K];
    pick(rows_of(values, ROWS, COLS), NULL, expected);
    pick((repsel_matrix){by_columns, REPSEL_F32, ROWS, COLS, 1, ROWS}, NULL, picks);
    CHECK(memcmp(picks, expected, sizeof picks) == 0);
    pick((repsel_matrix){reversed + ROWS * COLS - 1, REPSEL_U8, ROWS, COLS, -COLS, -1}, NULL, picks);
    CHECK(memcmp(picks, expected, sizeof picks) == 0);
    free(by_columns);
    free(reversed);
}

static void indices_in_options_may_start_at_one(const double *values) {
    repsel_options *options = new_options();
    OK(repsel_options_set_list(options, "include", (double[]){1, 2, 3, 4, ROWS}, K));
    OK(repsel_options_set_index_base(options, 1));
    size_t picks[K], sum = 0;
    pick(rows_of(values, ROWS, COLS), options, picks);
    for (size_t p = 0; p < K; p++) sum += picks[p];
    CHECK(sum == 0 + 1 + 2 + 3 + (ROWS - 1));
    repsel_options_free(options);
}

static void the_coefficients_give_the_objective(const double *values) {
    const repsel_matrix x = rows_of(values, ROWS, COLS);
    repsel_options *options = new_options();
    OK(repsel_options_set_text(options, "method", "sds"));
    OK(repsel_options_set_text(options, "ranking", "norm"));
    OK(repsel_options_set_number(options, "center", 0));
    repsel_selection *selection;
    OK(repsel_select(&x, NULL, options, &selection));
    repsel_options_free(options);

    const size_t *support, *assignments;
    const double *scores;
    size_t used, count;
    double lambda1;
    repsel_report report;
    OK(repsel_selection_support(selection, &support, &used));
    OK(repsel_selection_scores(selection, &scores, &count));
    CHECK(count == used);
    OK(repsel_selection_assignments(selection, &assignments, &count));
    CHECK(count == ROWS && assignments[support[used - 1]] == used - 1);
    OK(repsel_selection_problem(selection, &lambda1, NULL));
    OK(repsel_selection_report(selection, &report));
    CHECK(report.converged && report.gap <= 1e-4);

    double *v = malloc(used * ROWS * sizeof *v), objective = 0;
    OK(repsel_selection_coefficients(selection, &x, NULL, v, used * ROWS));
    for (size_t entry = 0; entry < ROWS * COLS; entry++) {
        double residual = values[entry];
        for (size_t s = 0; s < used; s++) {
            residual -= v[s * ROWS + entry / COLS] * values[support[s] * COLS + entry % COLS];
        }
        objective += residual * residual / 2;
    }
    for (size_t s = 0; s < used; s++) objective += lambda1 * scores[s];
    CHECK(fabs(objective / report.objective - 1) < 1e-6);
    free(v);
    repsel_selection_free(selection);
}

static void a_remote_sample_scores_highest(double *values) {
    double scores[ROWS];
    const repsel_matrix x = rows_of(values, ROWS, COLS);
    values[7 * COLS] = 1e4;
    OK(repsel_outlier_scores(&x, NULL, scores, ROWS));
    for (size_t row = 0; row < ROWS; row++) CHECK(row == 7 || scores[row] < scores[7]);
}

int main(void) {
    double *values = random_values(ROWS * COLS);
    types_and_layouts_agree(values);
    indices_in_options_may_start_at_one(values);
    the_coefficients_give_the_objective(values);
    a_remote_sample_scores_highest(values);
    free(values);
    return 0;
}
