\name{bag_path}
\alias{bag_path}
\title{The Regularization Path of a Bag Classifier}
\description{
  Solves for a falling sequence of \code{regularization}, and ranks the instances by when they enter
  the model.
}
\usage{
bag_path(x, y, bag = NULL, ...)
}
\arguments{
  \item{x, y, bag}{As for \code{\link{bag_classifier}}.}
  \item{...}{The options of \code{\link{bag_classifier}}. Give \code{regularization} as a vector, or
    \code{steps} for that many values from the data.}
}
\value{
  A list of three data frames, of class \code{repsel_path}, which has
  \link[=repsel-methods]{methods}.
  \item{steps}{For each value, the number of instances selected and how the solve ended.}
  \item{ranking}{The instances in their order of entry.}
  \item{weights}{Every non-zero weight at every step.}
}
\examples{
path <- bag_path(CO2[c("Plant", "Type", "conc", "uptake")], "Type", bag = "Plant", penalty = "l1")
head(path$ranking)
plot(path)
}
