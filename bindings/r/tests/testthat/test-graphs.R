chain <- data.frame(from = 1:3, to = 2:4)
z <- c(a = 0, b = 0, c = 4, d = 4)

test_that("the graphs join mutual nearest and farthest neighbours", {
  x <- scale(USArrests)
  ranks <- apply(as.matrix(dist(x)), 1, rank)
  mutual <- function(is_chosen) is_chosen & t(is_chosen)
  expect_identical(as.matrix(similarity_graph(x, 4)) > 0, mutual(ranks > 1 & ranks <= 5))
  expect_identical(as.matrix(dissimilarity_graph(x, 2)) > 0, mutual(ranks > 48))
})

test_that("the prox is the same for a graph in any form", {
  graph <- weighted_graph(chain)
  dense <- as.matrix(graph)
  for (form in list(chain, graph, reloaded(graph), dense, dense > 0, dense * upper.tri(dense))) {
    expect_equal(prox_tv(z, form), c(a = 0.5, b = 0.5, c = 3.5, d = 3.5))
  }
  expect_equal(prox_tv(cbind(up = z, down = -z), graph, 2), cbind(up = 1 + z / 2, down = -1 - z / 2))
  expect_equal(prox_tv(z, chain[0, ]), z)
  expect_equal(as.matrix(weighted_graph(chain[1, ])), 1 - diag(2))
  expect_equal(as.matrix(weighted_graph(chain[0, ], 2)), matrix(0, 2, 2))
})

test_that("sparse matrices go in and come out", {
  skip_if_not_installed("Matrix")
  sparse <- as_sparse_matrix(chain)
  expect_equal(as.matrix(sparse), as.matrix(weighted_graph(chain)), ignore_attr = TRUE)
  pattern <- Matrix::sparseMatrix(1:3, 2:4, dims = c(4, 4))
  for (form in list(sparse, pattern, methods::as(sparse, "TsparseMatrix"))) {
    expect_equal(prox_tv(z, form), prox_tv(z, chain))
  }
  expect_refused(prox_tv(z, sparse[, 1:3]), "square")
})

test_that("an edited graph takes effect, and leaves the original alone", {
  graph <- edited <- weighted_graph(chain)
  edited$edges$weight <- 2
  expect_equal(prox_tv(z, edited), prox_tv(z, chain, 2))
  expect_equal(prox_tv(z, graph), prox_tv(z, chain))
})

test_that("representatives takes the caller's graphs", {
  x <- random_matrix(40, 3)
  objective <- function(...) representatives(x, tol = 1e-8, ...)$objective
  expect_equal(objective(similarity = similarity_graph(x, 5)), objective(n_similar = 5))
  expect_equal(objective(dissimilarity = chain[0, ]), objective(lambda2 = 0), tolerance = 1e-6)
})

test_that("a bad edge is named, counting from 1", {
  expect_refused(prox_tv(z, cbind(chain, weight = c(1, -1, 1))), "edge \\(2, 3\\)")
  expect_refused(prox_tv(z, cbind(chain, weight = c(1, 1, NA))), "edge \\(3, 4\\)")
  expect_refused(prox_tv(z[1:3], chain), "edge \\(3, 4\\)")
  expect_refused(prox_tv(z, chain - 1), "edge 1")
  expect_refused(prox_tv(z, chain["from"]), "column 'to'")
  expect_refused(prox_tv(z, diag(3)), "3 nodes")
})

test_that("a bad value is named by its place in z", {
  expect_refused(prox_tv(cbind(z, c(1, 1, NA, 1)), chain), "row 3, column 2")
})
