# R's own containers, as the arrays and counts that the library reads.

is_string <- function(x) is.character(x) && length(x) == 1 && !is.na(x)

is_numbers <- function(x) is.numeric(x) || is.logical(x) || is.raw(x)

# A double or raw matrix or vector. One that is so already is not copied.
as_samples <- function(x, name = "x") {
  if (is.data.frame(x)) x <- table_to_matrix(x, name)
  if (inherits(x, "Matrix")) x <- as.matrix(x)
  if (!is_numbers(x) || length(dim(x)) > 2 || inherits(x, "dist")) {
    hint <- if (is.list(x)) "; t(sapply(x, c)) makes one of a list of images"
    refuse(name, " must be a numeric matrix or data frame, with one sample a row", hint)
  }
  as_readable(x)
}

# The same, but a sparse matrix and a dist stay packed.
as_collection <- function(x, name = "x") {
  if (inherits(x, "sparseMatrix")) {
    x <- Reduce(methods::as, c("dMatrix", "generalMatrix", "RsparseMatrix"), x)
    # The library trusts the slots' lengths.
    methods::validObject(x)
    return(x)
  }
  if (!inherits(x, "dist")) return(as_samples(x, name))
  if (!is.numeric(x) || !isTRUE(length(x) == choose(sample_count(x), 2))) {
    refuse(name, " is a damaged dist: its length does not agree with its Size")
  }
  as_readable(x)
}

# If both name their columns, those of `other` that `x` has, in its order.
with_columns_of <- function(x, other, name) {
  wanted <- distinct_names(colnames(x))
  if (is.null(wanted) || is.null(colnames(other)) || identical(wanted, colnames(other))) return(other)
  lacking <- setdiff(wanted, colnames(other))
  if (length(lacking)) refuse(name, " lacks the column '", lacking[1], "'")
  other[, wanted, drop = FALSE]
}

as_readable <- function(x) {
  # Its bits are stored as doubles, but are not doubles.
  if (inherits(x, "integer64")) x <- `mostattributes<-`(as.double(x), attributes(unclass(x)))
  if (is.integer(x) || is.logical(x)) storage.mode(x) <- "double"
  x
}

table_to_matrix <- function(x, name) {
  x <- as.data.frame(x)
  usable <- vapply(x, is_numbers, NA)
  if (!all(usable)) refuse("column '", names(x)[!usable][1], "' of ", name, " is not numeric")
  # as.matrix() would make text of raw columns, and misread the bits of an integer64.
  unusual <- vapply(x, function(column) is.raw(column) || inherits(column, "integer64"), NA)
  if (any(unusual)) x[unusual] <- lapply(x[unusual], as.double)
  as.matrix(x)
}

sample_count <- function(x) if (inherits(x, "dist")) attr(x, "Size") else NROW(x)

sample_names <- function(x) {
  if (inherits(x, "dist")) attr(x, "Labels") else if (length(dim(x)) == 2) rownames(x) else names(x)
}

# The names, if they tell their things apart.
distinct_names <- function(names) {
  if (!anyDuplicated(names) && !anyNA(names) && all(nzchar(names))) names
}

# Row numbers, named by their rows' names.
name_rows <- function(rows, x) stats::setNames(rows, sample_names(x)[rows])

# Only what a size_t cannot hold is refused here; the library checks the range.
as_count <- function(count, name) {
  is_count <- is.numeric(count) && length(count) == 1 &&
    isTRUE(count >= 0 && count <= 2^53 && count == trunc(count))
  if (!is_count) refuse(name, " must be a single whole number, 1 or more")
  as.double(count)
}

optional_count <- function(count, name) if (!is.null(count)) as_count(count, name)

check_complete <- function(values, name) {
  if (!is.atomic(values) || is.null(values) || NCOL(values) != 1) {
    refuse(name, " must be a vector or a factor")
  }
  # NA may also be a level.
  if (anyNA(levels(values))) values <- as.character(values)
  if (anyNA(values)) refuse(name, " has a missing value at position ", which(is.na(values))[1])
}
