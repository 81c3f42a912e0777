\name{witnesses}
\alias{witnesses}
\title{Find the Instances that Explain a Bag's Label}
\description{Ranks the instances of each bag, whether it was used in training or is new.}
\usage{
witnesses(model, x, bag = NULL, label = NULL, ...)
}
\arguments{
  \item{model}{The result of \code{\link{bag_classifier}}.}
  \item{x, bag}{Bags, as for \code{\link[=predict.repsel_classifier]{predict}}.}
  \item{label}{The label to explain. By default the one predicted for each bag or, if only one of
    two classes holds witnesses, that one.}
  \item{...}{\code{threads} and \code{progress}; see \link{repsel-package}.}
}
\value{
  A list with a vector for each bag, the best explanation first. It holds positions in the bag or,
  for a table, its rows.
}
\examples{
model <- bag_classifier(CO2[c("Plant", "Type", "conc", "uptake")], "Type", bag = "Plant")
CO2[sapply(witnesses(model, CO2), head, 1), ]
}
