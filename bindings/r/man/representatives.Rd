\name{representatives}
\alias{representatives}
\alias{coef.repsel_selection}
\title{The Samples that Span a Collection}
\description{
  Picks the rows from which all rows are best rebuilt, rare kinds included. To choose typical
  samples to label or to train on, use \code{\link{prototypes}}.
}
\usage{
representatives(x, k = NULL, ...)

\method{coef}{repsel_selection}(object, ...)
}
\arguments{
  \item{x}{A numeric, raw or sparse matrix, or a numeric data frame, with one sample a row; or a
    \code{\link{dist}}. A vector is one column.}
  \item{k}{Pick exactly this many. Without it, the count is what \code{alpha} gives on this data.}
  \item{object}{The result of \code{representatives}.}
  \item{...}{\code{threads} and \code{progress} (see \link{repsel-package}), and for
    \code{representatives} the options below.}
}
\section{Options}{
  \describe{
    \item{\code{method}}{\code{"ssds"} (the default) adds diversity and locality to the sparsity of
      \code{"sds"}; \code{"smrs"} makes each sample's coefficients sum to 1.}
    \item{\code{alpha}}{Larger gives a larger support. \code{lambda1}, \code{lambda2} and
      \code{lambda3} set the weights of sparsity, diversity and locality directly.}
    \item{\code{metric}}{\code{"euclidean"} (the default), \code{"cosine"}, or \code{"precomputed"}
      if \code{x} is a square matrix of distances.}
    \item{\code{standardize}}{Whether to give each column a mean of 0 and a variance of 1 first, as
      columns with different units need.}
    \item{\code{center}}{Whether to subtract the mean sample first, as is the default.}
    \item{\code{n_similar}, \code{n_dissimilar}, \code{bandwidth}, \code{neighbors}}{Shape the two
      graphs; see \code{\link{similarity_graph}}.}
    \item{\code{similarity}, \code{dissimilarity}}{Your own graphs, in any form that
      \code{\link{weighted_graph}} takes.}
    \item{\code{kernel}}{\code{"linear"} (the default), \code{"rbf"}, \code{"chi2"}, or
      \code{"precomputed"} if \code{x} is the kernel matrix. \code{gamma} scales the second and
      third, and \code{landmarks} samples span their space.}
    \item{\code{weights}}{How many samples each row counts for.}
    \item{\code{ranking}}{\code{"coverage"} (the default) shows every separate group and passes over
      junk. The paper's \code{"norm"} and \code{"ratio"}, and \code{"residual"}, order the support.}
    \item{\code{prune}}{Whether to pass over picks within \code{prune_radius} of a better one.}
    \item{\code{reject_outliers}}{Whether to leave outliers out altogether.}
    \item{\code{outlier_rule}}{\code{"auto"}, or \code{"strict"}, under which a distant cluster or a long tail counts
      as outliers too.}
    \item{\code{include}, \code{exclude}}{The rows that must be picked, and those that must not:
      as numbers, row names or a logical vector.}
    \item{\code{solver}, \code{tol}, \code{max_iter}}{\code{"auto"} or \code{"fista"}; the relative
      duality gap to stop at; the most steps to take.}
  }
}
\value{
  A list of class \code{repsel_selection}, which has \link[=repsel-methods]{methods}. Row names are
  kept. It refers to \code{x} without copying it, so \code{saveRDS} saves \code{x} too.
  \item{indices}{The picked rows, best first.}
  \item{scores}{The score by which each pick was ranked.}
  \item{explained}{For each pick, the share of the variance that it and those before it rebuild.}
  \item{assignments}{Each row's nearest pick, as a position in \code{indices}.}
  \item{support}{Every row that the optimum uses, best first.}
  \item{objective, gap, iterations, converged}{How the solve ended. The objective is within the
    share \code{gap} of the optimum.}
  \item{lambda1}{The weight of sparsity that was used.}
  \item{approximate}{Whether the graphs or the kernel were approximated.}

  \code{coef} gives a matrix whose entry \code{[s, j]} is how much row \code{support[s]} contributes
  to row \code{j}.
}
\seealso{\code{\link{outlier_scores}}}
\examples{
cars <- representatives(scale(mtcars), 4)
mtcars[cars$indices, ]
round(coef(cars)[, 1:3], 2)

representatives(scale(mtcars), 4, include = "Valiant", exclude = mtcars$hp > 200)
}
