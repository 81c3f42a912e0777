cars_table <- as.matrix(mtcars)

test_that("metrics match R's own scaling and distances", {
  unit <- cars_table / sqrt(rowSums(cars_table^2))
  for (verb in list(representatives, prototypes)) {
    expect_identical(verb(mtcars, 5, standardize = TRUE)$indices, verb(scale(mtcars), 5)$indices)
    expect_identical(verb(mtcars, 5, metric = "cosine")$indices, verb(unit, 5)$indices)
    expect_identical(verb(dist(unit), 5)$indices, verb(unit, 5)$indices)
    square <- verb(as.matrix(dist(unit)), 5, metric = "precomputed", include = "Valiant")
    expect_identical(square$indices, verb(dist(unit), 5, include = "Valiant")$indices)
  }
  expect_equal(as.matrix(similarity_graph(dist(mtcars))), as.matrix(similarity_graph(mtcars)))
  expect_named(outlier_scores(eurodist), labels(eurodist))
  broken <- dist(cars)
  broken[3] <- NA
  expect_refused(prototypes(broken, 2), "row 1, column 4")
  expect_refused(prototypes(structure(1:2, Size = 9L, class = "dist"), 2), "damaged")
})

test_that("sparse matrices give the answers of dense ones", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  texts <- Matrix::rsparsematrix(200, 900, 0.01, dimnames = list(paste0("text", 1:200), NULL))
  for (form in list(texts, methods::as(texts, "TsparseMatrix"), texts != 0, Matrix::crossprod(texts))) {
    expect_equal(similarity_graph(form)$edges, similarity_graph(as.matrix(form))$edges)
  }
  found <- prototypes(texts, 5, metric = "cosine")
  unit <- as.matrix(texts) / sqrt(Matrix::rowSums(texts^2))
  cosines <- unit %*% t(unit[found$indices, ])
  expect_equal(cosines[cbind(1:200, predict(found, texts))], unname(apply(cosines, 1, max)))
  expect_length(representatives(texts, 5)$indices, 5)
  pdf(NULL)
  on.exit(dev.off())
  expect_silent(plot(found))
  expect_silent(plot(prototypes(eurodist, 3)))
})

test_that("prototypes predict new rows by name, in their own units", {
  found <- prototypes(iris[1:4], labels = iris$Species, per_class = 2, standardize = TRUE)
  found <- unserialize(serialize(found, NULL))
  expect_identical(unname(predict(found, iris[1:10, 5:1])), unname(found$assignments[1:10]))
  expect_gt(mean(predict(found, iris, type = "label") == iris$Species), 0.85)
  expect_refused(predict(found, iris[1:3]), "Petal.Width")
  nearest <- assign_rows(c(0, 4, 9), c(10, 1))
  expect_equal(nearest, list(assignments = c(2L, 2L, 1L), distances = c(1, 3, 1)))
})

test_that("prototypes take exclude, per_class, like and missing labels", {
  species <- function(...) c(table(iris$Species[prototypes(iris[1:4], ...)$indices]))
  counts <- function(...) stats::setNames(c(...), levels(iris$Species))
  expect_equal(species(4, exclude = iris$Species != "setosa"), counts(4, 0, 0))
  expect_equal(species(labels = iris$Species, per_class = c(virginica = 3, setosa = 1)), counts(1, 0, 3))
  expect_equal(species(5, like = 1:2), counts(5, 0, 0))
  expect_equal(species(5, like = iris[1:2, 4:1]), counts(5, 0, 0))
  expect_equal(species(3, replace(iris$Species, -1, NA), include = 1), counts(1, 1, 1))
})

test_that("deduplicate agrees with duplicated()", {
  expect_identical(deduplicate(iris[1:4])$indices, which(!duplicated(iris[1:4])))
  found <- deduplicate(c(0, 0.6, 1.2, 7), 1, reference = c(3, 7.5))
  expect_identical(found[1:3], list(
    indices = c(1L, 3L), assignments = c(1L, 1L, 2L, NA), matches = c(NA, NA, NA, 2L)
  ))
})
