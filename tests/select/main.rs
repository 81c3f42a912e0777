//! `select`, against reference cases, certificates recomputed here, and awkward inputs.

mod cases;
mod coverage;
mod data;
mod inputs;
mod options;
mod random;
mod residual;
