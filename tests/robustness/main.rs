//! Damaged models, wild values and the manual of options. The C interface's share of this work is
//! in `tests/c`. `REPSEL_PROBLEMS` sets how many random cases each test tries.

mod extremes;
mod factors;
mod manual;
mod models;
mod options;
mod probes {
    pub mod model;
    pub mod options;
}

fn problems(default: u64) -> u64 {
    std::env::var("REPSEL_PROBLEMS").map_or(default, |count| count.parse().unwrap())
}

/// Numbers at the edges of what a parser or a formula takes.
const EDGES: [f64; 14] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    5e-324,
    1e-300,
    1e19,
    1e154,
    -1e154,
    f64::MAX,
    f64::MIN,
    f64::INFINITY,
    f64::NAN,
];
