//! Finds a table's header and its columns of numbers, from the first records.

use anyhow::{Result, bail, ensure};
use csv::StringRecord;

use super::number::{self, Decimal, is_missing, is_numeric};
use super::records::{Dialect, Source};

/// About this many cells are looked at, and at least `MIN_RECORDS` records.
const SAMPLED_CELLS: usize = 100_000;
const MIN_RECORDS: usize = 50;

pub struct Layout {
    /// The records before the first sample.
    pub skipped: usize,
    pub has_header: bool,
    pub names: Vec<String>,
    pub is_feature: Vec<bool>,
    pub decimal: Option<Decimal>,
}

impl Layout {
    pub fn infer(source: Source, dialect: &Dialect) -> Result<Self> {
        let mut cells = 0;
        let sampled = source.records().enumerate().take_while(|(count, record)| {
            cells += record.len();
            *count < MIN_RECORDS || cells < SAMPLED_CELLS
        });
        let records: Vec<_> = sampled.map(|(_, record)| record).collect();
        ensure!(!records.is_empty(), "it is empty");

        // Titles and the header are at the top, so the later half shows what a sample looks like.
        let later = &records[records.len() / 2..];
        let width = commonest(later.iter().map(StringRecord::len).collect());
        let numeric: Vec<usize> = (0..width).filter(|&col| holds_numbers(later, col)).collect();
        ensure!(records.len() > 1 || !numeric.is_empty(), "it has no rows of numbers");
        let header = find_header(source, &records, (width, &numeric), dialect.has_header)?;
        let skipped = match header {
            Some(position) => position + 1,
            None => records.iter().take_while(|record| is_title(record, width, &numeric)).count(),
        };
        let names = column_names(header.map(|position| &records[position]), width, &numeric);
        let mut named = dialect.ignored.iter().chain(&dialect.features);
        if let Some(unknown) = named.find(|name| !names.contains(name)) {
            bail!("there is no column '{unknown}'; it has {}", listed(&names));
        }

        let samples = &records[skipped..];
        ensure!(!samples.is_empty(), "it has no rows of numbers");
        let is_feature = |(col, name): (usize, &String)| {
            let is_inferred = || {
                let is_code = is_id_name(name) || column(samples, col).any(has_leading_zero);
                !is_code && !is_annotation_name(name) && holds_numbers(samples, col)
            };
            let is_offered =
                dialect.features.contains(name) || dialect.features.is_empty() && is_inferred();
            is_offered && !dialect.ignored.contains(name) && !dialect.set_aside.contains(name)
        };
        let is_feature: Vec<bool> = names.iter().enumerate().map(is_feature).collect();
        let features = || (0..names.len()).filter(|&col| is_feature[col]);
        let cells = || features().flat_map(|col| column(samples, col));
        // Semicolons come from where 1.234 may be a thousand and more.
        let is_in_doubt =
            source.delimiter_name() == "semicolon" || cells().any(|cell| cell.contains(','));
        let decimal = dialect.decimal.or_else(|| number::infer_decimal(cells()));
        let decimal = decimal.or((!is_in_doubt).then_some(Decimal::Point));
        Ok(Self { skipped, has_header: header.is_some(), names, is_feature, decimal })
    }
}

/// The first few names, for a message.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 6;
    let quoted: Vec<_> =
        names.iter().take(SHOWN).map(|name| format!("'{}'", name.as_ref())).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => quoted.join(", "),
        more => format!("{} and {more} more", quoted.join(", ")),
    }
}

/// The position of the header: the fullest record with text where the samples have numbers.
fn find_header(
    source: Source,
    records: &[StringRecord],
    (width, numeric): (usize, &[usize]),
    has_header: Option<bool>,
) -> Result<Option<usize>> {
    let Some(first) = records.iter().position(|record| !is_title(record, width, numeric)) else {
        return Ok(None);
    };
    let count = |record: &StringRecord, is_counted: fn(&str) -> bool| {
        numeric.iter().filter_map(|&col| record.get(col)).filter(|cell| is_counted(cell)).count()
    };
    let is_sample = |record: &StringRecord| {
        2 * count(record, is_numeric) + usize::from(record.len() >= width) > numeric.len()
    };
    let has_names = |record| count(record, |cell| !is_missing(cell) && !is_numeric(cell)) > 0;
    let above = records[first..].iter().take_while(|record| !is_sample(record));
    let candidates = above.enumerate().filter(|&(_, record)| has_names(record));
    let fullest = candidates.min_by_key(|(_, record)| std::cmp::Reverse(filled(record)));
    Ok(match (has_header, fullest) {
        (Some(false), _) => None,
        (_, Some((offset, _))) => Some(first + offset),
        (Some(true), None) => Some(first),
        (None, None) => has_numbers_for_names(source, &records[first..], numeric)?.then_some(first),
    })
}

