//! The verbs that pick rows of a file: `select`, `prototypes` and `deduplicate`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Arg, ArgMatches, Command, value_parser};
use repsel::{DeduplicateOptions, Deduplication, PrototypeOptions, SelectOptions};
use serde_json::json;

use crate::arguments::{self, count, option_flags, valued};
use crate::input::{Data, Dialect, read_labels};
use crate::output::{self, Column, counts, numbers};
use crate::progress;

pub fn commands() -> [Command; 3] {
    let verb = |name, about| {
        let file = Arg::new("file").value_name("FILE").help("A .npy or CSV file, one sample a row");
        arguments::verb(name, about, file).args(Dialect::flags())
    };
    [
        verb("select", "Picks the rows that span a collection, rare kinds included")
            .arg(count("How many rows to pick [default: as many as alpha gives]"))
            .args(option_flags::<SelectOptions>(&[])),
        verb("prototypes", "Picks typical rows, to label or to train on")
            .arg(count("How many rows to pick").required_unless_present("per_class"))
            .arg(valued("labels", "COLUMN|FILE", "Each row's class; a blank is no label"))
            .args(option_flags::<PrototypeOptions>(&[])),
        verb("deduplicate", "Keeps each row that is not a copy of another")
            .arg(
                valued(
                    "radius",
                    "DISTANCE",
                    "Rows this close are copies [default: 0, exact copies]",
                )
                .allow_negative_numbers(true)
                .value_parser(value_parser!(f64)),
            )
            .arg(
                valued("reference", "FILE", "Also drop each copy of a row of this file")
                    .value_parser(value_parser!(PathBuf)),
            )
            .args(option_flags::<DeduplicateOptions>(&[])),
    ]
}

pub fn select(arguments: &ArgMatches) -> Result<()> {
    let data = read(arguments)?;
    let (k, options) =
        (arguments.get_one("k").copied(), arguments::options(arguments, Some(&data))?);
    let found = repsel::select(data.matrix()?, k, &options, &progress::start(arguments))?;
    let report = found.report;
    if !report.converged {
        eprintln!("warning: the solver stopped early, at a relative gap of {:.1e}", report.gap);
    }
    if arguments.get_flag("json") {
        return output::print_json(&json!({
            "indices": found.indices,
            "scores": found.scores,
            "explained": found.explained,
            "assignments": found.assignments,
            "support": found.support,
            "lambda1": found.lambda1,
            "approximate": found.approximate,
            "objective": report.objective,
            "gap": report.gap,
            "iterations": report.iterations,
            "converged": report.converged,
        }));
    }
    let fields = [numbers("score", &found.scores), numbers("explained", &found.explained)];
    print_rows(&data, &found.indices, fields)
}

pub fn prototypes(arguments: &ArgMatches) -> Result<()> {
    let data = read(arguments)?;
    let k = arguments.get_one("k").copied().unwrap_or(0);
    let options = arguments::options(arguments, Some(&data))?;
    let labels = arguments.get_one::<String>("labels").map(|source| read_labels(source, &data));
    let labels = labels.transpose().context("the labels")?;
    let (x, labels) = (data.matrix()?, labels.as_deref());
    let found = repsel::prototypes(x, k, labels, &options, &progress::start(arguments))?;
    if arguments.get_flag("json") {
        return output::print_json(&json!({
            "indices": found.indices,
            "assignments": found.assignments,
            "weights": found.weights,
            "cost": found.cost,
            "moments": {"means": found.moments.means, "deviations": found.moments.deviations},
            "approximate": found.approximate,
        }));
    }
    print_rows(&data, &found.indices, [numbers("weight", &found.weights)])
}

pub fn deduplicate(arguments: &ArgMatches) -> Result<()> {
    let data = read(arguments)?;
    let radius = arguments.get_one("radius").copied().unwrap_or(0.0);
    let options = arguments::options(arguments, Some(&data))?;
    let reference = arguments.get_one::<PathBuf>("reference").map(|path| data.read_alike(path));
    let reference = reference.transpose()?;
    let (x, reference) = (data.matrix()?, reference.as_ref().map(Data::matrix).transpose()?);
    let found = repsel::deduplicate(x, radius, reference, &options, &progress::start(arguments))?;
    if !arguments.get_flag("quiet") {
        let caveat =
            if found.approximate { "; the search may have missed some copies" } else { "" };
        eprintln!("kept {} of {} rows{caveat}", found.indices.len(), x.rows());
    }
    if arguments.get_flag("json") {
        let or_null = |rows: &[usize]| -> Vec<_> {
            rows.iter().map(|&row| (row != Deduplication::NONE).then_some(row)).collect()
        };
        return output::print_json(&json!({
            "indices": found.indices,
            "assignments": or_null(&found.assignments),
            "matches": or_null(&found.matches),
            "approximate": found.approximate,
        }));
    }
    print_rows(&data, &found.indices, [])
}

fn read(arguments: &ArgMatches) -> Result<Data> {
    let data = Data::read(arguments::file(arguments), &Dialect::new(arguments))?;
    if let Some(table) = data.table().filter(|_| !arguments.get_flag("quiet")) {
        eprintln!("{table}");
    }
    Ok(data)
}

/// Each pick's index and `fields`, and then its row if the data are a table.
fn print_rows<'a>(
    data: &'a Data,
    indices: &'a [usize],
    fields: impl IntoIterator<Item = Column<'a>>,
) -> Result<()> {
    let given = data.table().map(|table| table.columns(indices)).unwrap_or_default();
    let mut columns: Vec<_> = [counts("index", indices)].into_iter().chain(fields).collect();
    for (name, _) in &mut columns {
        while given.iter().any(|(taken, _)| taken == name) {
            name.insert_str(0, "repsel_");
        }
    }
    columns.extend(given);
    output::print_csv(&columns, indices.len())
}
