# The levels are not in alphabetical order, and one is unused.
labels <- factor(rep(c("oak", "elm", "ash"), 6), c("oak", "yew", "ash", "elm"))
bags <- stats::setNames(witness_bags(labels), sprintf("b%02d", 1:18))
model <- bag_classifier(bags, labels, tol = 1e-9)
table <- data.frame(id = rep(names(bags), each = 4), do.call(rbind, bags), y = rep(labels, each = 4))

test_that("predictions are in the caller's own labels", {
  expect_identical(predict(model, bags), stats::setNames(labels, names(bags)))
  probabilities <- predict(model, bags, "prob")
  expect_identical(dimnames(probabilities), list(names(bags), c("oak", "ash", "elm")))
  expect_identical(colnames(probabilities)[max.col(probabilities)], as.character(labels))
  expect_equal(predict(model, bags, "score"), qlogis(probabilities))
  accented <- iconv("\u00e9", "UTF-8", "latin1")
  for (pair in list(c(1, -1), c(TRUE, FALSE), 2:1, c("a", "Z"), c(accented, "z"))) {
    y <- rep(pair, 4)
    two <- witness_bags(y)
    expect_identical(predict(bag_classifier(two, y), two), y)
  }
})

test_that("the witness has its bag's highest score", {
  scores <- predict(model, witness_bags(labels, seed = 2), "instance_score")
  best <- mapply(function(bag, label) which.max(bag[, label]), scores, as.character(labels))
  expect_identical(unname(best), rep(1L, 18))
  expect_equal(rowSums(predict(model, bags, "instance_prob")$b07), rep(1, 4))
})

test_that("witnesses count from 1, within a bag or among a table's rows", {
  found <- witnesses(model, bags)
  expect_identical(vapply(found, head, 1L, 1), stats::setNames(rep(1L, 18), names(bags)))
  expect_identical(witnesses(model, table, "id")$b03, 8L + found$b03)
  expect_identical(witnesses(model, bags, label = "elm")$b02, found$b02)
  expect_refused(witnesses(model, bags, label = "yew"), "label")
})

test_that("with one row a bag, labels belong to the rows unless they name their bags", {
  x <- matrix(c(-20:-1, 1:20))
  ids <- sprintf("b%02d", 40:1)
  by_row <- bag_classifier(x, x[, 1] > 0, ids)
  expect_identical(predict(by_row, list(matrix(-9), matrix(9))), c(FALSE, TRUE))
  by_name <- bag_classifier(x, rev(stats::setNames(x[, 1] > 0, ids)), ids)
  expect_identical(by_name$cache$bytes, by_row$cache$bytes)
})

test_that("a model that version 0.1.0 stored predicts the same, and its file keeps the columns", {
  stored <- readRDS(test_path("stored", "classifier-0.1.0.rds"))
  expect_equal(predict(stored$model, stored$data, "prob"), stored$probabilities, tolerance = 1e-12)
  expect_output(print(summary(stored$model)), "bag classifier")
  expect_identical(witnesses(stored$model, stored$data)$b[1], 4L)
  file <- tempfile()
  write_bag_classifier(stored$model, file)
  found <- predict(read_bag_classifier(file), rev(stored$data), "prob", bag = "part")
  expect_equal(found[, c("sound", "faulty")], stored$probabilities, tolerance = 1e-12)
})

test_that("a shuffled table gives the same model as the list", {
  set.seed(1)
  rows <- sample(72)
  shuffled <- table[rows, ]
  features <- shuffled[c("u", "v", "w")]
  by_name <- rev(stats::setNames(labels, names(bags)))
  models <- list(
    bag_classifier(shuffled, "y", "id", tol = 1e-9),
    bag_classifier(features, shuffled$y, shuffled$id, tol = 1e-9),
    bag_classifier(as.matrix(features), labels, factor(shuffled$id), tol = 1e-9),
    bag_classifier(features, by_name, shuffled$id, tol = 1e-9),
    bag_classifier(bags, by_name, tol = 1e-9)
  )
  for (other in models) {
    expect_equal(predict(other, bags, "prob"), predict(model, bags, "prob"), tolerance = 1e-4)
  }
  expect_identical(predict(models[[1]], shuffled[5:1]), predict(model, bags))
  expect_identical(models[[1]]$selected$bag, shuffled$id[models[[1]]$selected$row])
  stacked <- do.call(rbind, predict(model, bags, "instance_score"))
  found <- predict(model, shuffled, "instance_score", bag = "id")
  expect_equal(found, `rownames<-`(stacked[rows, ], rows))
})

