\name{similarity_graph}
\alias{similarity_graph}
\alias{dissimilarity_graph}
\title{Graphs of Mutual Nearest and Farthest Neighbours}
\description{
  Joins the rows that are each among the other's nearest, or farthest. These are the two graphs that
  \code{\link{representatives}} uses.
}
\usage{
similarity_graph(x, n_similar = NULL, ...)

dissimilarity_graph(x, n_dissimilar = NULL, ...)
}
\arguments{
  \item{x}{Samples, as for \code{\link{representatives}}.}
  \item{n_similar, n_dissimilar}{The number of neighbours to consider; by default 2 and 3.}
  \item{...}{Options:
    \describe{
      \item{\code{metric}, \code{standardize}}{As for \code{\link{representatives}}.}
      \item{\code{bandwidth}}{The squared distance at which similarity falls to 1/e.}
      \item{\code{neighbors}}{The search: \code{"auto"}, \code{"exact"} or \code{"approximate"}.}
      \item{\code{threads}, \code{progress}}{See \link{repsel-package}.}
    }
  }
}
\value{A \code{\link{weighted_graph}} with one node for each row.}
\examples{
graph <- similarity_graph(scale(USArrests))
graph
head(as.data.frame(graph))
}
