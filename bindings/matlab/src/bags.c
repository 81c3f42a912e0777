// The bag classifier. A model lives in the host as its bytes, so no handle outlasts a call.

#include <stdio.h>

#include "gateway.h"

// A cell array of matrices, or one matrix with each row's bag number.
static repsel_bags bags_of(const mxArray *array, const mxArray *ids) {
    if (mxIsCell(array) != mxIsEmpty(ids)) {
        fail(REPSEL_INVALID_INPUT,
             "bags must be a cell array of matrices, or one matrix with 'bag_ids'");
    }
    const size_t parts = mxIsCell(array) ? mxGetNumberOfElements(array) : 1;
    repsel_matrix *matrices = mxCalloc(parts + 1, sizeof *matrices);
    repsel_bags bags = {matrices, parts, NULL};
    if (mxIsCell(array)) {
        for (size_t bag = 0; bag < parts; bag++) {
            char name[32];
            snprintf(name, sizeof name, "bag %zu", bag + 1);
            matrices[bag] = matrix_of(cell_of(array, bag), name);
        }
        return bags;
    }
    size_t rows;
    *matrices = matrix_of(array, "X");
    bags.ids = groups_of(ids, &rows, &bags.count);
    if (rows != matrices->rows)
        fail(REPSEL_INVALID_INPUT, "X has %zu rows, but %zu bag_ids", matrices->rows, rows);
    return bags;
}

static repsel_labels labels_of(const mxArray *array) {
    repsel_labels labels = {NULL, NULL, mxGetNumberOfElements(array)};
    if (mxIsCell(array)) {
        const char **texts = mxCalloc(labels.count + 1, sizeof *texts);
        for (size_t i = 0; i < labels.count; i++)
            texts[i] = text_of(cell_of(array, i), "each label");
        labels.texts = texts;
    } else {
        labels.numbers = vector_of(array, "the labels", &labels.count);
    }
    return labels;
}

// The labels at these positions among the classes; all of them if `positions` is NULL.
static mxArray *new_labels(repsel_labels classes, const double *positions, size_t count) {
    mxArray *labels = classes.texts ? mxCreateCellMatrix((mwSize)count, 1) : new_matrix(count, 1);
    for (size_t i = 0; i < count; i++) {
        const size_t position = positions ? (size_t)positions[i] : i;
        if (classes.texts) {
            mxSetCell(labels, (mwIndex)i, new_text(classes.texts[position]));
        } else {
            ((double *)mxGetData(labels))[i] = classes.numbers[position];
        }
    }
    return labels;
}

static mxArray *new_column(repsel_column column, size_t rows, repsel_labels classes) {
    if (column.kind == REPSEL_CLASS) return new_labels(classes, column.values, rows);
    if (column.kind == REPSEL_FLAG) {
        mxArray *flags = mxCreateLogicalMatrix((mwSize)rows, 1);
        for (size_t row = 0; row < rows; row++) mxGetLogicals(flags)[row] = column.values[row] != 0;
        return flags;
    }
    mxArray *numbers = new_numbers(column.values, rows);
    double *values = mxGetData(numbers);
    for (size_t row = 0; column.kind == REPSEL_INDEX && row < rows; row++) values[row]++;
    return numbers;
}

// A struct of columns.
static mxArray *new_table(const repsel_table *table) {
    size_t rows, columns;
    repsel_labels classes;
    check(repsel_table_size(table, &rows, &columns));
    check(repsel_table_classes(table, &classes));
    mxArray *result = new_struct();
    for (size_t index = 0; index < columns; index++) {
        repsel_column column;
        check(repsel_table_column(table, index, &column));
        set_field(result, column.name, new_column(column, rows, classes));
    }
    return result;
}

static mxArray *new_bytes(const uint8_t *bytes, size_t count) {
    mxArray *column = mxCreateNumericMatrix((mwSize)count, 1, mxUINT8_CLASS, mxREAL);
    memcpy(mxGetData(column), bytes, count);
    return column;
}

static mxArray *new_model(const repsel_classifier *classifier) {
    repsel_labels classes, feature_names;
    const char *pooling;
    int exact;
    size_t features;
    repsel_report report;
    check(repsel_classifier_classes(classifier, &classes));
    check(repsel_classifier_features(classifier, &features));
    check(repsel_classifier_report(classifier, &report));
    check(repsel_classifier_feature_names(classifier, &feature_names));
    check(repsel_classifier_method(classifier, &pooling, &exact));
    mxArray *model = new_struct();
    set_field(model, "classes", new_labels(classes, NULL, classes.count));
    set_field(model, "n_features", mxCreateDoubleScalar((double)features));
    set_field(model, "feature_names", new_labels(feature_names, NULL, feature_names.count));
    set_field(model, "pooling", mxCreateString(pooling));
    set_field(model, "exact", mxCreateLogicalScalar(exact != 0));
    const char *const names[] = {"selected", "weights", "settings"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        repsel_table *table;
        check(repsel_classifier_table(classifier, names[i], &table));
        hold(TABLE, table);
        set_field(model, names[i], new_table(table));
    }
    set_report(model, report);
    SET_LENT(model, "bytes", uint8_t, repsel_classifier_save, classifier, new_bytes);
    return model;
}

