//! Prints the median seconds of `select` with its defaults, for `benches/wrappers.py`.
//!
//! `cargo bench --bench wrapper_rust -- PATH ROWS COLS`, for a file of column-major f64.

use std::error::Error;
use std::time::Instant;

use repsel::data::Matrix;
use repsel::run::Run;
use repsel::select::select;

const CALLS: usize = 15;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, rows, cols, ..] = &arguments[..] else { return Ok(()) };
    let (bytes, rows) = (std::fs::read(path)?, rows.parse()?);
    let values: Vec<f64> = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let x = Matrix::strided(&values, 0, [rows, cols.parse()?], [1, rows as isize])?;
    let mut times = Vec::new();
    for _ in 0..CALLS {
        let start = Instant::now();
        select(x, None, &Default::default(), &Run::new())?;
        times.push(start.elapsed());
    }
    times.sort();
    println!("{}", times[CALLS / 2].as_secs_f64());
    Ok(())
}
