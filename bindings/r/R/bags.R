# The bag classifier: training, prediction, saved models, the path and nested cross-validation.

bag_classifier <- function(x, y, bag = NULL, ...) {
  train(training_set(x, y, bag), list(...), tune = FALSE)
}

bag_classifier_cv <- function(x, y, bag = NULL, ...) {
  train(training_set(x, y, bag), list(...), tune = TRUE)
}

train <- function(data, options, tune) {
  handle <- with_training_options(options, data$classes, function(handle) {
    .Call(C_train, data$bags, data$labels, tune, handle)
  })
  model <- new_classifier(handle, data$classes, data$bags)
  warn_unless_converged(model$converged)
  model
}

# A model from a file has only the labels in its bytes, and no names for its bags.
new_classifier <- function(handle, classes = NULL, bags = NULL) {
  model <- .Call(C_describe, handle)
  if (is.null(classes)) classes <- model$classes
  table <- function(name) as_bag_table(.Call(C_classifier_table, handle, name), classes, bags$keys)
  settings <- table("settings")
  model$classes <- classes[shown_order(classes)]
  cache <- new_cache(
    handle = handle, bytes = .Call(C_save, handle), classes = classes, keys = bags$keys
  )
  if (!is.null(bags)) model["features"] <- list(bags$features)
  model <- c(model, settings[1, c("gamma", "mu", "regularization")], list(
    selected = table("selected"), settings = settings,
    bag_column = bags$bag_column, cache = cache
  ))
  structure(model, class = "repsel_classifier")
}

classifier_handle <- function(model) live_handle(model$cache, .Call(C_load, model$cache$bytes))

new_bags <- function(model, x, bag) {
  if (is.null(bag) && length(dim(x)) == 2) bag <- model$bag_column
  as_bags(x, bag, model$features)
}

predict.repsel_classifier <- function(
    object, newdata, type = c("class", "prob", "score", "instance_prob", "instance_score"),
    bag = NULL, ...) {
  type <- match.arg(type)
  bags <- new_bags(object, newdata, bag)
  bag_names <- if (!is.null(bags$keys)) as.character(bags$keys)
  model <- classifier_handle(object)
  classes <- object$cache$classes
  if (type == "class") {
    found <- with_options(list(...), function(handle) .Call(C_predict, model, bags, handle))
    return(stats::setNames(classes[found], bag_names))
  }
  output <- c(prob = 0L, score = 1L, instance_prob = 2L, instance_score = 3L)[[type]]
  values <- with_options(list(...), function(handle) .Call(C_evaluate, model, bags, output, handle))
  values <- t(values[shown_order(classes), , drop = FALSE])
  colnames(values) <- as.character(object$classes)
  if (type %in% c("prob", "score")) return(`rownames<-`(values, bag_names))
  if (!is.null(bags$ids)) return(`rownames<-`(values, rownames(bags$matrices[[1]])))
  stats::setNames(.Call(C_split_rows, values, bags$matrices), bag_names)
}

witnesses <- function(model, x, bag = NULL, label = NULL, ...) {
  if (!inherits(model, "repsel_classifier")) refuse("model must be a bag classifier")
  bags <- new_bags(model, x, bag)
  position <- if (!is.null(label)) match(label, model$cache$classes)
  if (!is.null(label) && (length(position) != 1 || is.na(position))) {
    refuse("label must be one of the model's classes")
  }
  columns <- with_options(list(...), function(handle) {
    .Call(C_witnesses, classifier_handle(model), bags, position, handle)
  })
  places <- if (is.null(bags$ids)) columns$instance else columns$row
  stats::setNames(split(places, columns$bag), bags$keys)
}

coef.repsel_classifier <- function(object, ...) {
  columns <- .Call(C_classifier_table, classifier_handle(object), "weights")
  as_bag_table(columns, object$cache$classes, object$cache$keys)
}

write_bag_classifier <- function(model, file) {
  if (!inherits(model, "repsel_classifier")) refuse("model must be a bag classifier")
  bytes <- model$cache$bytes
  if (!is.null(model$features)) {
    bytes <- .Call(C_named_bytes, classifier_handle(model), model$features)
  }
  writeBin(bytes, file)
  invisible(model)
}

read_bag_classifier <- function(file) {
  if (!is.raw(file)) {
    if (!is_string(file)) refuse("file must be a path or a raw vector")
    if (!utils::file_test("-f", file)) refuse("there is no file '", file, "'")
    file <- readBin(file, "raw", file.size(file))
  }
  new_classifier(.Call(C_load, file))
}

bag_path <- function(x, y, bag = NULL, ...) {
  data <- training_set(x, y, bag)
  tables <- with_training_options(list(...), data$classes, function(handle) {
    .Call(C_path, data$bags, data$labels, handle)
  })
  path <- lapply(tables, as_bag_table, data$classes, data$bags$keys)
  warn_unless_converged(path$steps$converged)
  structure(path, class = "repsel_path")
}

cross_validate_bags <- function(x, y, bag = NULL, ...) {
  data <- training_set(x, y, bag)
  columns <- with_training_options(list(...), data$classes, function(handle) {
    .Call(C_cross_validate, data$bags, data$labels, handle)
  })
  warn_unless_converged(columns$converged)
  as_bag_table(columns, data$classes, data$bags$keys)
}
