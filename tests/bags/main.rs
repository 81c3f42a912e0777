//! The bag classifier.

mod bounded;
mod cases;
mod data;
mod input;
mod learning;
mod random;
mod saving;
mod witnesses;

/// How many random problems each test tries.
fn problem_count() -> u64 {
    std::env::var("REPSEL_PROBLEMS").map_or(300, |count| count.parse().unwrap())
}

fn largest_difference(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    assert!(a.iter().chain(b).all(|value| value.is_finite()));
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
