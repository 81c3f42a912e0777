//! The first pass: every frame, small, and its time.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use repsel::{Frame, Matrix, Run};

use super::ffmpeg::{FrameInfo, Input, LOG_FRAMES, Log};

/// The summariser samples far fewer pixels than these, and whole frames are slow to pipe. Deep
/// video keeps 12 bits.
const SHRINK: &str = "scale='min(iw,480)':'min(ih,360)':flags=area,format=yuv420p|yuv420p12le";

/// What the first pass learns about a file.
pub struct Video {
    pub(super) input: Input,
    pub(super) container: String,
    pub(super) frames: Vec<FrameInfo>,
    /// The first error that FFmpeg decoded past.
    pub damage: Option<String>,
}

impl Video {
    /// When a player shows a frame.
    pub fn seconds(&self, index: usize) -> f64 {
        self.frames[index].microseconds as f64 / 1e6
    }
}

/// Hands each frame of a file to `push`.
pub fn scan(path: &Path, run: &Run, mut push: impl FnMut(Frame) -> Result<()>) -> Result<Video> {
    let name = || path.display().to_string();
    let is_file = path.metadata().with_context(name)?.is_file();
    ensure!(is_file, "{} is a folder or a pipe, not a video file", name());
    let (input, mut count) =
        (Input { path: path.into(), threads: run.thread_limit().unwrap_or(0) }, 0);
    let filters = format!("{SHRINK},{LOG_FRAMES}");
    let output = ["-vf", &filters, "-strict", "unofficial", "-f", "yuv4mpegpipe"];
    // Turning a phone's frames upright would take time, and show the summariser nothing new.
    let log = input.decode(&["-noautorotate"], &output, |output, log| {
        read_frames(output, |frame| {
            count += 1;
            let fraction = log.lock().map_or(0.0, |log| share_read(&log));
            run.progress("reading frames", fraction)?;
            push(frame)
        })
    });
    let Log { container, frames, first_error, .. } = log.with_context(name)?;
    ensure!(frames.len() == count, "FFmpeg gave {} times for {count} frames", frames.len());
    Ok(Video { input, container, frames, damage: first_error })
}

fn share_read(log: &Log) -> f64 {
    let both = log.frames.last().zip(log.seconds);
    both.map_or(0.0, |(frame, seconds)| frame.microseconds as f64 / 1e6 / seconds)
}

fn read_frames(output: &mut impl BufRead, mut push: impl FnMut(Frame) -> Result<()>) -> Result<()> {
    ensure!(!output.fill_buf()?.is_empty(), "it has no frames");
    let mut stream = y4m::decode(output)?;
    let (shape, is_deep) = ([stream.get_height(), stream.get_width()], stream.get_bit_depth() > 8);
    let chroma_shape = shape.map(|side| side.div_ceil(2));
    loop {
        let frame = match stream.read_frame() {
            Err(y4m::Error::EOF) => return Ok(()),
            frame => frame?,
        };
        let planes = [frame.get_y_plane(), frame.get_u_plane(), frame.get_v_plane()];
        let deep_planes = is_deep.then(|| planes.map(as_words));
        let plane = |index: usize, [rows, cols]: [usize; 2]| match &deep_planes {
            Some(planes) => Matrix::from_rows(&planes[index], rows, cols),
            None => Matrix::from_rows(planes[index], rows, cols),
        };
        push(Frame::Yuv([plane(0, shape)?, plane(1, chroma_shape)?, plane(2, chroma_shape)?]))?;
    }
}

fn as_words(bytes: &[u8]) -> Vec<u16> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect()
}
