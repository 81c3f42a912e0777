# Graphs, and the total-variation prox on them.

similarity_graph <- function(x, n_similar = NULL, ...) {
  x <- as_collection(x)
  options <- list(n_similar = n_similar, ...)
  graph <- with_options(options, function(handle) .Call(C_similarity_graph, x, handle))
  new_graph(graph, sample_count(x), sample_names(x))
}

dissimilarity_graph <- function(x, n_dissimilar = NULL, ...) {
  x <- as_collection(x)
  options <- list(n_dissimilar = n_dissimilar, ...)
  graph <- with_options(options, function(handle) .Call(C_dissimilarity_graph, x, handle))
  new_graph(graph, sample_count(x), sample_names(x))
}

weighted_graph <- function(x, nodes = NULL) {
  if (inherits(x, "repsel_graph")) return(x)
  if (!is.data.frame(x)) return(new_graph(graph_handle(x), nrow(x), rownames(x)))
  if (is.null(nodes)) nodes <- max(edge_ends(x, "from"), edge_ends(x, "to"), 0)
  new_graph(graph_handle(x, nodes), nodes, NULL)
}

new_graph <- function(handle, nodes, names) {
  edges <- list2DF(.Call(C_graph_edges, handle))
  graph <- list(nodes = nodes, edges = edges)
  cache <- new_cache(handle = handle, source = graph)
  structure(c(graph, list(node_names = names, cache = cache)), class = "repsel_graph")
}

# The handle of a graph in any form. A table of edges does not say how many `nodes` there are.
graph_handle <- function(graph, nodes) {
  if (inherits(graph, "repsel_graph")) {
    remake <- function() graph_handle(graph$edges, graph$nodes)
    # An edited graph shares its cache with the original.
    is_edited <- !identical(graph$cache$source, unclass(graph)[c("nodes", "edges")])
    return(if (is_edited) remake() else live_handle(graph$cache, remake()))
  }
  if (is.data.frame(graph)) return(edges_handle(graph, nodes))
  if (inherits(graph, "sparseMatrix")) return(sparse_handle(graph))
  if (length(dim(graph)) != 2) {
    refuse("a graph must be a repsel graph, a square matrix or a data frame of edges")
  }
  weights <- as_samples(graph, "a graph's matrix")
  interruptibly(function(options) .Call(C_graph_from_matrix, weights, options))
}

interruptibly <- function(routine) with_options(list(progress = FALSE), routine)

edges_handle <- function(edges, nodes) {
  weights <- if ("weight" %in% names(edges)) as.double(edge_column(edges, "weight"))
  from <- edge_ends(edges, "from")
  to <- edge_ends(edges, "to")
  nodes <- as_count(nodes, "nodes")
  interruptibly(function(options) .Call(C_graph_from_edges, nodes, from, to, weights, options))
}

edge_column <- function(edges, name) {
  column <- edges[[name]]
  if (!is.numeric(column) || length(column) != nrow(edges)) {
    refuse("a data frame of edges needs a numeric column '", name, "'")
  }
  column
}

edge_ends <- function(edges, name) {
  ends <- edge_column(edges, name)
  bad <- which(is.na(ends) | ends < 1 | ends > .Machine$integer.max | ends != trunc(ends))
  if (length(bad)) {
    refuse("edge ", bad[1], " has the end ", ends[bad[1]], "; nodes are whole numbers from 1")
  }
  as.integer(ends)
}

sparse_handle <- function(weights) {
  if (nrow(weights) != ncol(weights)) {
    refuse("a graph's matrix must be square, not ", nrow(weights), " x ", ncol(weights))
  }
  weights <- methods::as(methods::as(weights, "CsparseMatrix"), "dMatrix")
  # The library trusts the slots' lengths.
  methods::validObject(weights)
  interruptibly(function(options) .Call(C_graph_from_sparse, weights@p, weights@i, weights@x, options))
}

as.data.frame.repsel_graph <- function(x, ...) x$edges

as.matrix.repsel_graph <- function(x, ...) {
  weights <- matrix(0, x$nodes, x$nodes, dimnames = graph_dimnames(x))
  ends <- cbind(x$edges$from, x$edges$to)
  weights[rbind(ends, ends[, 2:1])] <- x$edges$weight
  weights
}

as_sparse_matrix <- function(graph) {
  graph <- weighted_graph(graph)
  Matrix::sparseMatrix(
    graph$edges$from, graph$edges$to, x = graph$edges$weight,
    dims = rep(graph$nodes, 2), dimnames = graph_dimnames(graph), symmetric = TRUE
  )
}

graph_dimnames <- function(graph) if (!is.null(graph$node_names)) rep(list(graph$node_names), 2)

prox_tv <- function(z, graph, weight = 1, ...) {
  z <- as_samples(z, "z")
  if (!is.numeric(weight) || length(weight) != 1) refuse("weight must be a single number")
  graph <- graph_handle(graph, NROW(z))
  with_options(list(...), function(handle) .Call(C_prox_tv, z, graph, weight, handle))
}