test_that("each bag of a list is matched by column name, and keeps its row names", {
  mixed <- list(bags[[1]][, 3:1], data.frame(note = "new", bags[[2]]), unname(bags[[3]]))
  expect_identical(predict(model, mixed, "prob"), predict(model, unname(bags[1:3]), "prob"))
  rownames(bags$b02) <- letters[1:4]
  scores <- predict(model, bags, "instance_score")
  expect_identical(dimnames(scores$b02), list(letters[1:4], c("oak", "ash", "elm")))
})

test_that("tables count from 1 and hold labels", {
  weights <- coef(model)
  expect_identical(weights$row, (match(weights$bag, names(bags)) - 1L) * 4L + weights$instance)
  expect_identical(levels(weights$label), levels(labels))
  path <- bag_path(bags, labels, penalty = "l1", steps = 5)
  expect_identical(nrow(path$steps), 5L)
  expect_identical(path$ranking$regularization, path$steps$regularization[path$ranking$step])
  expect_identical(path$ranking$instance[1], 1L)
})

test_that("class weights follow the labels, not the library's order", {
  share <- function(weights) {
    weighted <- bag_classifier(bags, labels, regularization = 100, class_weight = weights)
    colMeans(predict(weighted, bags, "prob"))
  }
  expect_named(which.max(share(c(oak = 20))), "oak")
  expect_equal(share(c(20, 1, 2)), share(c(elm = 2, oak = 20)))
  expect_refused(share(c(fir = 2)), "'fir'", "repsel_invalid_option")
})

test_that("tuning and nested cross-validation run on the caller's grid", {
  tuned <- bag_classifier_cv(table, "y", "id", regularization = c(1, 0.1), mu = 0.5, gamma = 0.2)
  expect_setequal(tuned$settings$regularization, c(1, 0.1))
  expect_identical(predict(tuned, table), predict(model, bags))
  held_out <- cross_validate_bags(bags, labels, outer_folds = 3, folds = 2, mu = 0.5)
  expect_setequal(held_out$fold, 1:3)
  expect_identical(held_out$label, labels[match(held_out$bag, names(bags))])
  expect_identical(held_out$correct, held_out$predicted == held_out$label)
})

test_that("a saved model predicts the same in a new process", {
  file <- tempfile()
  saveRDS(list(model = model, bags = bags), file)
  output <- in_new_process(bquote(with(readRDS(.(file)), {
    saveRDS(list(predict(model, bags), predict(model, bags, "prob"), coef(model)), .(file))
  })))
  expect_identical(output, character())
  expected <- list(predict(model, bags), predict(model, bags, "prob"), coef(model))
  expect_identical(readRDS(file), expected)
})

test_that("a model file loads, and a damaged one is refused", {
  file <- tempfile()
  write_bag_classifier(model, file)
  found <- predict(read_bag_classifier(file), bags, "prob")
  expect_identical(found[, c("oak", "ash", "elm")], predict(model, bags, "prob"))
  bytes <- readBin(file, "raw", file.size(file))
  for (damaged in list(raw(), head(bytes, -1), replace(bytes, 100, !bytes[100]))) {
    expect_error(read_bag_classifier(damaged), class = "repsel_invalid_model")
  }
  expect_refused(read_bag_classifier(tempfile()), "no file")
})

test_that("bad bags and labels are refused by name", {
  with_bag <- function(bag) replace(bags, 3, list(bag))
  expect_refused(bag_classifier(with_bag(bags[[3]][0, ]), labels), "bag 3")
  expect_refused(bag_classifier(with_bag(NULL), labels), "bag 3")
  expect_refused(bag_classifier(with_bag(bags[[3]][1, ]), labels), "bag 3.*drop = FALSE")
  expect_refused(bag_classifier(with_bag(replace(bags[[3]], 6, NA)), labels), "bag 3.*row 2")
  expect_refused(bag_classifier(list(), character()), "bag")
  expect_refused(bag_classifier(bags, rep("oak", 18)), "one class")
  expect_refused(bag_classifier(bags, labels[-1]), "18 bags but 17 labels")
  expect_refused(bag_classifier(bags, replace(labels, 2, NA)), "position 2")
  expect_refused(bag_classifier(bags, addNA(replace(labels, 2, NA))), "position 2")
  expect_refused(bag_classifier(table, "y"), "'bag'")
  expect_refused(bag_classifier(table, "y", "name"), "no column 'name'")
  expect_refused(bag_classifier(table[2:4], labels, 1:5), "72 rows but 5")
  expect_refused(bag_classifier(table[1:4], replace(table$y, 6, "ash"), "id"), "rows 5 and 6")
  expect_refused(predict(model, list(bags[[1]][, 1:2])), "feature 'w'")
  expect_refused(predict(model, list(diag(2))), "features")
})
