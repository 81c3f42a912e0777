# Representatives and outlier scores.

representatives <- function(x, k = NULL, ...) {
  x <- as_collection(x)
  k <- optional_count(k, "k")
  options <- list(...)
  found <- solve_selection(x, k, options)
  warn_unless_converged(found$converged)
  options$progress <- NULL
  found$indices <- name_rows(found$indices, x)
  found$support <- name_rows(found$support, x)
  names(found$scores) <- names(found$explained) <- names(found$indices)
  names(found$assignments) <- sample_names(x)
  found$cache <- new_cache(handle = found$handle, x = x, k = k, options = options)
  found$handle <- NULL
  structure(found, class = "repsel_selection")
}

solve_selection <- function(x, k, options) {
  with_options(options, function(handle) .Call(C_select, x, k, handle), x)
}

# A selection that was saved is solved again, to the same result.
selection_handle <- function(selection) {
  cache <- selection$cache
  options <- cache$options
  # One that was saved without `explained` is from when the default ranking was "norm".
  if (is.null(selection$explained) && is.null(options$ranking)) options$ranking <- "norm"
  live_handle(cache, solve_selection(cache$x, cache$k, options)$handle)
}

coef.repsel_selection <- function(object, ...) {
  selection <- selection_handle(object)
  x <- object$cache$x
  values <- t(with_options(list(...), function(handle) .Call(C_coefficients, selection, x, handle)))
  if (!is.null(sample_names(x))) dimnames(values) <- list(names(object$support), sample_names(x))
  values
}

outlier_scores <- function(x, ...) UseMethod("outlier_scores")

outlier_scores.default <- function(x, ...) score_outliers(NULL, as_collection(x), list(...))

outlier_scores.repsel_selection <- function(x, ...) {
  score_outliers(selection_handle(x), x$cache$x, list(...))
}

score_outliers <- function(selection, x, options) {
  scores <- with_options(options, function(handle) .Call(C_outlier_scores, selection, x, handle), x)
  stats::setNames(scores, sample_names(x))
}
