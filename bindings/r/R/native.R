# What every call into the library shares: conditions, options, progress and handles.

# Also called from C, with the library's own failures.
fail <- function(class, ...) {
  stop(errorCondition(paste0(...), class = c(class, "repsel_error")))
}

refuse <- function(...) fail("repsel_invalid_input", ...)

refuse_option <- function(name, ...) fail("repsel_invalid_option", "option '", name, "' ", ...)

warn_unless_converged <- function(converged) {
  if (!all(converged)) {
    text <- "a solve stopped before its duality gap reached tol; raise max_iter or tol"
    warning(warningCondition(text, class = "repsel_not_converged"))
  }
}

# Runs `routine(handle)`, where the handle holds `options` for one call. Their defaults and their
# checks are the library's. Options that name rows or nodes refer to `samples`.
with_options <- function(options, routine, samples = NULL) {
  if (sum(nzchar(names(options))) < length(options)) {
    fail("repsel_invalid_option", "options must be given by name")
  }
  progress <- as_progress(options[["progress"]])
  on.exit(progress$close())
  options <- options[names(options) != "progress" & !vapply(options, is.null, NA)]
  values <- Map(function(value, name) as_option(value, name, samples), options, names(options))
  routine(.Call(C_options, values, progress$listener))
}

as_option <- function(value, name, samples) {
  if (name %in% c("similarity", "dissimilarity")) return(graph_handle(value, sample_count(samples)))
  # As expand.grid() makes them.
  if (is.factor(value)) value <- as.character(value)
  if (name == "like" && length(dim(value)) == 2) {
    return(as_samples(with_columns_of(samples, value, "option 'like'"), "option 'like'"))
  }
  if (name %in% c("include", "exclude", "like")) value <- as_rows(value, name, samples)
  if (is_string(value)) return(value)
  if (!is.numeric(value) && !is.logical(value)) {
    refuse_option(name, "must be numeric, logical or a single string")
  }
  as.double(value)
}

# Row names and masks, as row numbers.
as_rows <- function(rows, name, samples) {
  if (is.logical(rows)) {
    if (length(rows) != sample_count(samples) || anyNA(rows)) {
      refuse_option(name, "is logical, so it needs TRUE or FALSE for each of the rows")
    }
    return(which(rows))
  }
  if (!is.character(rows)) return(rows)
  found <- match(rows, sample_names(samples))
  if (anyNA(found)) refuse_option(name, "holds '", rows[is.na(found)][1], "', which names no row")
  found
}

# The function that hears of progress, if any, and the one that tidies up afterwards.
as_progress <- function(progress) {
  if (is.function(progress)) return(list(listener = progress, close = invisible))
  if (isTRUE(progress)) return(progress_bar(delay = 0))
  if (is.null(progress) && interactive()) return(progress_bar(delay = 1))
  if (!is.null(progress) && !isFALSE(progress)) {
    refuse_option("progress", "must be TRUE, FALSE or a function")
  }
  list(listener = NULL, close = invisible)
}

# Unlike txtProgressBar(), it names the stage, waits `delay` seconds and leaves no line behind.
progress_bar <- function(delay) {
  due <- proc.time()[["elapsed"]] + delay
  width <- 0
  draw <- function(line, end = "") {
    width <<- max(width, nchar(line))
    cat("\r", formatC(line, width = -width), end, sep = "", file = stderr())
    utils::flush.console()
  }
  list(
    listener = function(stage, fraction) {
      if (proc.time()[["elapsed"]] < due) return()
      draw(sprintf("|%-30s| %3.0f%% %s", strrep("=", round(30 * fraction)), 100 * fraction, stage))
    },
    close = function() if (width > 0) draw("", end = "\r")
  )
}

# An object keeps its handle in an environment, so that it can be replaced once it is dead.
new_cache <- function(...) list2env(list(...), parent = emptyenv())

# A handle does not survive saveRDS(), so `remake` is evaluated on its first use after that.
live_handle <- function(cache, remake) {
  if (!.Call(C_is_live, cache$handle)) cache$handle <- remake
  cache$handle
}
