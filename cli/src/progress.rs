//! The progress bar, which is drawn on stderr if that is a terminal.

use std::ops::ControlFlow;

use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use repsel::{Progress, Run};

const STEPS: u64 = 1000;

/// A run that has the threads asked for and reports to a bar. Dropping it clears the bar.
pub fn start(arguments: &ArgMatches) -> Run<'static> {
    let run = Run::new().with_threads(arguments.get_one("threads").copied().unwrap_or(0));
    let style = ProgressStyle::with_template("{msg:16} {wide_bar} {percent:>3}% {elapsed}");
    let bar = ProgressBar::new(STEPS)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    if arguments.get_flag("quiet") || bar.is_hidden() {
        return run;
    }
    run.with_progress(move |Progress { stage, fraction }| {
        bar.set_message(stage);
        bar.set_position((fraction * STEPS as f64) as u64);
        ControlFlow::Continue(())
    })
}
