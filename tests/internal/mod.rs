//! Tests that reach the private modules, so `src/lib.rs` compiles them as its own.

mod graphs;
mod prototypes;
