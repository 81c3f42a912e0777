//! Runs `ffmpeg`, and reads its log.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, bail};

const HOW_TO_INSTALL: &str = "reading video needs the program `ffmpeg`, 5.1 or later, on the PATH. \
    Install it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`, or get \
    it from https://ffmpeg.org/download.html";

/// The filter that logs each frame, with its time in microseconds.
pub const LOG_FRAMES: &str = "settb=AVTB,showinfo=checksum=0";

/// A video file, and how many threads may decode it; 0 means one a core.
#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    pub threads: usize,
}

#[derive(Clone, Copy)]
pub struct FrameInfo {
    pub microseconds: i64,
    /// Whether decoding can start here.
    pub is_intra: bool,
}

/// What FFmpeg has said so far.
#[derive(Default)]
pub struct Log {
    pub container: String,
    pub seconds: Option<f64>,
    pub frames: Vec<FrameInfo>,
    pub first_error: Option<String>,
    last_error: Option<String>,
}

impl Input {
    /// Decodes the first video stream, with options for the input and for the output. `read` takes
    /// the output, which has each frame once.
    pub fn decode(
        &self,
        input_options: &[&str],
        output_options: &[&str],
        read: impl FnOnce(&mut BufReader<ChildStdout>, &Mutex<Log>) -> Result<()>,
    ) -> Result<Log> {
        let threads = self.threads.to_string();
        let spawned = Command::new("ffmpeg")
            .args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info"])
            .args(["-threads", &threads, "-filter_threads", "1"])
            .args(input_options)
            .args(["-i".into(), as_url(&self.path)])
            .args(["-map", "0:V:0", "-fps_mode", "passthrough", "-threads", "1"])
            .args(output_options)
            .arg("pipe:1")
            .env("AV_LOG_FORCE_NOCOLOR", "1")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut child = match spawned {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(HOW_TO_INSTALL),
            spawned => spawned.context("ffmpeg cannot be started")?,
        };
        let (output, messages) =
            child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let log = Mutex::new(Log::default());
        let (outcome, was_stopped) = thread::scope(|scope| {
            scope.spawn(|| follow(messages, &log));
            let mut output = BufReader::new(output);
            let outcome = read(&mut output, &log);
            let has_more = output.fill_buf().is_ok_and(|rest| !rest.is_empty());
            (outcome, has_more && child.kill().is_ok())
        });
        let (status, log) = (child.wait()?, log.into_inner()?);
        if !status.success() && !was_stopped {
            match log.failure() {
                Some(cause) => bail!("{cause}"),
                None => bail!("ffmpeg ended with {status}"),
            }
        }
        outcome.map(|()| log)
    }
}

/// With `file:` before it, no name is taken for an option or a protocol.
fn as_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

fn follow(messages: impl Read, log: &Mutex<Log>) {
    for line in BufReader::new(messages).split(b'\n').map_while(Result::ok) {
        log.lock().expect("no holder panics").add(&String::from_utf8_lossy(&line));
    }
}

impl Log {
    fn add(&mut self, line: &str) {
        let after = |label: &str| line.split_once(label).map(|(_, rest)| rest.trim());
        let word_after = |label: &str| after(label)?.split_whitespace().next();
        if let Some(flag) = word_after(" iskey:").filter(|_| line.contains(" pts_time:")) {
            // A frame that has no time of its own takes that of the one before.
            let before = self.frames.last().map_or(0, |frame| frame.microseconds);
            let microseconds =
                word_after(" pts:").and_then(|pts| pts.parse().ok()).unwrap_or(before);
            self.frames.push(FrameInfo { microseconds, is_intra: flag == "1" });
        } else if let Some(message) = after("[error]").or_else(|| after("[fatal]")) {
            // The output's complaints about repeated times are not about the file.
            if !message.contains("to muxer") {
                self.first_error.get_or_insert_with(|| message.into());
                self.last_error = Some(message.into());
            }
        } else if let Some(container) = word_after("[info] Input #0,") {
            self.container = container.into();
        } else if let Some(duration) = word_after("[info]   Duration:") {
            let mut parts = duration.trim_end_matches(',').split(':').map(|part| part.parse().ok());
            self.seconds = parts.try_fold(0.0, |sum, part: Option<f64>| Some(60.0 * sum + part?));
        }
    }

    fn failure(&self) -> Option<String> {
        let (first, last) = self.first_error.as_ref().zip(self.last_error.as_ref())?;
        Some(match first {
            _ if first.contains("fps_mode") => HOW_TO_INSTALL.into(),
            _ if first.contains("matches no streams") => "it has no video stream".into(),
            _ if first == last => format!("FFmpeg cannot read it: {first}"),
            _ => format!("FFmpeg cannot read it: {first}; {last}"),
        })
    }
}
