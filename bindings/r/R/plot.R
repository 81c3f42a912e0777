# Base graphics for each result.

# Calls a plotting function with `defaults`, which the user's `...` override.
draw <- function(plotter, data, defaults, ...) {
  settings <- utils::modifyList(defaults, list(...))
  # Passed by name, the data are not deparsed for an axis label.
  do.call(function(...) plotter(data, ...), settings, quote = TRUE)
}

palette_of <- function(count) grDevices::hcl.colors(max(count, 2), "Dark 3")

# The samples on two axes: their own if there are no more, or else the principal ones.
plane <- function(x) {
  if (inherits(x, "dist")) x <- if (sample_count(x) > 2) stats::cmdscale(x) else as.matrix(x)
  # Only the most used columns of a sparse matrix are made dense.
  if (inherits(x, "sparseMatrix")) {
    x <- as.matrix(x[, utils::head(order(-tabulate(x@j + 1, ncol(x))), 200), drop = FALSE])
  }
  x <- matrix(as.double(x), NROW(x), dimnames = list(NULL, if (is.matrix(x)) colnames(x)))
  if (ncol(x) > 2) x <- stats::prcomp(x, rank. = 2)$x
  if (is.null(colnames(x))) colnames(x) <- paste("Feature", seq_len(ncol(x)))
  if (ncol(x) == 1) cbind(Sample = seq_len(nrow(x)), x) else x
}

plot_picks <- function(x, ...) {
  points <- plane(x$cache$x)
  colors <- palette_of(length(x$indices))
  draw(graphics::plot, points, list(col = colors[x$assignments], pch = 20), ...)
  picks <- points[x$indices, , drop = FALSE]
  graphics::points(picks, pch = 21, cex = 2, bg = colors)
  labels <- if (is.null(names(x$indices))) x$indices else names(x$indices)
  graphics::text(picks, labels = labels, pos = 3, xpd = NA)
  invisible(x)
}

plot.repsel_selection <- function(x, ...) plot_picks(x, ...)

plot.repsel_prototypes <- function(x, ...) plot_picks(x, ...)

plot.repsel_keyframes <- function(x, ...) {
  colors <- palette_of(length(x$indices))
  picks <- cbind(Frame = x$indices, Keyframe = seq_along(x$indices))
  defaults <- list(type = "n", xlim = c(1, length(x$assignments)), yaxt = "n")
  draw(graphics::plot, picks, defaults, ...)
  graphics::axis(2, picks[, "Keyframe"], las = 1)
  runs <- rle(x$assignments)
  ends <- cumsum(runs$lengths)
  graphics::segments(ends - runs$lengths + 1, runs$values, ends, col = colors[runs$values], lwd = 4)
  graphics::points(picks, pch = 21, cex = 2, bg = colors)
  invisible(x)
}

plot.repsel_classifier <- function(x, ...) {
  colors <- palette_of(length(x$classes))
  weights <- cbind(`Training instance` = x$selected$row, Weight = x$selected$weight)
  defaults <- list(
    type = "h", col = colors[match(x$selected$label, x$classes)],
    xlim = range(1, x$selected$row), ylim = range(0, x$selected$weight)
  )
  draw(graphics::plot, weights, defaults, ...)
  graphics::legend("topright", legend = as.character(x$classes), fill = colors, bty = "n")
  invisible(x)
}

plot.repsel_path <- function(x, ...) {
  steps <- cbind(Regularization = x$steps$regularization, `Instances kept` = x$steps$selected)
  draw(graphics::plot, steps, list(type = "b", log = "x", xlim = rev(range(steps[, 1]))), ...)
  invisible(x)
}
