//! The one error type. An error means that there is no result.

use std::fmt;

/// The result of any call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What a caller can do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The data or an argument is wrong.
    InvalidInput,
    /// An option is unknown, of the wrong type or out of range.
    InvalidOption,
    /// Stored model bytes are damaged or come from a newer format.
    InvalidModel,
    /// The request is past a stated limit or does not fit in memory.
    TooLarge,
    /// The progress callback asked to stop.
    Cancelled,
    /// A fault in the library.
    Internal,
}

/// A failure that names the argument, the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    text: String,
    places: Vec<usize>,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), places: Vec::new() }
    }

    /// An error in the data or an argument.
    pub fn input(text: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, text)
    }

    /// An error in an option.
    pub fn option(text: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidOption, text)
    }

    /// Gives one zero-based index for each `#` in the text, so each host can count its own way.
    pub fn at(self, places: &[usize]) -> Self {
        Self { places: places.to_vec(), ..self }
    }

    /// Gives the index for a `#` that comes before the others: one in an argument's name.
    pub fn within(mut self, place: usize) -> Self {
        self.places.insert(0, place);
        self
    }

    /// The same error, for a caller whose rows were the columns here.
    pub(crate) fn transposed(mut self) -> Self {
        self.places.reverse();
        self
    }

    /// What went wrong, broadly.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The message, with indices counted from `index_base`.
    pub fn message(&self, index_base: usize) -> String {
        self.places.iter().fold(self.text.clone(), |text, place| {
            text.replacen('#', &place.saturating_add(index_base).to_string(), 1)
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message(0))
    }
}

impl std::error::Error for Error {}
