\name{bag_classifier}
\alias{bag_classifier}
\alias{bag_classifier_cv}
\alias{coef.repsel_classifier}
\title{Classify Bags, and Find the Instances that Explain Them}
\description{
  Kernel logistic regression on bags of instances with one label each, which also finds the
  \code{\link{witnesses}} that explain them. \code{bag_classifier_cv} chooses \code{gamma}, \code{mu} and
  \code{regularization} by cross-validation.
}
\usage{
bag_classifier(x, y, bag = NULL, ...)

bag_classifier_cv(x, y, bag = NULL, ...)

\method{coef}{repsel_classifier}(object, ...)
}
\arguments{
  \item{x}{A list with one matrix or data frame for each bag; or, with \code{bag}, a single one.
    Each row is an instance.}
  \item{y}{The labels: a factor, or a character, logical or numeric vector. There is one for each
    bag, matched by name if \code{y} names every bag, and otherwise in the order of the list or of
    \code{sort(unique(bag))}. With \code{bag}, as many labels as rows belong to the rows, and \code{y} may
    name a column of \code{x}.}
  \item{bag}{Each row's bag, in any order, or the name of the column of \code{x} that holds it.}
  \item{object}{A classifier.}
  \item{...}{The options below, and \code{threads} and \code{progress} (see \link{repsel-package}).
    \code{coef} takes none.}
}
\section{Options}{
  \describe{
    \item{\code{penalty}}{\code{"l21"} keeps few instances within each bag, \code{"l1"} few
      instances, \code{"group"} few bags and \code{"l2"} everything. The default, \code{"l2_l21"},
      mixes the first and the last, with the share \code{mu} of \code{"l21"}.}
    \item{\code{regularization}}{What the loss is divided by. By default it comes from the data.}
    \item{\code{kernel}}{\code{"rbf"} (the default), \code{"chi2"}, \code{"linear"}, or
      \code{"precomputed"} if each row holds an instance's kernel values with the training
      instances. \code{gamma} scales the first two.}
    \item{\code{pooling}}{How the instances' scores make their bag's: \code{"softmax"} for rare
      witnesses, \code{"normalized"}, \code{"sum"} or \code{"mean"}. The default, \code{"auto"},
      uses the first, or its mean with the second if that predicts held-out bags better.}
    \item{\code{basis}}{The most training instances that may have a weight: a number, \code{"all"}
      for the exact problem, or \code{"auto"}.}
    \item{\code{calibrate}}{Whether probabilities are calibrated on held-out bags.}
    \item{\code{fit_intercept}, \code{standardize}}{Both are on by default.}
    \item{\code{pca}}{Keeps the principal components that hold this share of the variance.}
    \item{\code{class_weight}}{\code{"balanced"}, or weights that are named by label or are in the
      order of the classes.}
    \item{\code{solver}, \code{tol}, \code{max_iter}}{\code{"auto"} or \code{"fista"}; the relative
      duality gap to stop at; the most steps to take.}
  }
  For \code{bag_classifier_cv}, each of \code{gamma}, \code{mu} and \code{regularization} may be a
  vector of values to try. It also takes:
  \describe{
    \item{\code{folds}, \code{seed}}{The number of stratified folds, and the seed that shuffles
      them. R's own random numbers play no part.}
    \item{\code{average}}{The model is the mean of this many of the best settings.}
  }
}
\value{
  A list of class \code{repsel_classifier}, which has \code{\link[=predict.repsel_classifier]{predict}}
  and other \link[=repsel-methods]{methods}, and survives \code{saveRDS}.
  \item{classes}{The distinct labels.}
  \item{pooling, exact}{The pooling that it uses, and whether every instance could have a weight.}
  \item{selected}{Its basis, the training instances that it keeps, heaviest first: a data frame of
    \code{bag},
    \code{instance} (within the bag), \code{row} (of \code{x}, or of all bags stacked), \code{label}
    (the class that it favours) and \code{weight}.}
  \item{settings}{Those that were tried, best first, with their held-out accuracy.}
  \item{gamma, mu, regularization}{The best setting.}
  \item{n_features, features}{The number of features, and their names if they had any.}
  \item{objective, gap, iterations, converged}{How the solve ended.}

  \code{coef} gives every non-zero weight, in a data frame like \code{selected}.
}
\seealso{\code{\link{bag_path}}, \code{\link{cross_validate_bags}}, \code{\link{write_bag_classifier}}}
\examples{
# Each plant is a bag of seven measurements.
plants <- CO2[c("Plant", "Type", "conc", "uptake")]
model <- bag_classifier(plants, "Type", bag = "Plant")
summary(model)

# The same bags as a list.
bags <- split(CO2[c("conc", "uptake")], CO2$Plant)
origin <- CO2$Type[match(names(bags), CO2$Plant)]
bag_classifier_cv(bags, origin, folds = 3)
}
