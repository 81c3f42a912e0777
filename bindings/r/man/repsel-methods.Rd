\name{repsel-methods}
\alias{repsel-methods}
\alias{print.repsel_selection}
\alias{summary.repsel_selection}
\alias{plot.repsel_selection}
\alias{print.repsel_prototypes}
\alias{summary.repsel_prototypes}
\alias{plot.repsel_prototypes}
\alias{print.repsel_keyframes}
\alias{summary.repsel_keyframes}
\alias{plot.repsel_keyframes}
\alias{print.repsel_classifier}
\alias{summary.repsel_classifier}
\alias{plot.repsel_classifier}
\alias{print.repsel_path}
\alias{summary.repsel_path}
\alias{plot.repsel_path}
\alias{as.data.frame.repsel_selection}
\alias{as.data.frame.repsel_prototypes}
\alias{as.data.frame.repsel_keyframes}
\alias{print.repsel_summary}
\title{Print, Summarise and Plot Results}
\description{
  Every result has \code{print}, \code{summary} and \code{plot}. Picks also have
  \code{as.data.frame}, with one row a pick: its \code{index}, and in \code{size} the number of
  samples that it stands for.
  \tabular{ll}{
    \strong{result} \tab \strong{plot} \cr
    \code{\link{representatives}}, \code{\link{prototypes}} \tab the samples on two principal axes,
      coloured by their nearest pick \cr
    \code{\link{keyframes}} \tab the frames that each keyframe stands for, along time \cr
    \code{\link{bag_classifier}} \tab the weights of the training instances \cr
    \code{\link{bag_path}} \tab the number of instances kept at each step
  }
}
\usage{
\method{plot}{repsel_selection}(x, ...)

\method{summary}{repsel_selection}(object, ...)

\method{print}{repsel_summary}(x, rows = 10, digits = 4, ...)
}
\arguments{
  \item{x, object}{A result, or its summary.}
  \item{rows, digits}{The most rows to show of each table, and the significant digits.}
  \item{...}{For \code{plot}, graphical parameters such as \code{main}.}
}
\value{
  \code{summary} gives a list of a \code{heading} and \code{tables}. \code{print} and \code{plot}
  return their argument invisibly.
}
\examples{
states <- representatives(scale(USArrests), 5)
summary(states)
plot(states, main = "Five states that span the rest")
}
