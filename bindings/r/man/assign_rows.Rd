\name{assign_rows}
\alias{assign_rows}
\alias{predict.repsel_prototypes}
\title{The Nearest of Some Given Rows}
\description{
  \code{assign_rows} finds the nearest row of \code{picks} to each row of \code{x}. \code{predict}
  does so for prototypes, under their metric and their standardising.
}
\usage{
assign_rows(x, picks, ...)

\method{predict}{repsel_prototypes}(object, newdata, type = c("pick", "label"), ...)
}
\arguments{
  \item{x, picks, newdata}{Matrices, dense or sparse, or data frames. Named columns go by name.}
  \item{object}{The result of \code{\link{prototypes}}.}
  \item{type}{Whether to give the nearest pick's position in \code{object$indices}, or its label.}
  \item{...}{\code{threads} and \code{progress} (see \link{repsel-package}). \code{assign_rows} also
    takes \code{metric} and \code{standardize}, or the \code{means} and \code{deviations} to
    standardise by.}
}
\value{
  \code{assign_rows} gives a list of each row's nearest pick, \code{assignments}, and the
  \code{distances} to them. \code{predict} gives a vector.
}
\examples{
assign_rows(cars, cars[c(5, 45), ])$assignments

flowers <- prototypes(iris[1:4], labels = iris$Species, per_class = 2, standardize = TRUE)
predict(flowers, iris[c(1, 51, 101), ], type = "label")
}
