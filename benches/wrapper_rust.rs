//! Times each feature through Rust. `benches/wrappers.py` describes the arguments and the output.

use std::error::Error;
use std::time::{Duration, Instant};

use repsel::bags::{Bags, Classifier, Labels};
use repsel::data::Matrix;
use repsel::graph::similarity_graph;
use repsel::prox::tv::{TvPlan, prox_tv};
use repsel::run::{Result, Run};
use repsel::select::{assign, deduplicate, prototypes::prototypes, select};
use repsel::video::{Format, Frame, keyframes};

/// Prints the median time of the calls after the first, whose result it returns.
fn time<T>(name: &str, call: impl Fn(&Run) -> Result<T>) -> Result<T> {
    let (result, mut times) = (call(&Run::new())?, Vec::new());
    while times.len() < 51 && times.iter().sum::<Duration>().as_secs_f64() < 0.15 {
        let start = Instant::now();
        call(&Run::new())?;
        times.push(start.elapsed());
    }
    times.sort();
    println!("{name} {}", times[times.len() / 2].as_secs_f64());
    Ok(result)
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, sizes @ ..] = &arguments[..] else { return Ok(()) };
    let sizes: Vec<usize> = sizes.iter().map_while(|size| size.parse().ok()).collect();
    let [rows, cols, height, width] = sizes[..] else { return Ok(()) };
    let bytes = std::fs::read(format!("{folder}/samples"))?;
    let values: Vec<f64> = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let x = Matrix::strided(&values, 0, [rows, cols], [1, rows as isize])?;

    time("select", |run| select(x, Some(10), &Default::default(), run))?;
    time("prototypes", |run| prototypes(x, 10, None, &Default::default(), run))?;
    time("deduplicate", |run| deduplicate(x, 0.0, None, &Default::default(), run))?;
    let picks = Matrix::strided(&values, 0, [10, cols], [1, rows as isize])?;
    time("assign", |run| assign(x, picks, &Default::default(), run))?;
    let graph = time("similarity_graph", |run| similarity_graph(x, &Default::default(), run))?;
    let (signal, plan) = (Matrix::from_rows(&values[..rows], 1, rows)?, TvPlan::new(&graph, None)?);
    time("prox_tv", |run| prox_tv(signal, &plan, 1.0, &mut vec![0.0; rows], run))?;

    let ids: Vec<usize> = (0..rows).map(|row| row * 50 / rows).collect();
    let bags = Bags::from_ids(x, &ids, 50)?;
    let labels = Labels::Numbers((0..50).map(|bag| f64::from(bag % 2)).collect());
    let model = time("fit", |run| Classifier::fit(&bags, &labels, &Default::default(), run))?;
    time("predict", |run| model.predict(&bags, run))?;

    let pixels = std::fs::read(format!("{folder}/frames"))?;
    let frame = |pixels| Frame::packed(pixels, Format::Rgb, height, width);
    let frames = pixels.chunks(3 * height * width).map(frame).collect::<Result<Vec<_>>>()?;
    time("keyframes", |run| keyframes(&frames, None, None, &Default::default(), run))?;
    Ok(())
}
