//! Fuzzes the model loader, and predicts with each model that loads.

#![no_main]

#[path = "../robustness/probes/model.rs"]
mod probe;

libfuzzer_sys::fuzz_target!(
    init: for (number, model) in probe::originals().iter().enumerate() {
        std::fs::write(format!("corpus/original-{number}"), model).unwrap();
    },
    |bytes: &[u8]| {
        probe::loads_and_answers(bytes);
    }
);
