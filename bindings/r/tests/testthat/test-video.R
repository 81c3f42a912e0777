video <- three_shots()
frames <- asplit(video, 4)
shot_of <- function(found) (found$indices - 1L) %/% 20L + 1L
as_raw <- function(x) array(as.raw(x), dim(x))

test_that("each shot gets a keyframe, which stands for its frames", {
  found <- keyframes(video)
  expect_identical(shot_of(found), 1:3)
  expect_identical(found$timestamps, found$indices)
  expect_identical(found$assignments, rep(1:3, each = 20))
  expect_identical(found$shot_starts, c(1L, 21L, 41L))
  expect_length(keyframes(video, 5)$indices, 5)
  expect_length(keyframes(video[, , , 1:20])$indices, 1)
})

test_that("every layout of the same pixels gives the same result", {
  native <- function(frame) {
    bytes <- rbind(matrix(as.raw(aperm(frame, 3:1)), 3), as.raw(255))
    structure(readBin(c(bytes), "integer", 24 * 32), dim = c(24, 32), class = "nativeRaster")
  }
  expected <- keyframes(video)
  layouts <- list(
    as_raw(video), array(as.integer(video), dim(video)), as_raw(aperm(video, c(3, 2, 1, 4))),
    lapply(frames, as_raw), lapply(frames, `storage.mode<-`, "integer"), lapply(frames, native)
  )
  for (layout in layouts) expect_equal(keyframes(layout), expected)
  expect_equal(keyframes(video[, , 3:1, ], format = "bgr"), expected)
})

test_that("grey frames, features and changing sizes are taken", {
  expect_identical(shot_of(keyframes(video[, , 1, ] / 255)), 1:3)
  expect_identical(shot_of(keyframes(t(video[1, , 1, ]))), 1:3)
  expect_identical(shot_of(keyframes(lapply(frames, as.vector))), 1:3)
  frames[41:60] <- lapply(frames[41:60], function(frame) frame[rep(1:24, each = 2), , ])
  expect_identical(shot_of(keyframes(frames)), 1:3)
})

test_that("the range of the values does not matter, and masks are pictures", {
  expect_identical(shot_of(keyframes(8000 + 3 * video)), 1:3)
  expect_identical(shot_of(keyframes(video[, , 1, ] > 127)), 1:3)
})

test_that("weights steer the picks", {
  weights <- replace(rep(1, 60), 47, 1000)
  expect_identical(keyframes(video, 1, weights = weights)$indices, 47L)
  stream <- summarizer()
  for (i in 1:60) push_frame(stream, frames[[i]], weight = weights[i])
  expect_identical(keyframes(stream, 1)$indices, 47L)
  expect_refused(push_frame(stream, frames[[1]], weight = -1), "weight of frame 61")
  expect_refused(keyframes(video, weights = 1:3), "3 weights for 60 frames")
})

test_that("features may be compared by cosine", {
  features <- t(video[1, , 1, ]) * rep(c(1, 50), 30)
  expect_identical(shot_of(keyframes(features, metric = "cosine")), 1:3)
})

test_that("yuv420 shots may differ in either chroma plane alone", {
  luma <- t(video[, , 1, 1])
  yuv <- function(u, v) matrix(as.raw(c(luma, rep(c(u, v), each = 16 * 12))), 32)
  shots <- list(yuv(40, 40), yuv(220, 40), yuv(220, 220))
  expect_identical(shot_of(keyframes(rep(shots, each = 20), format = "yuv420")), 1:3)
  nv12 <- function(u, v) matrix(as.raw(c(luma, rep(c(u, v), 16 * 12))), 32)
  shots <- list(nv12(40, 40), nv12(220, 40), nv12(220, 220))
  expect_identical(shot_of(keyframes(rep(shots, each = 20), format = "nv12")), 1:3)
})

test_that("a summarizer agrees with the one call, and gives back the caller's timestamps", {
  times <- as.POSIXct("2020-01-01", tz = "UTC") + cumsum(rep(c(5, 1), each = 30))
  timed <- summarizer()
  plain <- summarizer()
  for (i in 1:60) {
    push_frame(timed, frames[[i]], times[i])
    push_frame(plain, frames[[i]])
  }
  expected <- keyframes(video, timestamps = times)
  expect_identical(expected$timestamps, times[expected$indices])
  expect_equal(keyframes(timed), expected)
  expect_equal(keyframes(plain, 2), keyframes(video, 2))
  expect_output(print(plain), "60 frames")

  meddle <- function(stage, fraction) push_frame(plain, frames[[1]])
  expect_refused(keyframes(plain, progress = meddle), "while keyframes")
  expect_output(print(push_frame(plain, frames[[1]])), "61 frames")
  expect_refused(keyframes(reloaded(plain)), "cannot be saved")
})

test_that("bad frames are refused by their number", {
  video[2, 3, 1, 4] <- NA
  expect_refused(keyframes(video), "frame 4 .* row 2, column 3")
  expect_refused(keyframes(list(frames[[1]], "clip.mp4")), "frame 2")
  expect_refused(keyframes(list(array(0, c(5, 5, 5)))), "frame 1")
  expect_refused(keyframes(frames, format = "rgba"), "frame 1: .* x 4, not 24 x 32 x 3")
  expect_refused(keyframes(list(matrix(0, 5, 6)), format = "yuv420"), "frame 1")
  expect_refused(keyframes("clip.mp4"), "decoded frames")
  expect_refused(keyframes(list()), "no frames")
  expect_refused(keyframes(summarizer()), "no frames")
  expect_refused(keyframes(frames, timestamps = 1:3), "3 timestamps for 60 frames")
})
