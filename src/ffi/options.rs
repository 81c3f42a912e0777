//! One options handle for every verb. It stores values by name; the verb parses and checks them.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::ops::ControlFlow;

use libc::{c_char, c_int, c_void};

use super::graph::repsel_graph;
use super::guard::guard;
use super::matrix::{repsel_matrix, view};
use super::pointers::{array, create, free, required, text};
use super::status::repsel_status;
use crate::run::{
    Error, Options, Progress, Result, Run, Value, memory, parse_option, unknown_option,
};

/// Hears where a long call has got to: `fraction`, from 0 to 1, of the `stage` named. It runs on
/// the calling thread, at each stage and about 20 times a second. Any result but 0 cancels the
/// call. It must return: it may not `longjmp`, throw, end its thread or change the arguments.
pub type repsel_progress = Option<
    unsafe extern "C" fn(context: *mut c_void, stage: *const c_char, fraction: f64) -> c_int,
>;

/// Options by name, for any verb. Wherever one is taken, NULL means the defaults. The verb checks
/// names and values, so an unknown name fails there. Every verb takes `threads`: the most threads
/// to use, or 0 (the default) for one a core, or OMP_NUM_THREADS if that is fewer.
#[derive(Default)]
pub struct repsel_options {
    values: Vec<(String, Value)>,
    listener: Listener,
    index_base: usize,
}

#[derive(Clone, Copy, Default)]
struct Listener {
    callback: repsel_progress,
    context: *mut c_void,
}

// SAFETY: `Run` calls its callback only on the thread that made it, which is the caller's.
unsafe impl Send for Listener {}

impl Listener {
    fn hear(&self, progress: Progress) -> ControlFlow<()> {
        let stage = CString::new(progress.stage).unwrap_or_default();
        // SAFETY: `repsel_options_set_progress` was promised a callback that accepts this context.
        let call = |callback: unsafe extern "C" fn(_, _, _) -> _| unsafe {
            callback(self.context, stage.as_ptr(), progress.fraction)
        };
        match self.callback.map_or(0, call) {
            0 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    }
}

/// A verb's options and its `Run`.
pub(super) fn settings<O: Options>(options: Option<&repsel_options>) -> Result<(O, Run<'static>)> {
    let mut parsed = O::default();
    let base = options.map_or(0, |options| options.index_base);
    let run = apply(options, |name, value| match O::holds_indices(name) {
        true => parsed.set(name, &zero_based(name, value, base)?),
        false => parsed.set(name, value),
    })?;
    Ok((parsed, run))
}

/// The `Run` of a verb that takes only `threads` and a progress callback.
pub(super) fn run_only(options: Option<&repsel_options>) -> Result<Run<'static>> {
    apply(options, |name, _| Err(unknown_option(name, &[])))
}

/// A `Run` with the progress callback, for a call that reads no option.
pub(super) fn callback_only(options: Option<&repsel_options>) -> Result<Run<'static>> {
    apply(options, |_, _| Ok(()))
}

/// The option `threads`, if it is set.
pub(super) fn threads(options: Option<&repsel_options>) -> Result<Option<usize>> {
    let mut values = options.iter().flat_map(|options| &options.values);
    let found = values.find(|(name, _)| name == "threads");
    found.map(|(name, value)| parse_option(name, value)).transpose()
}

/// Hands every option but `threads` to `set`, and makes the `Run`.
fn apply(
    options: Option<&repsel_options>,
    mut set: impl FnMut(&str, &Value) -> Result<()>,
) -> Result<Run<'static>> {
    let mut run = Run::new();
    let Some(&repsel_options { ref values, listener, .. }) = options else {
        return Ok(run);
    };
    for (name, value) in values {
        if let Value::Numbers(list) | Value::Rows { values: list, .. } = value {
            memory::ensure::<f64>(&[2, list.len()], "the options")?;
        }
        match name.as_str() {
            "threads" => run = run.with_threads(parse_option(name, value)?),
            _ => set(name, value)?,
        }
    }
    Ok(match listener.callback {
        Some(_) => run.with_progress(move |progress| listener.hear(progress)),
        None => run,
    })
}

