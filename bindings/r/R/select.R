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

# A selection that was saved keeps its samples and options, and is solved again on first use.
selection_handle <- function(selection) live_handle(selection$cache, solve_again(selection))

solve_again <- function(selection) {
  cache <- selection$cache
  options <- Filter(Negate(is.null), cache$options)
  solve <- function(defaults) {
    solve_selection(cache$x, cache$k, c(options, defaults[setdiff(names(defaults), names(options))]))
  }
  # One without `explained` was saved by version 0.1, and these were its defaults.
  defaults <- if (is.null(selection$explained)) list(ranking = "norm", outlier_rule = "strict")
  found <- solve(defaults)
  lambda <- selection$lambda1
  # Another version may end its search at another lambda.
  if (lambda > 0 && !isTRUE(all.equal(found$lambda1, lambda))) {
    found <- solve(c(defaults, list(lambda1 = lambda, lambda2 = lambda, lambda3 = lambda)))
  }
  cache$support <- found$support
  found$handle
}

coef.repsel_selection <- function(object, ...) {
  selection <- selection_handle(object)
  x <- object$cache$x
  values <- t(with_options(list(...), function(handle) .Call(C_coefficients, selection, x, handle)))
  if (!is.null(object$cache$support)) {
    # Within `tol`, a second solve may order the support otherwise, or drop a row that is near 0.
    values <- rbind(values, 0)[match(object$support, object$cache$support, nrow(values) + 1), , drop = FALSE]
  }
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
