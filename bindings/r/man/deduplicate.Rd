\name{deduplicate}
\alias{deduplicate}
\title{Samples that are Copies of Another}
\description{
  Keeps each row unless an earlier kept row is within \code{radius}. So no two kept rows lie within
  the radius, and every other row lies within it of its keeper.
}
\usage{
deduplicate(x, radius = 0, reference = NULL, ...)
}
\arguments{
  \item{x}{Samples, as for \code{\link{representatives}}.}
  \item{radius}{The greatest distance between copies; 0 finds exact ones. Under the cosine metric, a
    similarity \code{s} is the radius \code{sqrt(2 - 2 * s)}.}
  \item{reference}{Other samples. Rows of \code{x} within the radius of one are dropped too.}
  \item{...}{Options:
    \describe{
      \item{\code{metric}, \code{standardize}}{As for \code{\link{representatives}}.}
      \item{\code{weights}}{Of two copies, the heavier is kept.}
      \item{\code{search}}{\code{"exact"} compares every pair; \code{"auto"} does so up to 200,000
        distinct rows.}
      \item{\code{threads}, \code{progress}}{See \link{repsel-package}.}
    }
  }
}
\value{
  A list:
  \item{indices}{The rows to keep, rising.}
  \item{assignments}{Each row's keeper, as a position in \code{indices}, or \code{NA} if the row has
    a match.}
  \item{matches}{With \code{reference}, its first row within the radius of each row, or \code{NA}.}
  \item{approximate}{Whether some copies may have been missed.}
}
\examples{
nrow(iris) - length(deduplicate(iris[1:4])$indices)
deduplicate(USArrests, 1.5, standardize = TRUE)$indices
}
