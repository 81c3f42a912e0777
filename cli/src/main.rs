//! The `repsel` command: reads files, calls the library, and prints the result.

mod arguments;
mod input;
mod keyframes;
mod output;
mod progress;
mod rows;
mod video;

use std::io;
use std::process::ExitCode;

use clap::Command;
use repsel::ErrorKind;

/// The status that clap gives to a wrong command line.
const USAGE: u8 = 2;

fn main() -> ExitCode {
    let matches = Command::new("repsel")
        .about("Finds the samples that matter, in a video or a table")
        .version(env!("CARGO_PKG_VERSION"))
        .max_term_width(120)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(keyframes::command())
        .subcommands(rows::commands())
        .get_matches();
    let outcome = match matches.subcommand() {
        Some(("keyframes", arguments)) => keyframes::run(arguments),
        Some(("select", arguments)) => rows::select(arguments),
        Some(("prototypes", arguments)) => rows::prototypes(arguments),
        Some(("deduplicate", arguments)) => rows::deduplicate(arguments),
        _ => unreachable!("clap requires one of the subcommands"),
    };
    outcome.map_or_else(report, |()| ExitCode::SUCCESS)
}

fn report(error: anyhow::Error) -> ExitCode {
    // A reader such as `head` has all that it wants.
    if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    match error.downcast_ref().map(repsel::Error::kind) {
        Some(ErrorKind::InvalidOption) => USAGE.into(),
        _ => ExitCode::FAILURE,
    }
}
