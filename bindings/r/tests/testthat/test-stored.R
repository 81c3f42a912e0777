# Results that version 0.1.0 saved, beside what it computed from them.

read_stored <- function() readRDS(test_path("stored", "results-0.1.0.rds"))

test_that("a selection gives the coefficients and the outlier scores that it gave", {
  for (stored in read_stored()$selections) {
    # Both solves stop at a gap of 1e-4, which pins the coefficients to about its root.
    expect_equal(coef(stored$result), stored$coefficients, tolerance = 1e-2)
    expect_identical(colSums(coef(stored$result) != 0) == 0, colSums(stored$coefficients != 0) == 0)
    expect_equal(outlier_scores(stored$result), stored$outlier_scores, tolerance = 1e-3)
  }
})

test_that("a selection keeps its lambda, wherever the search now ends", {
  x <- random_matrix(40, 5)
  fixed <- representatives(x, 3, alpha = 3.3, tol = 1e-9)
  stored <- reloaded(fixed)
  stored$cache$options$alpha <- NULL
  expect_equal(coef(stored), coef(fixed), tolerance = 1e-4)
})

test_that("the other results print, tabulate and plot as they did", {
  stored <- read_stored()
  for (entry in stored$results) {
    expect_identical(utils::capture.output(print(entry$result)), entry$text)
    expect_identical(as.data.frame(entry$result), entry$table)
  }
  results <- lapply(stored$results, `[[`, "result")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  for (result in list(results$prototypes, results$keyframes, stored$selections$default$result)) {
    expect_identical(plot(result), result)
  }
  expect_equal(prox_tv(stored$signal, results$graph, 0.5), stored$prox)
  typical <- results$prototypes
  expect_identical(predict(typical, typical$cache$x), typical$assignments)
})
