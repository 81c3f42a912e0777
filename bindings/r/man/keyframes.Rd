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

push_frame(x, frame, timestamp = NULL, weight = 1)
}
\arguments{
  \item{x}{A summarizer. For \code{keyframes} also a list of frames, an array of three or four
    dimensions with time last, or a matrix or data frame with one frame's features a row.}
  \item{k}{Pick exactly this many. Without it, the count is what the video calls for.}
  \item{frame}{One frame; see below. It is not kept.}
  \item{timestamps, timestamp}{Numbers, dates or times, one for each frame. They are only handed
    back. By default a frame has its number.}
  \item{format}{\code{"gray"}, \code{"rgb"}, \code{"bgr"}, \code{"rgba"}, \code{"bgra"},
    \code{"yuv420"}, \code{"nv12"} or \code{"features"}. By default it follows each frame's shape.}
  \item{weight}{How much the frame counts, such as its relevance. Keyframes are drawn to heavy
    frames, and one of weight 0 is picked only when no other is left.}
  \item{...}{Options. The keyframes of a summarizer take only the last two.
    \describe{
      \item{\code{radius}}{Scales how much a shot must change to get another keyframe. A lower
        value gives more.}
      \item{\code{capacity}}{The most frames that are remembered, and so the largest \code{k}.}
      \item{\code{weights}}{For frames that are in memory, the \code{weight} of each.}
      \item{\code{metric}, \code{standardize}}{For your own features: \code{"euclidean"} or
        \code{"cosine"}, and whether each feature is first scaled to a variance of 1.}
      \item{\code{white}}{The difference between black and white, against which faint changes are
        judged. By default it is the range of the frames.}
      \item{\code{threads}, \code{progress}}{See \link{repsel-package}.}
    }
  }
}
\section{Frames}{
  A frame is raw, logical or numeric, in any range, and the size may change along the way. Its shape is the first of these
  that fits:
  \tabular{ll}{
    a vector \tab your own features \cr
    a \code{nativeRaster} \tab colour \cr
    height x width \tab grey \cr
    height x width x channels \tab up to 4 channels, as in \code{\link{as.raster}} \cr
    channels x width x height \tab packed pixels, in the order in which a decoder writes them
  }
  A \code{"yuv420"} frame is a matrix of width x (1.5 * height), filled with the planes Y, U and V
  in the order in which a decoder writes them. In \code{"nv12"}, U and V come by turns.
}
\value{
  \code{keyframes} gives a list of class \code{repsel_keyframes}, which has
  \link[=repsel-methods]{methods}.
  \item{indices}{The keyframes' numbers, in time order.}
  \item{timestamps}{Their timestamps.}
  \item{scores}{The share of the selection's row norms held by the frames that each stands for.}
  \item{counts}{The number of frames that each stands for.}
  \item{assignments}{Each frame's keyframe, as a position in \code{indices}.}
  \item{shot_starts}{The number of the first frame of each shot.}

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
