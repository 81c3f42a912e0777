//! The flags that every verb has, and those that are made from the library's options.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use repsel::run::{OptionInfo, Options, Value};

use crate::input::{Data, Dialect};

/// A verb with its input file and the common flags.
pub fn verb(name: &'static str, about: &'static str, file: Arg) -> Command {
    let threads =
        valued("threads", "N", "How many threads to use [default: one a core, or OMP_NUM_THREADS]");
    Command::new(name).about(about).args([
        file.required(true).value_parser(value_parser!(PathBuf)),
        switch("json", "Print every field of the result, as JSON"),
        switch("quiet", "Print only the result, warnings and errors").short('q'),
        threads.value_parser(value_parser!(usize)),
    ])
}

pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
}

pub fn valued(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value_name).help(help)
}

/// The flag `-k`.
pub fn count(help: &'static str) -> Arg {
    Arg::new("k").short('k').value_name("N").help(help).value_parser(value_parser!(usize))
}

pub fn file(arguments: &ArgMatches) -> &Path {
    arguments.get_one::<PathBuf>("file").expect("the file is required")
}

/// How an option's value is written on a command line.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Switch,
    Word,
    List,
    ListOrMatrix,
}

impl Form {
    /// `None` for a graph, which has no form as text.
    fn of(option: &OptionInfo) -> Option<Self> {
        match option.accepts.as_str() {
            "true or false" => Some(Self::Switch),
            text if text.contains("graph") => None,
            text if text.contains("matrix") => Some(Self::ListOrMatrix),
            text if text.contains("list") => Some(Self::List),
            _ => Some(Self::Word),
        }
    }
}

/// A flag for each of the library's options, but for those `left_out`.
pub fn option_flags<T: Options>(left_out: &[&str]) -> Vec<Arg> {
    let offered = T::describe().into_iter().filter(|option| !left_out.contains(&option.name));
    offered.filter_map(|option| Some(option_flag(&option, Form::of(&option)?))).collect()
}

fn option_flag(option: &OptionInfo, form: Form) -> Arg {
    let OptionInfo { name, accepts, default, help } = option;
    let help = match default.as_str() {
        "" => format!("{help} [{accepts}]"),
        _ => format!("{help} [{accepts}; default: {default}]"),
    };
    let flag = Arg::new(name).long(name.replace('_', "-")).help(help);
    let flag = if name.contains('_') { flag.alias(name) } else { flag };
    let flag = flag.help_heading("Options of the method");
    match form {
        // Without the `=`, the flag would take the name of the file for its value.
        Form::Switch if default == "false" => {
            let flag = flag.num_args(0..=1).require_equals(true).default_missing_value("true");
            flag.value_name("BOOL")
        }
        Form::Switch => flag.value_name("BOOL"),
        Form::Word => flag.value_name("VALUE").allow_negative_numbers(true),
        Form::List | Form::ListOrMatrix => flag.value_name("LIST|FILE"),
    }
}

/// The options that were given. A list may name a column of `data`.
pub fn options<T: Options>(arguments: &ArgMatches, data: Option<&Data>) -> Result<T> {
    let mut options = T::default();
    for option in T::describe() {
        let (name, Some(form)) = (option.name, Form::of(&option)) else { continue };
        let Ok(Some(text)) = arguments.try_get_one::<String>(name) else { continue };
        let value = value(text, form, data).with_context(|| format!("option '{name}'"))?;
        options.set(name, &value)?;
    }
    options.validate()?;
    Ok(options)
}

fn value(text: &str, form: Form, data: Option<&Data>) -> Result<Value> {
    if let Form::Switch | Form::Word = form {
        return Ok(match text.parse::<bool>() {
            Ok(is_on) if form == Form::Switch => Value::Number(is_on.into()),
            _ => text.parse().map_or_else(|_| Value::Text(text.into()), Value::Number),
        });
    }
    let table = data.and_then(Data::table);
    if let Some(numbers) = table.and_then(|table| table.numbers(text)) {
        return numbers.map(Value::Numbers);
    }
    if let Ok(numbers) = text.split(',').map(|entry| entry.trim().parse()).collect() {
        return Ok(Value::Numbers(numbers));
    }
    let path = Path::new(text);
    anyhow::ensure!(path.exists(), "'{text}' is not a list of numbers, a column or a file");
    match (form, data) {
        (Form::ListOrMatrix, Some(data)) => {
            let rows = data.read_alike(path)?;
            Ok(Value::Rows { values: rows.values(), cols: rows.matrix()?.cols() })
        }
        _ => Data::read(path, &Dialect::default())?.list().map(Value::Numbers),
    }
}
