//! Each hot kernel's share of this machine's peak: `cargo bench --bench kernels`.

use std::hint::black_box;
use std::time::Instant;

use faer::Mat;
use repsel::data::Matrix;
use repsel::linalg::simd::vectorized;
use repsel::linalg::{self, Real};
use repsel::run::{Result, Run};
use repsel::{GraphOptions, Search, similarity_graph};

/// Multiply-adds a second, in the best of a few calls.
fn rate<T>(work: usize, mut call: impl FnMut() -> Result<T>) -> Result<f64> {
    let mut least = f64::INFINITY;
    for _ in 0..5 {
        let start = Instant::now();
        black_box(call()?);
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(work as f64 / least)
}

/// Independent chains of f32 multiply-adds in registers, on every core.
fn peak<const LANES: usize>(run: &Run) -> Result<f64> {
    const STEPS: usize = 1 << 21;
    let tasks = 8 * std::thread::available_parallelism().map_or(1, usize::from);
    let chains = |_| {
        let (mut sums, factor) = black_box(([1.0f32; LANES], 0.5f32));
        vectorized(
            #[inline(always)]
            || {
                let mut local = sums;
                for _ in 0..STEPS {
                    for lane in 0..LANES {
                        local[lane] = local[lane].mul_add(factor, factor);
                    }
                }
                sums = local;
            },
        );
        Ok(sums)
    };
    rate(tasks * LANES * STEPS, || run.map(0..tasks, chains))
}

fn random<T: Real>(rows: usize, cols: usize) -> Mat<T> {
    let mut rng = fastrand::Rng::with_seed(0);
    Mat::from_fn(rows, cols, |_, _| T::narrow(rng.f64() - 0.5))
}

fn main() -> Result<()> {
    let run = &Run::new();
    // Twelve registers of AVX2, and of AVX-512.
    let peak = peak::<96>(run)?.max(peak::<192>(run)?);
    println!(
        "Peak: {:.0} GFLOP/s in f32.\n\n| kernel | size | share of peak |\n|---|---|---|",
        2e-9 * peak
    );
    // A vector holds half as many f64 as f32, and twice as many 16-bit integers.
    let row = |name: &str, size: &str, rate: f64, lanes: f64| {
        println!("| {name} | {size} | {:.0}% |", 100.0 * rate / (lanes * peak));
    };

    let (dim, atoms, count) = (784, 500, 8000);
    let samples = random::<f64>(dim, count);
    let scatter = || linalg::symmetric_product(samples.as_ref(), samples.transpose(), run);
    row("Scatter of the targets, f64", "784 x 8,000", rate(dim * dim * count / 2, scatter)?, 0.5);

    let (system, working) =
        (linalg::convert::<f32, _>(scatter()?.as_ref()), random::<f32>(dim, atoms));
    let solve = || linalg::product(system.as_ref(), working.as_ref(), run);
    row("Newton and ADMM products, f32", "784 x 784 x 500", rate(dim * dim * atoms, solve)?, 1.0);
    let hessian = || linalg::symmetric_product(working.transpose(), working.as_ref(), run);
    row("Newton Hessian, f32", "500 x 784", rate(atoms * atoms * dim / 2, hessian)?, 1.0);
    let invert = || linalg::invert_positive(system.clone(), run);
    row("Newton inverse, f32, one thread", "784 x 784", rate(dim.pow(3) / 2, invert)?, 1.0);

    let block = random::<f32>(dim, 256);
    let screen =
        || run.map(0..count / 256, |_| Ok(linalg::lower_product(system.as_ref(), block.as_ref())));
    row(
        "Screen of all rows, f32",
        "784 x 8,000",
        rate(dim * dim * (count / 256) * 128, screen)?,
        1.0,
    );

    // On noise no pair can be skipped.
    let values: Vec<f64> = samples.col_iter().flat_map(linalg::slice).copied().collect();
    let noise = Matrix::from_rows(&values, count, dim)?;
    let exact = GraphOptions { neighbors: Search::Exact, ..Default::default() };
    let graphs = || similarity_graph(noise, &exact, run);
    row("A graph on noise, 16-bit", "8,000 x 784", rate(count * count * dim / 2, graphs)?, 2.0);
    Ok(())
}
