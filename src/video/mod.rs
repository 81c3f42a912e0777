//! Keyframes of a video.
