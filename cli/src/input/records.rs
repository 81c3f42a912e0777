//! Splits a text file into records.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use clap::{Arg, ArgAction, ArgMatches};
use csv::{ReaderBuilder, StringRecord, Trim};
use csv_nose::{Quote, Sniffer};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::number::{Decimal, parse};
use crate::arguments::{switch, valued};

const DELIMITERS: [(&str, u8); 5] =
    [("comma", b','), ("semicolon", b';'), ("tab", b'\t'), ("pipe", b'|'), ("space", b' ')];
const SNIFFED_LINES: usize = 100;

/// What the user says about a CSV file. The rest is inferred.
#[derive(Clone, Default)]
pub struct Dialect {
    pub delimiter: Option<u8>,
    pub decimal: Option<Decimal>,
    pub has_header: Option<bool>,
    /// The columns that are features; if empty, those that look it.
    pub features: Vec<String>,
    /// Columns that must exist, and are not features.
    pub ignored: Vec<String>,
    /// Names that are not features, if there are such columns.
    pub set_aside: Vec<String>,
}

impl Dialect {
    pub fn flags() -> [Arg; 6] {
        let columns = |name, help| {
            valued(name, "COLUMNS", help).value_delimiter(',').action(ArgAction::Append)
        };
        [
            columns("features", "The columns to measure by; the others pass through"),
            columns("ignore", "Columns of numbers that are not features, but pass through"),
            valued("delimiter", "NAME", "What separates the cells")
                .value_parser(DELIMITERS.map(|(name, _)| name)),
            valued("decimal", "NAME", "What marks decimals").value_parser(["point", "comma"]),
            switch("header", "The first row names the columns").conflicts_with("no-header"),
            switch("no-header", "The first row is a sample"),
        ]
        .map(|flag| flag.help_heading("Reading CSV (inferred unless given)"))
    }

    pub fn new(arguments: &ArgMatches) -> Self {
        let text = |name| arguments.try_get_one::<String>(name).ok().flatten().map(String::as_str);
        let delimiter = DELIMITERS.iter().find(|(name, _)| text("delimiter") == Some(name));
        let columns = |name| arguments.get_many(name).into_iter().flatten().cloned().collect();
        let [header, no_header] = ["header", "no-header"].map(|name| arguments.get_flag(name));
        Self {
            delimiter: delimiter.map(|&(_, byte)| byte),
            decimal: text("decimal")
                .map(|name| if name == "comma" { Decimal::Comma } else { Decimal::Point }),
            has_header: (header || no_header).then_some(header),
            features: columns("features"),
            ignored: columns("ignore"),
            set_aside: ["labels", "weights"].into_iter().filter_map(text).map(From::from).collect(),
        }
    }
}

/// Text in the encoding that its byte-order mark names; without one, UTF-8 or else Windows-1252.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let is_utf8 = Encoding::utf8_valid_up_to(bytes) == bytes.len();
    let (text, ..) = if is_utf8 { UTF_8 } else { WINDOWS_1252 }.decode(bytes);
    ensure!(!text.contains('\0'), "it is not text in UTF-8, nor a .npy file; save it as CSV");
    Ok(text)
}

/// A text and what separates its cells.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    text: &'a str,
    delimiter: u8,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, delimiter: Option<u8>) -> Self {
        Self { text, delimiter: delimiter.or_else(|| sniff(text)).unwrap_or(b',') }
    }

    pub fn delimiter_name(&self) -> &'static str {
        DELIMITERS.iter().find(|&&(_, byte)| byte == self.delimiter).map_or("", |(name, _)| name)
    }

    /// The records that hold anything, with their cells trimmed.
    pub fn records(self) -> impl Iterator<Item = StringRecord> + 'a {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(self.delimiter).has_headers(false).flexible(true).trim(Trim::All);
        let records = reader.from_reader(self.text.as_bytes()).into_records();
        records
            .map(|record| record.expect("valid text in memory is always read"))
            .filter(|record| record.iter().any(|cell| !cell.is_empty()))
            .map(
                move |record| {
                    if self.delimiter == b' ' { without_padding(&record) } else { record }
                },
            )
    }

    /// The line of the file, from 1, on which a record starts.
    pub fn line(&self, record: &StringRecord) -> usize {
        let start = self.text.len() - self.text_from(record).len();
        let before = &self.text[..start];
        1 + before.matches('\n').count().max(before.matches('\r').count())
    }

    /// Whether the file's last record has a quote that never closes, and so took in later lines.
    pub fn is_unclosed(&self, last: &StringRecord) -> bool {
        let has_lines = last.iter().any(|cell| cell.contains(['\n', '\r']));
        has_lines && self.text_from(last).matches('"').count() % 2 == 1
    }

    fn text_from(&self, record: &StringRecord) -> &str {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        self.text[start..].trim_start_matches(['\r', '\n'])
    }
}

fn sniff(text: &str) -> Option<u8> {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let sample =
        lines.take(SNIFFED_LINES).map(without_decimal_commas).collect::<Vec<_>>().join("\n");
    let found = Sniffer::new().quote(Quote::Some(b'"')).sniff_bytes(sample.as_bytes()).ok()?;
    DELIMITERS.iter().map(|&(_, byte)| byte).find(|&byte| byte == found.dialect.delimiter)
}

/// The sniffer would take the commas of `1,5;2,5` for the delimiter.
fn without_decimal_commas(line: &str) -> String {
    const OTHERS: [char; 3] = [';', '\t', '|'];
    let standard = |cell: &str| match parse(cell.trim_end_matches(OTHERS).trim(), Decimal::Comma) {
        Some(_) if line.contains(OTHERS) => cell.replace(',', "."),
        _ => cell.into(),
    };
    line.split_inclusive(OTHERS).map(standard).collect()
}

/// Columns that are lined up with spaces have several between them.
fn without_padding(record: &StringRecord) -> StringRecord {
    let mut cells: StringRecord = record.iter().filter(|cell| !cell.is_empty()).collect();
    cells.set_position(record.position().cloned());
    cells
}
