//! What every call shares: errors, options by name, the report, threads, progress and memory.

mod context;
mod error;
pub mod memory;
mod options;
mod pool;
mod report;
mod system;

pub use context::{Progress, Run, blocks};
pub use error::{Error, ErrorKind, Result};
pub use options::{Bounds, OptionInfo, OptionValue, Options, Value};
pub(crate) use options::{check_option, choice, options, parse_option, unknown_option};
pub use report::{Report, Solver};
