# Bags and their labels, from a list or from a table with a bag column.

# C reads the first three fields by position. `keys` are the caller's names for the bags, if any.
# Columns are matched to `features` by name, where both have names.
as_bags <- function(x, bag, features = NULL, label_column = NULL) {
  if (!is.null(bag)) return(table_bags(x, bag, features, label_column))
  if (typeof(x) != "list" || is.data.frame(x)) {
    refuse("bags must be a list of matrices, or one table with 'bag' to say which rows go together")
  }
  # C counts the bags itself, so a class must not give them another length.
  x <- unclass(x)
  if (is.null(features) && length(x)) features <- distinct_names(colnames(x[[1]]))
  pending <- which(!.Call(C_are_ready, x, features))
  x[pending] <- lapply(pending, function(i) {
    if (length(dim(x[[i]])) != 2) {
      if (!length(x[[i]])) return(matrix(0, 0, 0))
      refuse("bag ", i, " must be a matrix or a data frame; subset one row with drop = FALSE")
    }
    as_instances(x[[i]], features, paste("bag", i))
  })
  keys <- distinct_names(names(x))
  list(matrices = x, ids = NULL, count = length(x), keys = keys, features = features)
}

table_bags <- function(x, bag, features, label_column) {
  if (length(dim(x)) != 2) refuse("with 'bag', the instances must be one matrix or data frame")
  # With a single row, a string may also be its bag's id.
  bag_column <- if (is_string(bag) && (nrow(x) != 1 || bag %in% colnames(x))) bag
  if (!is.null(bag_column)) bag <- table_column(x, bag_column)
  check_complete(bag, "bag")
  if (length(bag) != nrow(x)) refuse("there are ", nrow(x), " rows but ", length(bag), " bag ids")
  is_feature <- !colnames(x) %in% c(bag_column, label_column)
  if (!all(is_feature)) x <- as_table(x)[, is_feature, drop = FALSE]
  keys <- sort(unique(bag))
  list(
    matrices = list(as_instances(x, features, "x")), ids = match(bag, keys), count = length(keys),
    keys = keys, features = distinct_names(colnames(x)), bag_column = bag_column
  )
}

table_column <- function(x, name) {
  if (!name %in% colnames(x)) refuse("there is no column '", name, "'")
  if (is.data.frame(x)) x[[name]] else unname(x[, name])
}

as_instances <- function(x, features, name) {
  if (!is.null(features) && !is.null(colnames(x)) && !identical(colnames(x), features)) {
    absent <- setdiff(features, colnames(x))
    if (length(absent)) refuse(name, " lacks the feature '", absent[1], "'")
    x <- as_table(x)[, features, drop = FALSE]
  }
  as_samples(x, name)
}

# A data.table reads a subscript in its own way.
as_table <- function(x) if (is.data.frame(x)) as.data.frame(x) else x

is_named_by_bag <- function(y, bags) {
  keys <- as.character(bags$keys)
  length(y) == bags$count && length(keys) && all(keys %in% names(y))
}

# Labels that name their bags are put in the order of the list, or of the table's rows.
labels_by_name <- function(y, bags) {
  if (!is_named_by_bag(y, bags)) return(y)
  y <- y[as.character(bags$keys)]
  if (is.null(bags$ids)) y else y[bags$ids]
}

# Everything that training needs. The library gets the labels as texts or numbers, and numbers the
# classes in their sorted order; `classes` has the caller's own values in that order.
training_set <- function(x, y, bag) {
  label_column <- if (!is.null(bag) && is_string(y)) y
  bags <- as_bags(x, bag, label_column = label_column)
  if (!is.null(label_column)) y <- table_column(x, label_column)
  check_complete(y, "y")
  y <- unname(labels_by_name(y, bags))
  dim(y) <- NULL
  labels <- if (is.factor(y) || is.character(y)) enc2utf8(as.character(y)) else as.double(y)
  classes <- y[match(sort(unique(labels), method = "radix"), labels)]
  list(bags = bags, labels = labels, classes = classes)
}

# The order in which the caller thinks of the classes: for a factor, that of its levels.
shown_order <- function(classes) if (is.factor(classes)) order(classes) else seq_along(classes)

# Runs `routine(handle)`, with any class weights put in the library's order.
with_training_options <- function(options, classes, routine) {
  weights <- options[["class_weight"]]
  if (is.numeric(weights) && !is.null(names(weights))) {
    known <- if (is.factor(classes)) levels(classes) else as.character(classes)
    unknown <- setdiff(names(weights), known)
    if (length(unknown)) {
      refuse_option("class_weight", "names '", unknown[1], "', which is not among the labels")
    }
    found <- match(as.character(classes), names(weights))
    options$class_weight <- ifelse(is.na(found), 1, weights[found])
  } else if (is.numeric(weights) && length(weights) == length(classes)) {
    options$class_weight <- weights[order(shown_order(classes))]
  }
  with_options(options, routine)
}

# One of the library's tables, with the caller's own labels and names for the bags.
as_bag_table <- function(columns, classes, keys) {
  is_class <- vapply(columns, inherits, NA, "class_position")
  columns[is_class] <- lapply(columns[is_class], function(column) classes[unclass(column)])
  if (!is.null(keys) && "bag" %in% names(columns)) columns$bag <- keys[columns$bag]
  list2DF(columns)
}
