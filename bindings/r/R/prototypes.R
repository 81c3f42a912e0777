# Typical samples, copies, and the nearest of some given rows.

prototypes <- function(x, k = NULL, labels = NULL, ...) {
  x <- as_collection(x)
  options <- list(...)
  k <- if (is.null(k) && !is.null(options[["per_class"]])) 0 else as_count(k, "k")
  classes <- NULL
  if (!is.null(labels)) {
    if (!is.atomic(labels) || NCOL(labels) != 1) refuse("labels must be a vector or a factor")
    classes <- factor(labels, exclude = c(NA, if (is.double(labels)) NaN))
    options[["per_class"]] <- by_level(options[["per_class"]], levels(classes))
    classes <- as.integer(classes)
  }
  found <- with_options(options, function(handle) .Call(C_prototypes, x, k, classes, handle), x)
  found$indices <- name_rows(found$indices, x)
  names(found$weights) <- names(found$indices)
  names(found$assignments) <- sample_names(x)
  found$labels <- labels[found$indices]
  found$cache <- new_cache(x = x, metric = options[["metric"]])
  structure(found, class = "repsel_prototypes")
}

# Counts that are named by class, in the order of the levels. A class that is not named gets none.
by_level <- function(counts, levels) {
  if (is.null(names(counts))) return(counts)
  unknown <- setdiff(names(counts), levels)
  if (length(unknown)) refuse_option("per_class", "names '", unknown[1], "', which is no class")
  ifelse(levels %in% names(counts), counts[levels], 0)
}

predict.repsel_prototypes <- function(object, newdata, type = c("pick", "label"), ...) {
  type <- match.arg(type)
  if (type == "label" && is.null(object$labels)) refuse("these prototypes have no labels")
  nearest <- if (missing(newdata)) object$assignments else nearest_prototypes(object, newdata, ...)
  if (type == "pick") nearest else stats::setNames(object$labels[nearest], names(nearest))
}

nearest_prototypes <- function(object, newdata, ...) {
  x <- object$cache$x
  if (inherits(x, "dist")) refuse("prototypes of distances have no features to compare new rows with")
  picks <- if (length(dim(x)) == 2) x[object$indices, , drop = FALSE] else x[object$indices]
  assign_rows(
    with_columns_of(x, newdata, "newdata"), picks,
    metric = object$cache$metric, means = object$means, deviations = object$deviations, ...
  )$assignments
}

assign_rows <- function(x, picks, ...) {
  picks <- as_collection(with_columns_of(x, picks, "picks"), "picks")
  x <- as_collection(x)
  found <- with_options(list(...), function(handle) .Call(C_assign, x, picks, handle))
  lapply(found, stats::setNames, sample_names(x))
}

deduplicate <- function(x, radius = 0, reference = NULL, ...) {
  if (!is.numeric(radius) || length(radius) != 1) refuse("radius must be a single number")
  if (!is.null(reference)) {
    reference <- as_collection(with_columns_of(x, reference, "reference"), "reference")
  }
  x <- as_collection(x)
  routine <- function(handle) .Call(C_deduplicate, x, radius, reference, handle)
  found <- with_options(list(...), routine, x)
  found$indices <- name_rows(found$indices, x)
  names(found$assignments) <- sample_names(x)
  found
}
