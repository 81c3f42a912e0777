random_matrix <- function(rows, cols, seed = 1) {
  set.seed(seed)
  matrix(rnorm(rows * cols), rows)
}

# Bags of four instances. The first of each is a witness that lies along its class's own axis.
witness_bags <- function(labels, seed = 1) {
  set.seed(seed)
  axes <- match(labels, unique(labels))
  lapply(axes, function(axis) {
    bag <- matrix(rnorm(12, sd = 0.3), 4, dimnames = list(NULL, c("u", "v", "w")))
    bag[1, axis] <- 5
    bag
  })
}

# Three still shots of 20 frames, as height x width x 3 x time, in whole numbers up to 255.
three_shots <- function() {
  set.seed(1)
  blocks <- function() kronecker(matrix(sample(30:255, 12), 3), matrix(1, 8, 8))
  shots <- replicate(3, replicate(3, blocks()))
  shots[, , , rep(1:3, each = 20)]
}

# The output of `code` in a new R process that has the package attached.
in_new_process <- function(code, interactive = FALSE) {
  script <- tempfile()
  writeLines(c("library(repsel)", deparse(code)), script)
  flags <- c("--vanilla", "--no-echo", if (interactive) c("--interactive", "--no-readline"))
  libraries <- paste0("R_LIBS=", shQuote(paste(.libPaths(), collapse = .Platform$path.sep)))
  system2(
    file.path(R.home("bin"), "R"), flags,
    stdin = script, stdout = TRUE, stderr = TRUE, env = c(libraries, "R_TESTS=")
  )
}

reloaded <- function(object) unserialize(serialize(object, NULL))

expect_refused <- function(code, message, class = "repsel_invalid_input") {
  expect_error(code, message, class = class)
}
