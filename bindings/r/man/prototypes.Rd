\name{prototypes}
\alias{prototypes}
\title{Typical Samples}
\description{Picks exactly \code{k} typical rows, to label or to train on.}
\usage{
prototypes(x, k = NULL, labels = NULL, ...)
}
\arguments{
  \item{x}{Samples, as for \code{\link{representatives}}.}
  \item{k}{The number to pick, unless there is \code{per_class}.}
  \item{labels}{Each row's class, as a factor or any vector. The picks then suit a classifier, and
    every class gets one if \code{k} allows. \code{NA} is a row with no label.}
  \item{...}{Options:
    \describe{
      \item{\code{metric}, \code{standardize}}{As for \code{\link{representatives}}.}
      \item{\code{weights}}{How much each row counts.}
      \item{\code{include}}{The rows that must be picked, such as those labelled already: as
        numbers, row names or a logical vector.}
      \item{\code{exclude}}{The rows that must not be picked, in the same forms.}
      \item{\code{per_class}}{How many to pick of each class: one number, or one for each level, in
        their order or by name.}
      \item{\code{like}}{Examples that the picks should resemble: rows of \code{x} in the same
        forms, or a matrix or data frame of other rows.}
      \item{\code{neighbor_graph}}{\code{FALSE} for plain k-medoids.}
      \item{\code{search}}{\code{"exact"} tries every row as a pick; \code{"auto"} does so only
        where there are few enough.}
      \item{\code{threads}, \code{progress}}{See \link{repsel-package}.}
    }
  }
}
\value{
  A list of class \code{repsel_prototypes}, which has \link[=repsel-methods]{methods}. Row names are
  kept.
  \item{indices}{The picked rows: those included, then the rest by falling weight.}
  \item{assignments}{Each row's nearest pick, as a position in \code{indices}.}
  \item{weights}{The total weight, or the number, of the rows assigned to each pick.}
  \item{cost}{The weighted sum of the distances from the rows to their nearest picks.}
  \item{approximate}{Whether only some rows were tried as picks.}
  \item{means, deviations}{What \code{standardize} subtracted and divided by.}
  \item{labels}{The picks' labels, if any were given.}
}
\seealso{\code{\link{predict.repsel_prototypes}}}
\examples{
flowers <- prototypes(iris[1:4], 6, labels = iris$Species)
summary(flowers)
table(iris$Species, nearest = flowers$labels[flowers$assignments])
}
