// The bag classifier, its path and its cross-validation.

#include <string.h>

#include "glue.h"

// The first fields of the list that as_bags() makes.
enum { MATRICES, IDS, COUNT };

static repsel_bags bags_view(SEXP bags) {
    SEXP matrices = VECTOR_ELT(bags, MATRICES);
    repsel_matrix *views = (repsel_matrix *)R_alloc(XLENGTH(matrices), sizeof *views);
    for (R_xlen_t i = 0; i < XLENGTH(matrices); i++) {
        views[i] = matrix_view(VECTOR_ELT(matrices, i));
    }
    size_t count = Rf_asInteger(VECTOR_ELT(bags, COUNT));
    return (repsel_bags){views, count, from_positions(VECTOR_ELT(bags, IDS))};
}

static repsel_labels labels_view(SEXP labels) {
    size_t count = XLENGTH(labels);
    if (!Rf_isString(labels)) return (repsel_labels){REAL_RO(labels), NULL, count};
    const char **texts = (const char **)R_alloc(count, sizeof *texts);
    for (size_t i = 0; i < count; i++) texts[i] = Rf_translateCharUTF8(STRING_ELT(labels, i));
    return (repsel_labels){NULL, texts, count};
}

static SEXP read_labels(repsel_labels labels) {
    if (!labels.texts) return to_doubles(labels.numbers, labels.count);
    SEXP texts = PROTECT(Rf_allocVector(STRSXP, labels.count));
    for (size_t i = 0; i < labels.count; i++) {
        SET_STRING_ELT(texts, i, Rf_mkCharCE(labels.texts[i], CE_UTF8));
    }
    UNPROTECT(1);
    return texts;
}

static SEXP read_column(repsel_column column, size_t rows) {
    if (column.kind == REPSEL_NUMBER) return to_doubles(column.values, rows);
    SEXP vector = PROTECT(Rf_allocVector(column.kind == REPSEL_FLAG ? LGLSXP : INTSXP, rows));
    int *out = INTEGER(vector), shift = column.kind == REPSEL_INDEX || column.kind == REPSEL_CLASS;
    for (size_t i = 0; i < rows; i++) out[i] = (int)column.values[i] + shift;
    // Marks the columns in which R puts the caller's own labels.
    if (column.kind == REPSEL_CLASS) {
        Rf_setAttrib(vector, R_ClassSymbol, Rf_mkString("class_position"));
    }
    UNPROTECT(1);
    return vector;
}

static SEXP read_table(SEXP handle) {
    const repsel_table *table = address(handle, TABLE);
    size_t rows, count;
    check(repsel_table_size(table, &rows, &count));
    SEXP columns = PROTECT(new_record((int)count));
    for (size_t i = 0; i < count; i++) {
        repsel_column column;
        check(repsel_table_column(table, i, &column));
        put(columns, column.name, read_column(column, rows));
    }
    release(handle);
    UNPROTECT(1);
    return columns;
}

SEXP r_train(SEXP bags, SEXP labels, SEXP tune, SEXP options) {
    SEXP handle = PROTECT(new_handle(CLASSIFIER));
    repsel_bags x = bags_view(bags);
    repsel_labels y = labels_view(labels);
    repsel_classifier *model;
    repsel_status status = (Rf_asLogical(tune) ? repsel_classifier_tune : repsel_classifier_fit)(
        &x, &y, options_of(options), &model);
    finish_with(options, status, handle, model);
    UNPROTECT(1);
    return handle;
}

SEXP r_load(SEXP bytes) {
    SEXP handle = PROTECT(new_handle(CLASSIFIER));
    repsel_classifier *model;
    check(repsel_classifier_load(RAW_RO(bytes), XLENGTH(bytes), &model));
    R_SetExternalPtrAddr(handle, model);
    UNPROTECT(1);
    return handle;
}

SEXP r_save(SEXP handle) {
    const uint8_t *bytes;
    size_t count;
    check(repsel_classifier_save(address(handle, CLASSIFIER), &bytes, &count));
    SEXP copy = Rf_allocVector(RAWSXP, count);
    memcpy(RAW(copy), bytes, count);
    return copy;
}

// The bytes of a model with these names for its features.
SEXP r_named_bytes(SEXP model, SEXP names) {
    SEXP handle = PROTECT(new_handle(CLASSIFIER));
    repsel_labels texts = labels_view(names);
    repsel_classifier *named;
    check(repsel_classifier_with_feature_names(address(model, CLASSIFIER), &texts, &named));
    R_SetExternalPtrAddr(handle, named);
    SEXP bytes = PROTECT(r_save(handle));
    release(handle);
    UNPROTECT(2);
    return bytes;
}