fn zero_based(name: &str, indices: &Value, base: usize) -> Result<Value> {
    if let Value::Rows { .. } = indices {
        return Ok(indices.clone());
    }
    let shift = |index: usize| match index.checked_sub(base) {
        Some(shifted) => Ok(shifted as f64),
        None => {
            Err(Error::option(format!("option '{name}' holds {index}; indices start at {base}")))
        }
    };
    let indices: Vec<usize> = parse_option(name, indices)?;
    indices.into_iter().map(shift).collect::<Result<_>>().map(Value::Numbers)
}

/// The whole body of a setter.
///
/// # Safety
/// `name` is NULL or a NUL-terminated string.
unsafe fn set(
    options: Option<&mut repsel_options>,
    name: *const c_char,
    value: impl FnOnce() -> Result<Value>,
) -> repsel_status {
    guard(|| {
        let values = &mut required(options, "options")?.values;
        // SAFETY: this function's own condition.
        let (name, value) = (unsafe { text(name, "name") }?, value()?);
        values.retain(|(other, _)| other != name);
        values.push((name.into(), value));
        Ok(())
    })
}

/// Makes options with every value at its default.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_options_new(
    out: Option<&mut MaybeUninit<*mut repsel_options>>,
) -> repsel_status {
    create(out, || Ok(repsel_options::default()))
}

/// Sets a number, a count, or a switch as 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_options_set_number(
    options: Option<&mut repsel_options>,
    name: *const c_char,
    value: f64,
) -> repsel_status {
    // SAFETY: the header's rule on strings.
    unsafe { set(options, name, || Ok(Value::Number(value))) }
}

/// Sets a choice, such as `method` to "sds".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_options_set_text(
    options: Option<&mut repsel_options>,
    name: *const c_char,
    value: *const c_char,
) -> repsel_status {
    // SAFETY: the header's rule on strings.
    unsafe { set(options, name, || Ok(Value::Text(text(value, "value")?.into()))) }
}

/// Sets a list of numbers or of indices. The values are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_options_set_list(
    options: Option<&mut repsel_options>,
    name: *const c_char,
    values: *const f64,
    count: usize,
) -> repsel_status {
    let value = || {
        // SAFETY: the header's rule on arrays.
        let values = unsafe { array(values, count, "values") }?;
        memory::ensure::<f64>(&[count], "the option")?;
        Ok(Value::Numbers(values.into()))
    };
    // SAFETY: the header's rule on strings.
    unsafe { set(options, name, value) }
}

/// Sets a matrix, such as the examples for `like`. Its values are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_options_set_matrix(
    options: Option<&mut repsel_options>,
    name: *const c_char,
    matrix: Option<&repsel_matrix>,
) -> repsel_status {
    let value = || {
        let matrix = view(matrix, "matrix")?;
        matrix.require_entries("matrix")?;
        memory::ensure::<f64>(&[matrix.rows(), matrix.cols() + 1], "the option")?;
        let mut values = vec![0.0; matrix.rows() * matrix.cols()];
        matrix.read_rows(&Vec::from_iter(0..matrix.rows()), &mut values);
        Ok(Value::Rows { values, cols: matrix.cols() })
    };
    // SAFETY: the header's rule on strings.
    unsafe { set(options, name, value) }
}

/// Says that the indices in options such as `include` start at `index_base` and not at 0.
/// A MATLAB or R wrapper sets 1, and forwards every list as it is. Results still start at 0.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_options_set_index_base(
    options: Option<&mut repsel_options>,
    index_base: usize,
) -> repsel_status {
    guard(|| {
        required(options, "options")?.index_base = index_base;
        Ok(())
    })
}

/// Sets a graph. The options keep it alive, so its handle may be freed at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_options_set_graph(
    options: Option<&mut repsel_options>,
    name: *const c_char,
    graph: Option<&repsel_graph>,
) -> repsel_status {
    let value = || Ok(Value::Shared(required(graph, "graph")?.graph.clone()));
    // SAFETY: the header's rule on strings.
    unsafe { set(options, name, value) }
}

/// Sets the progress callback, or removes it if NULL. `context` is handed to it untouched, and
/// must stay valid while these options are in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_options_set_progress(
    options: Option<&mut repsel_options>,
    callback: repsel_progress,
    context: *mut c_void,
) -> repsel_status {
    guard(|| {
        required(options, "options")?.listener = Listener { callback, context };
        Ok(())
    })
}

/// Frees options.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_options_free(options: Option<Box<repsel_options>>) {
    free(options);
}
