x <- random_matrix(300, 10)

# Far from done when it is interrupted.
endless <- function(...) representatives(x, solver = "fista", tol = 1e-300, max_iter = 1e9, ...)

# The most bytes that R held during `code`, beyond those it held before.
peak_bytes <- function(code) {
  before <- gc(reset = TRUE)["Vcells", "used"]
  force(code)
  8 * (gc()["Vcells", "max used"] - before)
}

test_that("double and raw arrays are not copied", {
  wide <- random_matrix(20, 50000)
  # R lets a renamed array share its values until someone asks to write to them.
  renamed <- wide
  rownames(renamed) <- letters[1:20]
  bytes <- matrix(as.raw(sample(255, 8e6, replace = TRUE)), 20)
  video <- array(bytes, c(500, 400, 4, 10))
  frame <- array(abs(wide), c(500, 500, 4))
  calls <- alist(
    representatives(wide, 2), representatives(renamed, 2), prototypes(bytes, 2),
    outlier_scores(wide), similarity_graph(wide), keyframes(video), keyframes(list(frame)),
    push_frame(summarizer(), frame), bag_classifier(list(wide, renamed), 1:2, kernel = "linear")$gap
  )
  size <- 8e6
  for (call in calls) expect_lt(peak_bytes(eval(call)), size / 2, label = deparse(call))
  expect_gt(peak_bytes(representatives(wide + 1, 2)), size)
})

test_that("an interrupt cancels the call, reaches the caller's handler, and leaves R working", {
  skip_on_os("windows")
  expected <- representatives(x, 3)$indices
  system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
  expect_identical(tryCatch(endless(), interrupt = function(condition) "stopped"), "stopped")
  expect_identical(representatives(x, 3)$indices, expected)
})

test_that("a condition from the progress function cancels the call and arrives whole", {
  heard <- 0
  listener <- function(stage, fraction) {
    heard <<- heard + 1
    if (heard == 3) stop(errorCondition("enough", class = "mine"))
  }
  expect_error(endless(progress = listener), "enough", class = "mine")
  expect_identical(heard, 3)
})

test_that("a progress function may call the package and collect garbage", {
  inner <- NULL
  found <- representatives(x, 3, progress = function(stage, fraction) {
    if (is.null(inner)) gc()
    inner <<- prototypes(mtcars, 2)$indices
  })
  expect_identical(found$indices, representatives(x, 3)$indices)
  expect_identical(inner, prototypes(mtcars, 2)$indices)
})

test_that("the bar shows when asked for, and by itself only in long, interactive calls", {
  drawn <- function(code) capture.output(invisible(code), type = "message")
  expect_match(drawn(representatives(x, 3, progress = TRUE)), "\\| +[0-9]+%", all = FALSE)
  expect_length(drawn(representatives(x, 3)), 0)

  skip_on_os("windows")
  long_call <- quote({
    x <- matrix(rnorm(3000), 300)
    setTimeLimit(elapsed = 2, transient = TRUE)
    try(representatives(x, solver = "fista", tol = 1e-300, max_iter = 1e9))
  })
  expect_match(in_new_process(long_call, interactive = TRUE), "\\| +[0-9]+%", all = FALSE)
})

test_that("a forked child can call the package after its parent has", {
  skip_on_os("windows")
  pick <- function(k) representatives(x, k, threads = 2)$indices
  expected <- lapply(2:3, pick)
  expect_identical(parallel::mclapply(2:3, pick, mc.cores = 2), expected)
})

test_that("the package may be unloaded while its objects live, and loaded again", {
  output <- in_new_process(quote({
    unload <- function(path = find.package("repsel")) {
      force(path)
      unloadNamespace("repsel")
      library.dynam.unload("repsel", path)
    }
    graph <- weighted_graph(diag(2))
    unload()
    rm(graph)
    invisible(gc())
    found <- repsel::representatives(matrix(rnorm(20000), 2000), 3, threads = 2)
    expected <- coef(found)
    unload()
    library(repsel)
    cat(identical(coef(found), expected))
  }))
  expect_identical(output, "TRUE")
})

test_that("a list's class cannot make the glue read past its end", {
  registerS3method("length", "repsel_test_long", function(x) 1000L)
  long <- function(...) structure(list(...), class = "repsel_test_long")
  expect_length(keyframes(long(diag(9)))$assignments, 1)
  expect_identical(bag_classifier(long(diag(2), -diag(2)), 1:2)$classes, 1:2)
})

test_that("a request for more memory than there is leaves R working", {
  expect_refused(similarity_graph(1:4e5, 3e5), "more memory than is free", "repsel_too_large")
  expect_length(representatives(x, 3)$indices, 3)
})