static const repsel_classifier *classifier_of(const mxArray *bytes) {
    if (!mxIsUint8(bytes)) fail(REPSEL_INVALID_MODEL, "a model's bytes must be of class uint8");
    repsel_classifier *classifier;
    check(repsel_classifier_load(mxGetData(bytes), mxGetNumberOfElements(bytes), &classifier));
    hold(CLASSIFIER, classifier);
    return classifier;
}

typedef repsel_status trainer(const repsel_bags *, const repsel_labels *, const repsel_options *,
                              repsel_classifier **);

// bags, ids, labels, options.
static mxArray *train(trainer *verb, const mxArray *const in[]) {
    const repsel_bags bags = bags_of(in[0], in[1]);
    const repsel_labels labels = labels_of(in[2]);
    repsel_classifier *classifier;
    check(verb(&bags, &labels, options_of(in[3]), &classifier));
    hold(CLASSIFIER, classifier);
    return new_model(classifier);
}

mxArray *run_fit(const mxArray *const in[]) { return train(repsel_classifier_fit, in); }

mxArray *run_tune(const mxArray *const in[]) { return train(repsel_classifier_tune, in); }

// bytes.
mxArray *run_load(const mxArray *const in[]) { return new_model(classifier_of(in[0])); }

static int output_of(const mxArray *array) {
    static const char *const names[] = {
        [REPSEL_BAG_PROBABILITIES] = "bag_probabilities",
        [REPSEL_BAG_SCORES] = "bag_scores",
        [REPSEL_INSTANCE_PROBABILITIES] = "instance_probabilities",
        [REPSEL_INSTANCE_SCORES] = "instance_scores",
    };
    const char *name = text_of(array, "what");
    size_t output = 0;
    while (output < COUNT_OF(names) && strcmp(name, names[output]) != 0) output++;
    return (int)output;
}

// bytes, bags, ids, what, options. The result has one row a class.
mxArray *run_evaluate(const mxArray *const in[]) {
    const repsel_bags bags = bags_of(in[1], in[2]);
    const repsel_classifier *classifier = classifier_of(in[0]);
    const int what = output_of(in[3]);
    size_t count = bags.count;
    if (what == REPSEL_INSTANCE_PROBABILITIES || what == REPSEL_INSTANCE_SCORES) {
        count = 0;
        for (size_t part = 0; part < (bags.ids ? 1 : bags.count); part++)
            count += bags.matrices[part].rows;
    }
    repsel_labels classes;
    check(repsel_classifier_classes(classifier, &classes));
    mxArray *out = new_matrix(classes.count, count);
    check(repsel_classifier_evaluate(classifier, &bags, what, options_of(in[4]), mxGetData(out),
                                     classes.count * count));
    return out;
}

// bytes, bags, ids, options. The result is each bag's position among the classes.
mxArray *run_predict(const mxArray *const in[]) {
    const repsel_bags bags = bags_of(in[1], in[2]);
    size_t *classes = mxCalloc(bags.count + 1, sizeof *classes);
    const repsel_classifier *classifier = classifier_of(in[0]);
    check(repsel_classifier_predict(classifier, &bags, options_of(in[3]), classes, bags.count));
    mxArray *out = new_matrix(bags.count, 1);
    double *positions = mxGetData(out);
    for (size_t bag = 0; bag < bags.count; bag++) positions[bag] = (double)classes[bag] + 1;
    return out;
}

// bytes, bags, ids, the position of a class or [], options.
mxArray *run_witnesses(const mxArray *const in[]) {
    const repsel_bags bags = bags_of(in[1], in[2]);
    const size_t label = mxIsEmpty(in[3]) ? 0 : (size_t)mxGetScalar(in[3]) - 1;
    const repsel_classifier *classifier = classifier_of(in[0]);
    repsel_table *table;
    check(repsel_classifier_witnesses(classifier, &bags, mxIsEmpty(in[3]) ? NULL : &label,
                                      options_of(in[4]), &table));
    hold(TABLE, table);
    return new_table(table);
}

// bags, ids, labels, options.
mxArray *run_path(const mxArray *const in[]) {
    const repsel_bags bags = bags_of(in[0], in[1]);
    const repsel_labels labels = labels_of(in[2]);
    const char *const names[] = {"steps", "ranking", "weights"};
    repsel_table *tables[COUNT_OF(names)];
    check(repsel_bags_path(&bags, &labels, options_of(in[3]), &tables[0], &tables[1], &tables[2]));
    for (size_t i = 0; i < COUNT_OF(names); i++) hold(TABLE, tables[i]);
    mxArray *path = new_struct();
    for (size_t i = 0; i < COUNT_OF(names); i++) set_field(path, names[i], new_table(tables[i]));
    return path;
}

// bags, ids, labels, options.
mxArray *run_cross_validate(const mxArray *const in[]) {
    const repsel_bags bags = bags_of(in[0], in[1]);
    const repsel_labels labels = labels_of(in[2]);
    repsel_table *table;
    check(repsel_bags_cross_validate(&bags, &labels, options_of(in[3]), &table));
    hold(TABLE, table);
    return new_table(table);
}
