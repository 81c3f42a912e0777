\name{repsel-package}
\alias{repsel-package}
\alias{repsel}
\docType{package}
\title{Which of These Samples Matter?}
\description{
  \tabular{ll}{
    \code{\link{representatives}} \tab the samples that span a collection, rare kinds included \cr
    \code{\link{prototypes}} \tab the typical samples to label or to train on \cr
    \code{\link{keyframes}} \tab the frames that sum up a video \cr
    \code{\link{bag_classifier}} \tab the instances that explain each bag's label \cr
    \code{\link{similarity_graph}}, \code{\link{prox_tv}} \tab the building blocks
  }
  Samples are rows. Double and raw arrays are read in place; integer and logical arrays and data
  frames are first converted to double.
}
\section{Options}{
  Options go in \code{...}, by their full names. \code{NULL} means the default, and an unknown name
  is an error that suggests a near one. Wherever options are taken, these two are among them:
  \describe{
    \item{\code{threads}}{The most threads to use; by default one a core, or \env{OMP_NUM_THREADS}
      if that is fewer. The picks are the same
      on any number.}
    \item{\code{progress}}{\code{TRUE} or \code{FALSE} for a progress bar or none, or a function of
      the stage's name and the fraction done. By default an interactive call shows a bar after one
      second.}
  }
  An interrupt, or an error in the progress function, cancels the call and then goes on as usual.
  No thread outlives a call, so \code{parallel::mclapply} is safe.
}
\section{Conditions}{
  Errors have the class \code{repsel_error} and one of \code{repsel_invalid_input},
  \code{repsel_invalid_option}, \code{repsel_invalid_model}, \code{repsel_too_large} and
  \code{repsel_internal}. A solve that stops short of its tolerance gives its best result, with a
  warning of class \code{repsel_not_converged}.
}
\examples{
representatives(scale(mtcars), 3, progress = function(stage, fraction) message(stage))
tryCatch(representatives(airquality, 3), repsel_invalid_input = conditionMessage)
}
\keyword{package}
