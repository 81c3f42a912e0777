# Results as text and as tables. print() gives a heading and the picks; summary() adds a table.

counted <- function(count, noun) {
  paste0(format(count, big.mark = ",", scientific = FALSE), " ", noun, if (count != 1) "s")
}

certificate <- function(x) {
  sprintf(
    "%s after %s: objective %.6g, duality gap %.2g",
    if (x$converged) "Converged" else "Not converged", counted(x$iterations, "iteration"),
    x$objective, x$gap
  )
}

picks_heading <- function(x, pick, sample) {
  paste(counted(length(x$indices), pick), "of", counted(length(x$assignments), sample))
}

print_picks <- function(x, heading, ...) {
  writeLines(heading)
  print(x$indices, ...)
  invisible(x)
}

print_heading <- function(x) {
  writeLines(summary(x)$heading)
  invisible(x)
}

# One row a pick. Row names are kept where they tell the picks apart.
picks_table <- function(x, ...) {
  columns <- Filter(Negate(is.null), list(index = x$indices, ...))
  table <- do.call(data.frame, lapply(columns, unname))
  rownames(table) <- distinct_names(names(x$indices))
  table
}

pick_sizes <- function(x) tabulate(x$assignments, length(x$indices))

# `...` are data frames, named by their titles.
new_summary <- function(heading, ...) {
  structure(list(heading = heading, tables = list(...)), class = "repsel_summary")
}

print.repsel_summary <- function(x, rows = 10, digits = 4, ...) {
  writeLines(x$heading)
  for (title in names(x$tables)) {
    table <- x$tables[[title]]
    cat("\n", title, ":\n", sep = "")
    print(utils::head(table, rows), digits = digits, ...)
    if (nrow(table) > rows) cat("... and ", counted(nrow(table) - rows, "more row"), "\n", sep = "")
  }
  invisible(x)
}

as.data.frame.repsel_selection <- function(x, ...) {
  picks_table(x, score = x$scores, size = pick_sizes(x))
}

summary.repsel_selection <- function(object, ...) {
  heading <- c(picks_heading(object, "representative", "sample"), certificate(object))
  new_summary(heading, Representatives = as.data.frame(object))
}

print.repsel_selection <- function(x, ...) print_picks(x, summary(x)$heading, ...)

as.data.frame.repsel_prototypes <- function(x, ...) {
  picks_table(x, label = x$labels, weight = x$weights, size = pick_sizes(x))
}

summary.repsel_prototypes <- function(object, ...) {
  heading <- c(picks_heading(object, "prototype", "sample"), sprintf("Cost %.6g", object$cost))
  new_summary(heading, Prototypes = as.data.frame(object))
}

print.repsel_prototypes <- function(x, ...) print_picks(x, summary(x)$heading, ...)

as.data.frame.repsel_keyframes <- function(x, ...) {
  picks_table(x, timestamp = x$timestamps, score = x$scores, size = x$counts)
}

summary.repsel_keyframes <- function(object, ...) {
  new_summary(picks_heading(object, "keyframe", "frame"), Keyframes = as.data.frame(object))
}

print.repsel_keyframes <- function(x, ...) print_picks(x, summary(x)$heading, ...)

print.repsel_summarizer <- function(x, ...) {
  writeLines(paste("A summarizer that has seen", counted(x$count, "frame")))
  invisible(x)
}

print.repsel_graph <- function(x, ...) {
  writeLines(paste("A graph of", counted(x$nodes, "node"), "and", counted(nrow(x$edges), "edge")))
  invisible(x)
}

summary.repsel_classifier <- function(object, ...) {
  heading <- c(
    paste(
      "A bag classifier on", counted(object$n_features, "feature"), "that keeps",
      counted(nrow(object$selected), "instance")
    ),
    paste("Classes:", toString(object$classes, width = 70)),
    if (!is.null(object$pooling)) {
      paste0("Pooling: ", object$pooling, if (!object$exact) ", on a bounded basis")
    },
    certificate(object)
  )
  new_summary(heading, Settings = object$settings, `Heaviest instances of the basis` = object$selected)
}

print.repsel_classifier <- function(x, ...) print_heading(x)

summary.repsel_path <- function(object, ...) {
  heading <- paste(
    "A regularization path of", counted(nrow(object$steps), "step"), "that ranks",
    counted(nrow(object$ranking), "instance")
  )
  new_summary(heading, Steps = object$steps, `Instances in order of entry` = object$ranking)
}

print.repsel_path <- function(x, ...) print_heading(x)
