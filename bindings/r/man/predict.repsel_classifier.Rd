\name{predict.repsel_classifier}
\alias{predict.repsel_classifier}
\title{Classify Bags and Score Their Instances}
\description{Gives the labels, probabilities or log-odds of bags, or those of their instances.}
\usage{
\method{predict}{repsel_classifier}(object, newdata,
        type = c("class", "prob", "score", "instance_prob", "instance_score"),
        bag = NULL, ...)
}
\arguments{
  \item{object}{The result of \code{\link{bag_classifier}}.}
  \item{newdata}{Bags, as a list or as one table. If its columns have names, as those in training
    did, features are found by name and other columns are ignored.}
  \item{type}{Each bag's most probable label, its probabilities or its log-odds; or those of each
    instance. Log-odds do not saturate, so rank instances by them.}
  \item{bag}{For a table, each row's bag or the name of that column; by default the column that was
    named in training.}
  \item{...}{\code{threads} and \code{progress}; see \link{repsel-package}.}
}
\value{
  Labels of the type used in training, or a matrix with one column for each class. Bags are named,
  and are in the order of the list or of \code{sort(unique(bag))}. Instances come as they were
  given: a list with one matrix for each bag, or one matrix in the table's row order.
}
\seealso{\code{\link{witnesses}}}
\examples{
model <- bag_classifier(CO2[c("Plant", "Type", "conc", "uptake")], "Type", bag = "Plant")
predict(model, CO2)
head(predict(model, CO2, type = "prob"))
head(predict(model, CO2, type = "instance_score"))
}
