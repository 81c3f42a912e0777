//! Files of samples: NumPy's format, or CSV as people save it.

mod labels;
mod layout;
mod npy;
mod number;
mod records;
mod table;

use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use memmap2::Mmap;
use repsel::Matrix;

pub use labels::read_labels;
use npy::Npy;
pub use records::Dialect;
use table::Table;

/// The content of a file.
type Bytes = Box<dyn Deref<Target = [u8]>>;

pub enum Data {
    Npy(Npy),
    Table(Table),
}

impl Data {
    /// The content tells the format, whatever the name.
    pub fn read(path: &Path, dialect: &Dialect) -> Result<Self> {
        let read = || match map(path)? {
            bytes if npy::is_npy(&bytes) => Npy::new(bytes).map(Self::Npy),
            bytes if bytes.starts_with(b"PK\x03\x04") => {
                bail!("this is a zip archive, such as .xlsx or .npz; save it as CSV or .npy")
            }
            bytes => Table::read(&records::decode(&bytes)?, dialect).map(Self::Table),
        };
        read().with_context(|| path.display().to_string())
    }

    /// Reads other samples of the same features.
    pub fn read_alike(&self, path: &Path) -> Result<Self> {
        let Self::Table(table) = self else { return Self::read(path, &Dialect::default()) };
        let mut other = Self::read(path, &table.dialect_for_others())?;
        if let Self::Table(other) = &mut other {
            other.match_features(table).with_context(|| path.display().to_string())?;
        }
        Ok(other)
    }

    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::Npy(_) => None,
            Self::Table(table) => Some(table),
        }
    }

    pub fn matrix(&self) -> Result<Matrix<'_>> {
        match self {
            Self::Npy(array) => array.matrix(),
            Self::Table(table) => table.matrix(),
        }
    }

    /// A copy of the entries, row after row.
    pub fn values(&self) -> Vec<f64> {
        match self {
            Self::Npy(array) => array.values(),
            Self::Table(table) => table.values().to_vec(),
        }
    }

    /// The numbers of a file that is one list, or the `index` column of an earlier result.
    pub fn list(&self) -> Result<Vec<f64>> {
        if let Some(indices) = self.table().and_then(Table::printed_indices) {
            return indices;
        }
        let (rows, cols) = self.matrix().map(|matrix| (matrix.rows(), matrix.cols()))?;
        ensure!(rows == 1 || cols == 1, "the file holds {rows} x {cols} numbers, not one list");
        Ok(self.values())
    }
}

/// Maps a file into memory. A pipe, which cannot be mapped, is read.
fn map(path: &Path) -> Result<Bytes> {
    let mut file = File::open(path)?;
    // SAFETY: the map is only read. As for any reader, the file must not change meanwhile.
    if let Ok(map) = unsafe { Mmap::map(&file) }
        && !map.is_empty()
    {
        return Ok(Box::new(map));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Box::new(bytes))
}
