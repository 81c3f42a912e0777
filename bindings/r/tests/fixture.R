# The cross-language fixture. The argument is its folder, whose README lists the calls.

library(repsel)

folder <- commandArgs(trailingOnly = TRUE)
read <- function(name) {
  drop(unname(as.matrix(read.table(file.path(folder, paste0(name, ".txt"))))))
}
picks_match <- function(found, name) identical(found$indices, read(name) + 1L)
is_near <- function(values, name, within) max(abs(values - read(name))) <= within
bytes <- function(file) readBin(file, "raw", file.size(file))

x <- read("samples")
bag <- read("bags")
labels <- read("labels")
frames <- aperm(array(as.raw(t(x)), c(8, 6, nrow(x))), c(2, 1, 3))
fitted <- bag_classifier(x, labels, bag, regularization = 1, tol = 1e-9)
loaded <- read_bag_classifier(file.path(folder, "model.bin"))
saved <- tempfile()
write_bag_classifier(loaded, saved)

stopifnot(
  picks_match(representatives(x, 6), "select"),
  picks_match(representatives(x, 6, method = "sds", include = 1, exclude = 9:16), "select_options"),
  picks_match(prototypes(x, 6), "prototypes"),
  picks_match(keyframes(frames), "keyframes"),
  is_near(prox_tv(x[, 1], similarity_graph(x), 3), "prox", 1e-6),
  is_near(predict(fitted, x, "prob", bag), "probabilities", 1e-4),
  is_near(predict(loaded, x, "prob", bag), "probabilities", 1e-4),
  identical(unname(predict(loaded, x, bag = bag)), labels),
  identical(bytes(saved), bytes(file.path(folder, "model.bin")))
)

shared <- Sys.getenv("REPSEL_MODELS")
if (nzchar(shared)) write_bag_classifier(fitted, file.path(shared, "r.bin"))
cat("The fixture matches.\n")
