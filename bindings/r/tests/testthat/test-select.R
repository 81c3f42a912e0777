x <- random_matrix(60, 4)

test_that("every container of the same values gives the same picks", {
  whole <- round(20 * x + 128)
  expected <- representatives(whole, 5)$indices
  table <- as.data.frame(whole)
  table$V1 <- as.integer(table$V1)
  table$V2 <- as.raw(table$V2)
  for (form in list(matrix(as.integer(whole), 60), matrix(as.raw(whole), 60), table)) {
    expect_identical(representatives(form, 5)$indices, expected)
  }
  expect_identical(representatives(x[, 1], 2)$indices, representatives(cbind(x[, 1]), 2)$indices)
})

test_that("an integer64 is read by its values, not its bits", {
  # As the package bit64 stores and converts whole numbers below 2^52.
  registerS3method("as.double", "integer64", function(x, ...) c(unclass(x)) / 2^-1074)
  whole <- round(20 * x + 128)
  bits <- structure(whole * 2^-1074, class = "integer64")
  expect_identical(representatives(bits, 5)$objective, representatives(whole, 5)$objective)
})

test_that("indices count from 1, and a rare kind is found", {
  kinds <- rep(1:3, c(50, 50, 1))
  found <- representatives(diag(3)[kinds, ], 3)
  expect_setequal(kinds[found$indices], 1:3)
  expect_identical(kinds[found$indices][found$assignments], kinds)
  expect_setequal(representatives(x, 60)$indices, 1:60)
  expect_identical(representatives(x[1, , drop = FALSE])$indices, 1L)
})

test_that("explained is the share of the variance that the first picks rebuild", {
  found <- representatives(x, 3)
  centred <- t(scale(x, scale = FALSE))
  left <- qr.resid(qr(centred[, found$indices[1:2]]), centred)
  expect_equal(found$explained[2], 1 - sum(left^2) / sum(centred^2))
})

test_that("a selection that was saved before the coverage ranking keeps its coefficients", {
  found <- representatives(x, 3, ranking = "norm")
  old <- reloaded(found)
  old$explained <- NULL
  old$cache$options <- list()
  expect_identical(coef(old), coef(found))
})

test_that("row names are kept", {
  found <- representatives(mtcars, 4)
  expect_named(found$indices, rownames(mtcars)[found$indices])
  expect_named(found$assignments, rownames(mtcars))
  expect_named(outlier_scores(found), rownames(mtcars))
  expect_identical(dimnames(coef(found)), list(names(found$support), rownames(mtcars)))
  expect_identical(rownames(as.data.frame(found)), names(found$indices))
})

test_that("rows are included and excluded by number, name or mask", {
  expected <- representatives(mtcars, 4, include = 6, exclude = which(mtcars$cyl == 8))$indices
  expect_identical(expected[1], c(Valiant = 6L))
  expect_false(any(mtcars$cyl[expected] == 8))
  found <- representatives(mtcars, 4, include = "Valiant", exclude = mtcars$cyl == 8)
  expect_identical(found$indices, expected)
  expect_length(representatives(x, 2, exclude = logical(60))$indices, 2)
  for (bad in list(0, -1, "Trabant", TRUE, NA_real_)) {
    expect_refused(representatives(mtcars, 4, include = bad), "include", "repsel_invalid_option")
  }
})

test_that("the coefficients rebuild the samples, also after saving", {
  found <- representatives(x, method = "sds", alpha = 1000)
  centred <- scale(x, scale = FALSE)
  expect_lt(max(abs(t(coef(found)) %*% centred[found$support, ] - centred)), 0.1)
  expect_identical(coef(reloaded(found)), coef(found))
  expect_identical(outlier_scores(reloaded(found)), outlier_scores(found))
})

test_that("an outlier scores highest", {
  x[17, ] <- 30
  expect_identical(which.max(outlier_scores(x)), 17L)
})

test_that("bad samples are refused, with their place counted from 1", {
  for (bad in c(NA, NaN, Inf)) {
    x[7, 3] <- bad
    expect_refused(representatives(x, 2), "row 7, column 3")
  }
  expect_refused(representatives(cbind(1:3, c(1L, NA, 3L))), "row 2, column 2")
  expect_refused(representatives(cbind(c(TRUE, FALSE, NA))), "row 3, column 1")
  expect_refused(representatives(data.frame(a = 1:2, b = c(NA, 1L))), "row 1, column 2")
  expect_refused(representatives(iris), "column 'Species'")
  for (bad in list(letters, iris$Species, list(1), NULL, array(0, c(2, 2, 2)))) {
    expect_refused(representatives(bad), "numeric matrix")
  }
  expect_refused(representatives(mtcars[0, ]), "row")
  expect_refused(representatives(mtcars[, 0]), "column")
})

test_that("bad counts and options are refused", {
  for (k in list(0, 61)) expect_refused(representatives(x, k), "from 1 to 60")
  for (k in list(-1, 2.5, NA, Inf, 1:2, "3")) expect_refused(representatives(x, k), "whole number")
  refused <- function(code, message) expect_refused(code, message, "repsel_invalid_option")
  refused(representatives(x, alpah = 2), "did you mean 'alpha'")
  refused(representatives(x, 2, "sds"), "by name")
  refused(representatives(x, method = c("sds", "smrs")), "single string")
  refused(representatives(x, center = NA), "true or false")
  refused(representatives(x, progress = "yes"), "TRUE, FALSE or a function")
})

test_that("a solve that is cut short warns", {
  expect_warning(
    found <- representatives(x, solver = "fista", max_iter = 1, tol = 1e-12),
    class = "repsel_not_converged"
  )
  expect_false(found$converged)
})

test_that("prototypes cover each class and are the samples' nearest picks", {
  found <- prototypes(iris[1:4], 3, iris$Species)
  expect_setequal(found$labels, iris$Species)
  distances <- as.matrix(dist(iris[1:4]))[, found$indices]
  expect_equal(distances[cbind(1:150, found$assignments)], unname(apply(distances, 1, min)))
  expect_equal(found$cost, sum(apply(distances, 1, min)), tolerance = 1e-6)
  expect_identical(prototypes(mtcars, 3, include = "Valiant")$indices[1], c(Valiant = 6L))
  expect_refused(prototypes(x, 2, 1:3), "labels")
  expect_refused(prototypes(x, 2, character()), "labels")
})
