//! Results on stdout, as CSV or JSON.

use std::io::{self, BufWriter, Write};

use anyhow::Result;

/// One cell of the output.
pub enum Cell<'a> {
    Number(f64),
    Text(&'a str),
}

/// A column's name, and its cell in each line.
pub type Column<'a> = (String, Box<dyn Fn(usize) -> Cell<'a> + 'a>);

pub fn numbers<'a>(name: &str, values: &'a [f64]) -> Column<'a> {
    (name.into(), Box::new(|line| Cell::Number(values[line])))
}

pub fn counts<'a>(name: &str, values: &'a [usize]) -> Column<'a> {
    (name.into(), Box::new(|line| Cell::Number(values[line] as f64)))
}

pub fn print_csv(columns: &[Column], lines: usize) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let names =
        columns.iter().map(|(name, _)| if is_plain(name) { name.clone() } else { quote(name) });
    writeln!(out, "{}", names.collect::<Vec<_>>().join(","))?;
    for line in 0..lines {
        for (position, (_, cell)) in columns.iter().enumerate() {
            let end = if position + 1 == columns.len() { '\n' } else { ',' };
            match cell(line) {
                Cell::Number(number) => write!(out, "{number}{end}")?,
                Cell::Text(text) => write!(out, "{}{end}", quote(text))?,
            }
        }
    }
    Ok(out.flush()?)
}

/// Text is always quoted. An apostrophe keeps a spreadsheet from running it as a formula.
fn quote(text: &str) -> String {
    let is_number = text.parse().is_ok_and(f64::is_finite);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number;
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}

pub fn print_json(fields: &serde_json::Value) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{fields}")?;
    Ok(out.flush()?)
}
