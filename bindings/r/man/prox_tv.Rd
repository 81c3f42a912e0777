\name{prox_tv}
\alias{prox_tv}
\title{Total-Variation Denoising on a Graph}
\description{
  Finds the exact minimiser \eqn{q} of
  \deqn{\frac{1}{2} \|q - z\|^2 + \mathrm{weight} \sum_{ij} w_{ij} |q_i - q_j|,}{
    |q - z|^2 / 2 + weight * sum(w[i, j] * |q[i] - q[j]|),}
  where each edge counts once.
}
\usage{
prox_tv(z, graph, weight = 1, ...)
}
\arguments{
  \item{z}{One value for each node, or a matrix or data frame with one row for each node. Each
    column is a problem of its own.}
  \item{graph}{A graph, in any form that \code{\link{weighted_graph}} takes.}
  \item{weight}{How strongly neighbours are drawn together.}
  \item{...}{\code{threads} and \code{progress}; see \link{repsel-package}.}
}
\value{A vector or a matrix, with the shape, names and other attributes of \code{z}.}
\examples{
chain <- data.frame(from = 1:99, to = 2:100)
plot(Nile)
lines(prox_tv(Nile, chain, weight = 1000), col = 2)
}
