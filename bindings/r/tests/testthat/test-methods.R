labels <- rep(c("a", "b"), 4)
bags <- witness_bags(labels)

test_that("every result prints, summarises and plots", {
  results <- list(
    "3 representatives of 32 samples" = representatives(mtcars, 3),
    "1 representative of 70 samples" = representatives(precip, 1),
    "2 prototypes of 50 samples" = prototypes(cars, 2, cars$speed > 15),
    "3 keyframes of 60 frames" = keyframes(three_shots()),
    "classifier on 3 features" = bag_classifier(bags, labels),
    "keeps 0 instances" = bag_classifier(bags, labels, penalty = "l1", regularization = 1e9),
    "path of 4 steps" = bag_path(bags, labels, steps = 4)
  )
  pdf(NULL)
  on.exit(dev.off())
  for (heading in names(results)) {
    result <- results[[heading]]
    expect_output(print(result), heading)
    expect_output(print(summary(result)), paste0(heading, ".*:"))
    expect_identical(expect_invisible(plot(result, main = "A title", xlab = quote(x[1]))), result)
  }
  expect_output(print(weighted_graph(1 - diag(3))), "3 nodes and 3 edges")
})

test_that("a summary cuts a long table short", {
  expect_output(print(summary(representatives(mtcars, 5)), rows = 2), "and 3 more rows")
})
