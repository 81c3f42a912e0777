\name{outlier_scores}
\alias{outlier_scores}
\alias{outlier_scores.default}
\alias{outlier_scores.repsel_selection}
\title{How Far Each Sample Lies Outside the Rest}
\description{Scores each row in robust standard deviations. A typical row scores near 0.}
\usage{
outlier_scores(x, ...)
}
\arguments{
  \item{x}{Samples, as for \code{\link{representatives}}; or its result, whose samples and options
    are then used.}
  \item{...}{The options of \code{\link{representatives}}. With its result, only \code{threads} and
    \code{progress}.}
}
\value{One number for each row, named by the row names.}
\examples{
head(sort(outlier_scores(scale(state.x77)), decreasing = TRUE))
}