/// Whether the first record is a header, though most of its names are numbers: 0, 1, 2 as pandas
/// writes them, or years.
fn has_numbers_for_names(
    source: Source,
    records: &[StringRecord],
    numeric: &[usize],
) -> Result<bool> {
    let cells = |record: &'_ StringRecord| -> Vec<Option<i64>> {
        let present =
            numeric.iter().filter_map(|&col| record.get(col)).filter(|cell| !cell.is_empty());
        present.map(|cell| cell.parse().ok()).collect()
    };
    let counts_up = |cells: &[Option<i64>]| {
        cells
            .windows(2)
            .all(|pair| matches!(*pair, [Some(a), Some(b)] if b.checked_sub(a) == Some(1)))
    };
    let [first, second, ..] = records else { return Ok(false) };
    let (names, below) = (cells(first), cells(second));
    if first.iter().any(|cell| !cell.is_empty() && is_id_name(cell)) {
        return Ok(true);
    }
    if names.len() < 2 || !counts_up(&names) || counts_up(&below) {
        return Ok(false);
    }
    let fractions = || records[1..].iter().flat_map(cells).filter(Option::is_none).count();
    if names[0] == Some(0) && (first[0].is_empty() || 2 * fractions() > names.len() * records.len())
    {
        return Ok(true);
    }
    ensure!(
        names.len() < 3,
        "line {} may be a sample or the names of the columns; give --header or --no-header",
        source.line(first)
    );
    Ok(false)
}

/// A title is a comment, or a line of text that is much shorter than a sample.
fn is_title(record: &StringRecord, width: usize, numeric: &[usize]) -> bool {
    let has_number = numeric.iter().filter_map(|&col| record.get(col)).any(is_numeric);
    let is_short = record.len() + 1 < width || filled(record) == 1 && width > 2;
    is_short && (!has_number || record[0].starts_with('#'))
}

fn column_names(header: Option<&StringRecord>, width: usize, numeric: &[usize]) -> Vec<String> {
    let Some(header) = header else {
        return (1..=width).map(|col| format!("column{col}")).collect();
    };
    let mut names: Vec<String> = header.iter().map(From::from).collect();
    // NumPy's `savetxt` writes its header as a comment.
    if names[0] == "#" && names.len() > width {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ") {
        names[0] = name.into();
    }
    // R's `write.table` has no name for its first column, of row names.
    if names.len() > 1 && names.len() + 1 == width && numeric.last() == Some(&names.len()) {
        names.insert(0, String::new());
    }
    let unnamed = names.iter_mut().enumerate().skip(1).filter(|(_, name)| name.is_empty());
    unnamed.for_each(|(col, name)| *name = format!("column{}", col + 1));
    names
}

/// `id`, `photo_id`, `photoId`, `index`, and the unnamed first column of pandas and R.
fn is_id_name(name: &str) -> bool {
    let last_word = name.rsplit(['_', ' ', '.', '-']).next().unwrap_or_default();
    let is_camel_case = |stem: &str| stem.ends_with(char::is_lowercase);
    let own_name = name.trim_start_matches("repsel_").to_lowercase();
    ["", "index", "unnamed: 0"].contains(&own_name.as_str())
        || last_word.eq_ignore_ascii_case("id")
        || ["Id", "ID"].iter().any(|suffix| name.strip_suffix(suffix).is_some_and(is_camel_case))
}

/// Classes and dates are often written as numbers, but describe a sample and do not measure it.
fn is_annotation_name(name: &str) -> bool {
    ["label", "class", "target", "date", "timestamp"].contains(&name.to_lowercase().as_str())
}

/// `007` is a code, not a quantity.
fn has_leading_zero(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit())
}

fn column(records: &[StringRecord], col: usize) -> impl Iterator<Item = &str> {
    records.iter().filter_map(move |record| record.get(col))
}

/// Whether at least half of the values are numbers. The others are then errors.
fn holds_numbers(records: &[StringRecord], col: usize) -> bool {
    let present = || column(records, col).filter(|cell| !is_missing(cell));
    let numbers = present().filter(|cell| is_numeric(cell)).count();
    numbers > 0 && 2 * numbers >= present().count()
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.is_empty()).count()
}

/// The greatest of the commonest values.
fn commonest(mut values: Vec<usize>) -> usize {
    values.sort_unstable();
    values.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
