//! A CSV file: its features as a matrix, and its other columns as text.

use std::fmt;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::StringRecord;
use repsel::Matrix;

use super::layout::{Layout, listed};
use super::number;
use super::records::{Dialect, Source};
use crate::output::{Cell, Column};

pub struct Table {
    layout: Layout,
    dialect: Dialect,
    delimiter: &'static str,
    rows: usize,
    /// The features, row after row.
    values: Vec<f64>,
    /// The cells of each column. A feature has none.
    texts: Vec<Vec<String>>,
}

impl Table {
    pub fn read(text: &str, dialect: &Dialect) -> Result<Self> {
        let source = Source::new(text, dialect.delimiter);
        let layout = Layout::infer(source, dialect)?;
        let mut records = source.records().skip(layout.skipped).peekable();
        let mut table = Self {
            texts: vec![Vec::new(); layout.names.len()],
            layout,
            dialect: dialect.clone(),
            delimiter: source.delimiter_name(),
            rows: 0,
            values: Vec::new(),
        };
        while let Some(record) = records.next() {
            let place = || format!("line {}", source.line(&record));
            if records.peek().is_none() {
                ensure!(!source.is_unclosed(&record), "{}: a quote is never closed", place());
                ensure!(
                    !is_total(&record),
                    "{}: this is a total, not a sample; delete it",
                    place()
                );
            }
            table.push(&record).with_context(place)?;
        }
        Ok(table)
    }

    fn push(&mut self, record: &StringRecord) -> Result<()> {
        let Layout { names, is_feature, decimal, .. } = &self.layout;
        let (cells, width) = (record.len(), names.len());
        if record.iter().skip(width).any(|cell| !cell.is_empty()) {
            bail!(
                "it has {cells} cells, not {width}; quote any cell that holds a {}",
                self.delimiter
            );
        }
        ensure!(
            !is_feature.iter().skip(cells).any(|&is| is),
            "it has only {cells} of {width} cells"
        );
        for (col, name) in names.iter().enumerate() {
            let cell = record.get(col).unwrap_or_default();
            if is_feature[col] {
                let value = number::feature(cell, *decimal);
                self.values.push(value.map_err(|cause| anyhow!("column '{name}': {cause}"))?);
            } else {
                self.texts[col].push(cell.into());
            }
        }
        self.rows += 1;
        Ok(())
    }

    pub fn matrix(&self) -> Result<Matrix<'_>> {
        ensure!(
            !self.values.is_empty(),
            "no column holds features: split at each {}, the file has {}; check --delimiter",
            self.delimiter,
            listed(&self.layout.names)
        );
        Ok(Matrix::from_rows(&self.values, self.rows, self.values.len() / self.rows)?)
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// A column that is not a feature.
    pub fn text(&self, name: &str) -> Option<&[String]> {
        let col = self.layout.names.iter().position(|other| other == name)?;
        (!self.layout.is_feature[col]).then(|| self.texts[col].as_slice())
    }

    /// Such a column, as numbers.
    pub fn numbers(&self, name: &str) -> Option<Result<Vec<f64>>> {
        let cells = || self.text(name).into_iter().flatten().map(String::as_str);
        let decimal = self.layout.decimal.or_else(|| number::infer_decimal(cells()));
        let parse = |(row, cell)| {
            number::feature(cell, decimal)
                .map_err(|cause| anyhow!("row {row} of '{name}': {cause}"))
        };
        self.text(name).map(|_| cells().enumerate().map(parse).collect())
    }

    /// The picks, if this command printed the table.
    pub fn printed_indices(&self) -> Option<Result<Vec<f64>>> {
        let first = &self.layout.names[0];
        self.numbers(first).filter(|_| first.trim_start_matches("repsel_") == "index")
    }

    /// How to read a second file: it too may have the columns that are set aside here.
    pub fn dialect_for_others(&self) -> Dialect {
        let set_aside = self.names(false).into_iter().map(From::from).collect();
        Dialect { ignored: Vec::new(), set_aside, ..self.dialect.clone() }
    }

    /// Keeps the features that `other` has, in its order, if both tables name theirs.
    pub fn match_features(&mut self, other: &Self) -> Result<()> {
        let (own, wanted) = (self.names(true), other.names(true));
        if own == wanted || !(self.layout.has_header && other.layout.has_header) {
            return Ok(());
        }
        let find = |name: &&str| {
            let position = own.iter().position(|own| own == name);
            position.with_context(|| format!("it has no column '{name}' of numbers"))
        };
        let cols = wanted.iter().map(find).collect::<Result<Vec<_>>>()?;
        let rows = self.values.chunks(own.len());
        self.values = rows.flat_map(|row| cols.iter().map(|&col| row[col])).collect();
        Ok(())
    }

    /// Every column that holds anything, at these rows.
    pub fn columns<'a>(&'a self, rows: &'a [usize]) -> Vec<Column<'a>> {
        let (width, mut features) = (self.values.len() / self.rows, 0);
        let mut columns: Vec<Column> = Vec::new();
        for (name, cells) in self.layout.names.iter().zip(&self.texts) {
            if cells.is_empty() {
                let cell =
                    move |line: usize| Cell::Number(self.values[rows[line] * width + features]);
                columns.push((name.clone(), Box::new(cell)));
                features += 1;
            } else if cells.iter().any(|cell| !cell.is_empty()) {
                columns.push((name.clone(), Box::new(|line| Cell::Text(&cells[rows[line]]))));
            }
        }
        columns
    }

    fn names(&self, of_features: bool) -> Vec<&str> {
        let names = self.layout.names.iter().zip(&self.layout.is_feature);
        names
            .filter(|&(_, &is_feature)| is_feature == of_features)
            .map(|(name, _)| &**name)
            .collect()
    }
}

/// What was read, so that a wrong inference shows.
impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "read {} rows", self.rows)?;
        for (title, names) in
            [("features", self.names(true)), ("passed through", self.names(false))]
        {
            if !names.is_empty() {
                write!(formatter, "; {title}: {}", listed(&names))?;
            }
        }
        Ok(())
    }
}

fn is_total(record: &StringRecord) -> bool {
    let first = record.iter().find(|cell| !cell.is_empty()).unwrap_or_default().to_lowercase();
    ["total", "totals", "grand total", "sum"].contains(&first.trim_end_matches(':'))
}
