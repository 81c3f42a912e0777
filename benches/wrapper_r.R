# Times each feature through R. benches/wrappers.py describes the arguments and the output.

library(repsel)

# Prints the median time of the calls after the first, whose result it returns.
time <- function(name, call) {
  result <- call()
  times <- numeric()
  while (length(times) < 51 && sum(times) < 0.15) {
    start <- unclass(Sys.time()) # system.time() counts only whole milliseconds.
    call()
    times <- c(times, unclass(Sys.time()) - start)
  }
  cat(name, median(times), "\n")
  invisible(result)
}

arguments <- commandArgs(trailingOnly = TRUE)
paths <- file.path(arguments[1], c("samples", "frames"))
sizes <- as.numeric(arguments[2:5])
x <- matrix(readBin(paths[1], "double", prod(sizes[1:2]), endian = "little"), sizes[1])

time("select", function() representatives(x, 10))
time("prototypes", function() prototypes(x, 10))
time("deduplicate", function() deduplicate(x))
picks <- x[1:10, ]
time("assign", function() assign_rows(x, picks))
graph <- time("similarity_graph", function() similarity_graph(x))
signal <- x[, 1]
time("prox_tv", function() prox_tv(signal, graph))

ids <- ((seq_len(nrow(x)) - 1) * 50) %/% nrow(x)
labels <- 0:49 %% 2
model <- time("fit", function() bag_classifier(x, labels, bag = ids))
time("predict", function() predict(model, x, bag = ids))

frames <- readBin(paths[2], "raw", file.size(paths[2]))
dim(frames) <- c(3, sizes[4:3], length(frames) / (3 * prod(sizes[3:4])))
time("keyframes", function() keyframes(frames))
