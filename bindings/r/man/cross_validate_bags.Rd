\name{cross_validate_bags}
\alias{cross_validate_bags}
\title{Nested Cross-Validation of a Bag Classifier}
\description{
  Predicts each fold by a \code{\link{bag_classifier_cv}} that is tuned and trained on the others.
}
\usage{
cross_validate_bags(x, y, bag = NULL, ...)
}
\arguments{
  \item{x, y, bag}{As for \code{\link{bag_classifier}}.}
  \item{...}{\code{outer_folds}, and the options of \code{\link{bag_classifier_cv}}.}
}
\value{
  A data frame of \code{bag}, \code{fold}, \code{label}, \code{predicted}, \code{correct},
  \code{probability} (of the true label) and \code{converged}. A bag that is alone in its class is
  left out. The mean of \code{correct} estimates the accuracy on new bags.
}
\examples{
plants <- CO2[c("Plant", "Type", "conc", "uptake")]
held_out <- cross_validate_bags(plants, "Type", bag = "Plant", outer_folds = 3, folds = 2)
mean(held_out$correct)
}
