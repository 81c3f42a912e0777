//! What every call shares: errors, options by name, the report, threads, progress and memory.

mod context;
mod error;
pub(crate) mod memory;
mod options;
mod periodic;
mod pool;
mod report;
mod system;
mod value;
mod work;

pub(crate) use context::blocks;
pub use context::{Progress, Run};
pub use error::{Error, ErrorKind, Result};
pub use options::{Bounds, OptionInfo, Options};
pub(crate) use options::{check_option, options, parse_option, unknown_option};
pub(crate) use periodic::{PeriodicCheck, check_at, check_if_large};
pub(crate) use pool::WORKER_NAME;
pub use report::{Report, Solver};
pub(crate) use value::choice;
pub use value::{OptionValue, Value};
pub(crate) use work::{ENTRY_WORK, TASK_WORK, is_short, task_size};