SEXP r_describe(SEXP handle) {
    const repsel_classifier *model = address(handle, CLASSIFIER);
    repsel_labels classes, names;
    const char *pooling;
    int exact;
    repsel_report report;
    size_t features;
    check(repsel_classifier_classes(model, &classes));
    check(repsel_classifier_report(model, &report));
    check(repsel_classifier_features(model, &features));
    check(repsel_classifier_feature_names(model, &names));
    check(repsel_classifier_method(model, &pooling, &exact));
    SEXP result = PROTECT(new_record(9));
    put(result, "classes", read_labels(classes));
    put(result, "n_features", to_integers(&features, 1, 0));
    put(result, "features", names.count ? read_labels(names) : R_NilValue);
    put(result, "pooling", Rf_mkString(pooling));
    put(result, "exact", Rf_ScalarLogical(exact));
    put_report(result, &report);
    UNPROTECT(1);
    return result;
}

SEXP r_classifier_table(SEXP model, SEXP name) {
    SEXP handle = PROTECT(new_handle(TABLE));
    repsel_table *table;
    check(repsel_classifier_table(address(model, CLASSIFIER), CHAR(Rf_asChar(name)), &table));
    R_SetExternalPtrAddr(handle, table);
    SEXP columns = read_table(handle);
    UNPROTECT(1);
    return columns;
}

SEXP r_predict(SEXP model, SEXP bags, SEXP options) {
    repsel_bags x = bags_view(bags);
    size_t *classes = (size_t *)R_alloc(x.count, sizeof *classes);
    finish(options, repsel_classifier_predict(address(model, CLASSIFIER), &x, options_of(options),
                                              classes, x.count));
    return to_integers(classes, x.count, 1);
}

// One row for each class. `output` is a repsel_output.
SEXP r_evaluate(SEXP handle, SEXP bags, SEXP output, SEXP options) {
    const repsel_classifier *model = address(handle, CLASSIFIER);
    repsel_labels classes;
    check(repsel_classifier_classes(model, &classes));
    repsel_bags x = bags_view(bags);
    int what = Rf_asInteger(output);
    size_t count = x.count;
    if (what == REPSEL_INSTANCE_PROBABILITIES || what == REPSEL_INSTANCE_SCORES) {
        count = 0;
        for (size_t i = 0; i < (x.ids ? 1 : x.count); i++) count += x.matrices[i].rows;
    }
    SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)classes.count, (int)count));
    finish(options, repsel_classifier_evaluate(model, &x, what, options_of(options), REAL(out),
                                               XLENGTH(out)));
    UNPROTECT(1);
    return out;
}

// `label` is the position of a class, or NULL.
SEXP r_witnesses(SEXP model, SEXP bags, SEXP label, SEXP options) {
    SEXP handle = PROTECT(new_handle(TABLE));
    repsel_bags x = bags_view(bags);
    repsel_table *table;
    repsel_status status = repsel_classifier_witnesses(
        address(model, CLASSIFIER), &x, from_positions(label), options_of(options), &table);
    finish_with(options, status, handle, table);
    SEXP columns = read_table(handle);
    UNPROTECT(1);
    return columns;
}

SEXP r_path(SEXP bags, SEXP labels, SEXP options) {
    enum { TABLES = 3 };
    static const char *const names[TABLES] = {"steps", "ranking", "weights"};
    SEXP handles[TABLES];
    for (int i = 0; i < TABLES; i++) handles[i] = PROTECT(new_handle(TABLE));
    repsel_bags x = bags_view(bags);
    repsel_labels y = labels_view(labels);
    repsel_table *tables[TABLES];
    repsel_status status =
        repsel_bags_path(&x, &y, options_of(options), &tables[0], &tables[1], &tables[2]);
    for (int i = 0; i < TABLES; i++) R_SetExternalPtrAddr(handles[i], tables[i]);
    finish(options, status);

    SEXP result = PROTECT(new_record(TABLES));
    for (int i = 0; i < TABLES; i++) put(result, names[i], read_table(handles[i]));
    UNPROTECT(TABLES + 1);
    return result;
}

SEXP r_cross_validate(SEXP bags, SEXP labels, SEXP options) {
    SEXP handle = PROTECT(new_handle(TABLE));
    repsel_bags x = bags_view(bags);
    repsel_labels y = labels_view(labels);
    repsel_table *table;
    repsel_status status = repsel_bags_cross_validate(&x, &y, options_of(options), &table);
    finish_with(options, status, handle, table);
    SEXP columns = read_table(handle);
    UNPROTECT(1);
    return columns;
}
