//! Tables of named columns: the one form of every result that is not a prediction.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use libc::c_char;

use super::input::{LentLabels, repsel_labels};
use crate::bags::{Labels, Position};
use crate::ffi::guard::guard;
use crate::ffi::pointers::{free, required, store};
use crate::ffi::status::repsel_status;
use crate::run::{Error, Result, memory};

/// What the values in a column stand for.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum repsel_column_kind {
    /// Any number. NaN means that there is none.
    REPSEL_NUMBER = 0,
    /// A whole number.
    REPSEL_COUNT = 1,
    /// A position, counted from 0.
    REPSEL_INDEX = 2,
    /// A position in the sorted labels, which `repsel_table_classes` gives.
    REPSEL_CLASS = 3,
    /// 0 for false or 1 for true.
    REPSEL_FLAG = 4,
}

/// One column of a table. The pointers last as long as the table.
#[repr(C)]
pub struct repsel_column {
    name: *const c_char,
    /// One for each row.
    values: *const f64,
    kind: repsel_column_kind,
}

/// Named columns of numbers, all of one length.
pub struct repsel_table {
    rows: usize,
    columns: Vec<(&'static CStr, repsel_column_kind, Vec<f64>)>,
    classes: LentLabels,
}

/// Makes a table from a list of rows, a column at a time.
pub(super) struct Builder<'a, Row> {
    rows: &'a [Row],
    table: repsel_table,
}

impl<'a, Row> Builder<'a, Row> {
    pub(super) fn new(rows: &'a [Row], classes: &Labels) -> Result<Self> {
        const MOST_COLUMNS: usize = 8;
        memory::ensure::<f64>(&[rows.len(), MOST_COLUMNS], "the table")?;
        let table = repsel_table {
            rows: rows.len(),
            columns: Vec::new(),
            classes: LentLabels::new(classes),
        };
        Ok(Self { rows, table })
    }

    fn column(
        mut self,
        name: &'static CStr,
        kind: repsel_column_kind,
        value: &dyn Fn(&Row) -> f64,
    ) -> Self {
        self.table.columns.push((name, kind, self.rows.iter().map(value).collect()));
        self
    }

    pub(super) fn number(self, name: &'static CStr, value: impl Fn(&Row) -> f64) -> Self {
        self.column(name, repsel_column_kind::REPSEL_NUMBER, &value)
    }

    pub(super) fn count(self, name: &'static CStr, value: impl Fn(&Row) -> usize) -> Self {
        self.column(name, repsel_column_kind::REPSEL_COUNT, &|row| value(row) as f64)
    }

    pub(super) fn index(self, name: &'static CStr, value: impl Fn(&Row) -> usize) -> Self {
        self.column(name, repsel_column_kind::REPSEL_INDEX, &|row| value(row) as f64)
    }

    pub(super) fn class(self, name: &'static CStr, value: impl Fn(&Row) -> usize) -> Self {
        self.column(name, repsel_column_kind::REPSEL_CLASS, &|row| value(row) as f64)
    }

    pub(super) fn flag(self, name: &'static CStr, value: impl Fn(&Row) -> bool) -> Self {
        self.column(name, repsel_column_kind::REPSEL_FLAG, &|row| u8::from(value(row)).into())
    }

    /// The three columns that say where an instance is.
    pub(super) fn position(self, position: impl Fn(&Row) -> Position) -> Self {
        self.index(c"bag", |row| position(row).bag)
            .index(c"instance", |row| position(row).instance)
            .index(c"row", |row| position(row).row)
    }

    /// The five columns that describe a training instance's weight.
    pub(super) fn instance(self, parts: impl Fn(&Row) -> (Position, usize, f64)) -> Self {
        self.position(|row| parts(row).0)
            .class(c"label", |row| parts(row).1)
            .number(c"weight", |row| parts(row).2)
    }

    pub(super) fn finish(self) -> repsel_table {
        self.table
    }
}

/// The numbers of rows and of columns.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_table_size(
    table: Option<&repsel_table>,
    rows: Option<&mut MaybeUninit<usize>>,
    columns: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| {
        let table = required(table, "table")?;
        store(rows, table.rows);
        store(columns, table.columns.len());
        Ok(())
    })
}

/// One column, by its position. Later versions may add columns at the end.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_table_column(
    table: Option<&repsel_table>,
    index: usize,
    out: Option<&mut MaybeUninit<repsel_column>>,
) -> repsel_status {
    guard(|| {
        let columns = &required(table, "table")?.columns;
        let missing = || {
            Error::input(format!("the table has {} columns, so no column #", columns.len()))
                .at(&[index])
        };
        let (name, kind, values) = columns.get(index).ok_or_else(missing)?;
        store(out, repsel_column { name: name.as_ptr(), values: values.as_ptr(), kind: *kind });
        Ok(())
    })
}

/// The labels that a column of kind `REPSEL_CLASS` refers to. They last as long as the table.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_table_classes(
    table: Option<&repsel_table>,
    out: Option<&mut MaybeUninit<repsel_labels>>,
) -> repsel_status {
    guard(|| required(table, "table").map(|table| store(out, table.classes.view())))
}

/// Frees a table.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_table_free(table: Option<Box<repsel_table>>) {
    free(table);
}
