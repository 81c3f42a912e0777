//! The verb `keyframes`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Arg, ArgMatches, Command, value_parser};
use repsel::{KeyframeOptions, Keyframes, Run, Summarizer};
use serde_json::json;

use crate::arguments::{self, count, option_flags, switch, valued};
use crate::output::{self, Cell, counts, numbers};
use crate::progress;
use crate::video::{self, Folder, Video};

/// The options that only feature vectors have.
const NOT_FOR_PICTURES: [&str; 2] = ["metric", "standardize"];

pub fn command() -> Command {
    let file = Arg::new("file").value_name("VIDEO").help("Any video file that FFmpeg reads");
    arguments::verb("keyframes", "Picks the frames that sum up a video", file)
        .arg(count("How many frames to pick [default: as many as the video calls for]"))
        .arg(
            valued("out", "FOLDER", "Write the keyframes as JPEGs, and a contact sheet")
                .short('o')
                .value_parser(value_parser!(PathBuf)),
        )
        .arg(switch("force", "Overwrite pictures that are already in the folder").requires("out"))
        .args(option_flags::<KeyframeOptions>(&NOT_FOR_PICTURES))
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let (path, run) = (arguments::file(arguments), progress::start(arguments));
    let options = arguments::options(arguments, None)?;
    let folder = arguments.get_one::<PathBuf>("out");
    let folder = folder.map(|folder| Folder::new(folder, path, arguments.get_flag("force")));
    let folder = folder.transpose()?;

    let (video, summarizer) = summarize(arguments, options, &run)?;
    let mut found = summarizer.keyframes(arguments.get_one("k").copied(), &run)?;
    found.timestamps = found.indices.iter().map(|&index| video.seconds(index)).collect();
    let files = folder.map(|folder| folder.write(&video, &found.indices, &run)).transpose()?;
    drop(run);

    if let Some(damage) = &video.damage {
        eprintln!("warning: {} may be damaged. FFmpeg says: {damage}", path.display());
    }
    print(&found, files.as_deref(), arguments.get_flag("json"))
}

fn summarize(
    arguments: &ArgMatches,
    mut options: KeyframeOptions,
    run: &Run,
) -> Result<(Video, Summarizer)> {
    let weights = options.weights.take();
    let mut summarizer = Summarizer::new(&options)?;
    let video = video::scan(arguments::file(arguments), run, |frame| {
        let weight = weights.as_ref().and_then(|weights| weights.get(summarizer.count()));
        Ok(summarizer.push_weighted(frame, None, weight.copied().unwrap_or(1.0))?)
    })?;
    let (frames, given) = (summarizer.count(), weights.map(|weights| weights.len()));
    let given = given.unwrap_or(frames);
    ensure!(given == frames, "there are {given} weights for {frames} frames");
    Ok((video, summarizer))
}

fn print(found: &Keyframes, files: Option<&[String]>, as_json: bool) -> Result<()> {
    if as_json {
        let mut fields = json!({
            "indices": found.indices,
            "timestamps": found.timestamps,
            "scores": found.scores,
            "counts": found.counts,
            "shot_starts": found.shot_starts,
            "span_lengths": found.span_lengths,
            "span_keyframes": found.span_keyframes,
        });
        if let Some(files) = files {
            fields["files"] = files.into();
        }
        return output::print_json(&fields);
    }
    let mut columns = vec![
        counts("index", &found.indices),
        numbers("timestamp", &found.timestamps),
        counts("count", &found.counts),
    ];
    if let Some(files) = files {
        columns.push(("file".into(), Box::new(|line| Cell::Text(&files[line]))));
    }
    output::print_csv(&columns, found.indices.len())
}
