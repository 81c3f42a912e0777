# Prints the median seconds of representatives() with its defaults.
#
#     Rscript benches/wrapper_r.R PATH ROWS COLS
#
# The file holds the matrix as little-endian doubles, column after column.

arguments <- commandArgs(trailingOnly = TRUE)
shape <- as.numeric(arguments[2:3])
x <- readBin(arguments[1], "double", prod(shape), endian = "little")
dim(x) <- shape

# system.time() counts only whole milliseconds.
time_call <- function() {
  start <- Sys.time()
  repsel::representatives(x)
  as.numeric(Sys.time() - start, units = "secs")
}

invisible(time_call()) # Loads the package.
times <- time_call()
while (length(times) < 15 && (length(times) < 3 || sum(times) < 2)) times <- c(times, time_call())
cat(median(times), "\n", sep = "")
