# Keyframes and the streaming summariser.

keyframes <- function(x, k = NULL, ...) UseMethod("keyframes")

keyframes.default <- function(x, k = NULL, timestamps = NULL, format = NULL, ...) {
  if (is.data.frame(x)) x <- as_samples(x)
  # C counts the frames itself, so a class must not give them another length.
  if (is.list(x)) x <- as.list(unclass(x))
  if (!is.list(x) && !(is_numbers(x) && length(dim(x)) >= 2)) {
    refuse("x must be decoded frames: a list, an array with time last, or a matrix of features")
  }
  is_sliced <- !is.list(x) && !is.matrix(x)
  count <- if (is.list(x)) length(x) else dim(x)[if (is_sliced) length(dim(x)) else 1]
  if (is.null(timestamps)) timestamps <- seq_len(count)
  times <- as_times(timestamps, count)
  k <- optional_count(k, "k")
  format <- as_format(format)
  x <- as_readable(x)
  found <- with_options(list(...), function(handle) .Call(C_summarize, x, format, k, times, handle))
  found$timestamps <- timestamps[found$indices]
  frame_names <- if (is_sliced) dimnames(x)[[length(dim(x))]] else sample_names(x)
  names(found$indices) <- frame_names[found$indices]
  new_keyframes(found)
}

new_keyframes <- function(found) {
  found$assignments <- rep(found$span_keyframes, found$span_lengths)
  found[c("span_keyframes", "span_lengths")] <- NULL
  structure(found, class = "repsel_keyframes")
}

as_format <- function(format) {
  if (!is.null(format) && !is_string(format)) refuse_option("format", "must be one string")
  format
}

as_times <- function(timestamps, count) {
  if (!is.numeric(timestamps) && !inherits(timestamps, c("POSIXt", "Date", "difftime"))) {
    refuse("timestamps must be numbers, dates or times")
  }
  if (length(timestamps) != count) {
    refuse("there are ", length(timestamps), " timestamps for ", count, " frames; each needs one")
  }
  as.double(timestamps)
}

summarizer <- function(format = NULL, ...) {
  format <- as_format(format)
  handle <- with_options(list(...), function(handle) .Call(C_summarizer, format, handle))
  state <- new_cache(
    handle = handle, format = format, progress = list(...)[["progress"]],
    count = 0L, is_choosing = FALSE
  )
  structure(state, class = "repsel_summarizer")
}

summarizer_handle <- function(x) {
  if (!inherits(x, "repsel_summarizer")) refuse("x must be made by summarizer()")
  live_handle(x, refuse("a summarizer cannot be saved or sent to another process"))
}

push_frame <- function(x, frame, timestamp = NULL, weight = 1) {
  handle <- summarizer_handle(x)
  # A progress function could otherwise change the frames under the library's feet.
  if (x$is_choosing) refuse("a frame cannot be pushed while keyframes are being chosen")
  # The units of a difference of times change as it grows.
  if (inherits(timestamp, "difftime")) units(timestamp) <- "secs"
  if (inherits(timestamp, "POSIXlt")) timestamp <- as.POSIXct(timestamp)
  time <- if (!is.null(timestamp)) as_times(timestamp, 1)
  if (!is_numbers(weight) || length(weight) != 1) refuse("weight must be one number")
  x$count <- .Call(C_push, handle, frame, x$format, time, as.double(weight))
  x$time_attributes <- if (is.object(timestamp)) attributes(unname(timestamp))
  invisible(x)
}

keyframes.repsel_summarizer <- function(x, k = NULL, ...) {
  summarizer <- summarizer_handle(x)
  k <- optional_count(k, "k")
  options <- list(...)
  if (is.null(options[["progress"]])) options$progress <- x$progress
  was_choosing <- x$is_choosing
  on.exit(x$is_choosing <- was_choosing)
  x$is_choosing <- TRUE
  found <- with_options(options, function(handle) .Call(C_keyframes, summarizer, k, handle))
  attributes(found$timestamps) <- x$time_attributes
  new_keyframes(found)
}
