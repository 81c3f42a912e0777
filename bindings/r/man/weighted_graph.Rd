\name{weighted_graph}
\alias{weighted_graph}
\alias{as_sparse_matrix}
\alias{as.matrix.repsel_graph}
\alias{as.data.frame.repsel_graph}
\title{Undirected Graphs with Weights}
\description{
  Wherever a graph is taken, a matrix or a data frame of edges serves too. A \code{weighted_graph} is
  checked and prepared once, so it is faster when used again.
}
\usage{
weighted_graph(x, nodes = NULL)

as_sparse_matrix(graph)

\method{as.matrix}{repsel_graph}(x, ...)

\method{as.data.frame}{repsel_graph}(x, ...)
}
\arguments{
  \item{x, graph}{A graph; a square matrix of weights, dense or sparse, symmetric or triangular; or a
    data frame with the columns \code{from}, \code{to} and optionally \code{weight}. Weights must
    not be negative. Self-loops and zero weights are dropped.}
  \item{nodes}{For a data frame, the number of nodes; by default the largest that it names.}
  \item{...}{Not used.}
}
\value{
  \code{weighted_graph} gives a list of class \code{repsel_graph}.
  \item{nodes}{The number of nodes.}
  \item{edges}{A data frame of \code{from}, \code{to} and \code{weight}, with each edge once.}
  \item{node_names}{The row names, if there were any.}

  \code{as.data.frame} gives the edges. \code{as.matrix} and \code{as_sparse_matrix}, which needs the
  package \pkg{Matrix}, give the symmetric matrix of weights.
}
\examples{
chain <- weighted_graph(data.frame(from = 1:3, to = 2:4))
as.matrix(chain)
}
