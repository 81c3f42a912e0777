\name{keyframes}
\alias{keyframes}
\alias{keyframes.default}
\alias{keyframes.repsel_summarizer}
\alias{summarizer}
\alias{push_frame}
\title{The Frames that Sum Up a Video}
\description{
  \code{keyframes} summarises frames that are in memory. For a longer video, make a
  \code{summarizer}, give it one frame at a time with \code{push_frame}, and ask for its
  \code{keyframes} whenever you like. Its memory is bounded.
}
\usage{
keyframes(x, k = NULL, ...)

\method{keyframes}{default}(x, k = NULL, timestamps = NULL, format = NULL, ...)

\method{keyframes}{repsel_summarizer}(x, k = NULL, ...)

summarizer(format = NULL, ...)

push_frame(x, frame, timestamp = NULL)
}
\arguments{
  \item{x}{A summarizer. For \code{keyframes} also a list of frames, an array of three or four
    dimensions with time last, or a matrix or data frame with one frame's features a row.}
  \item{k}{Pick exactly this many. Without it, the count is what the video calls for.}
  \item{frame}{One frame; see below. It is not kept.}
  \item{timestamps, timestamp}{Numbers, dates or times, one for each frame. They are only handed
    back. By default a frame has its number.}
  \item{format}{\code{"gray"}, \code{"rgb"}, \code{"bgr"}, \code{"rgba"}, \code{"bgra"},
    \code{"yuv420"} or \code{"features"}. By default it follows each frame's shape.}
  \item{...}{Options. The keyframes of a summarizer take only the last two.
    \describe{
      \item{\code{radius}}{Scales the distance within which frames of one scene are
        near-duplicates. A lower value gives more keyframes.}
      \item{\code{capacity}}{The most frames that are remembered, and so the largest \code{k}.}
      \item{\code{white}}{The value of a white pixel. By default it is found from the frames.}
      \item{\code{threads}, \code{progress}}{See \link{repsel-package}.}
    }
  }
}
\section{Frames}{
  A frame is raw or numeric, and the size may change along the way. Its shape is the first of these
  that fits:
  \tabular{ll}{
    a vector \tab your own features \cr
    a \code{nativeRaster} \tab colour \cr
    height x width \tab grey \cr
    height x width x channels \tab up to 4 channels, as in \code{\link{as.raster}} \cr
    channels x width x height \tab packed pixels, in the order in which a decoder writes them
  }
  A \code{"yuv420"} frame is a matrix of width x (1.5 * height), filled with the planes Y, U and V
  in the order in which a decoder writes them.
}
\value{
  \code{keyframes} gives a list of class \code{repsel_keyframes}, which has
  \link[=repsel-methods]{methods}.
  \item{indices}{The keyframes' numbers, in time order.}
  \item{timestamps}{Their timestamps.}
  \item{scores}{The share of the selection's row norms held by the frames that each stands for.}
  \item{counts}{The number of frames that each stands for.}
  \item{assignments}{Each frame's keyframe, as a position in \code{indices}.}

  A summarizer is changed in place, and \code{push_frame} returns it invisibly. It cannot be saved.
}
\examples{
shots <- list(volcano, t(volcano), 300 - volcano)
video <- rep(shots, each = 25)
keyframes(video)

stream <- summarizer()
for (i in seq_along(video)) push_frame(stream, video[[i]], timestamp = i / 25)
as.data.frame(keyframes(stream))
}
