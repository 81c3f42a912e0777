//! Fuzzes the option parser. The first byte picks the verb, and each line after it is a name, a
//! space and a value.

#![no_main]

#[path = "../robustness/probes/options.rs"]
mod probe;

use probe::VERBS;
use repsel::run::Value;

fn write_seeds() {
    for (verb, (describe, _)) in VERBS.iter().enumerate() {
        for info in describe() {
            for (number, word) in info.accepts.split([' ', ',']).chain(["1", "0.5,2"]).enumerate() {
                let seed = format!("{}{} {word}\n", verb as u8 as char, info.name);
                std::fs::write(format!("corpus/{verb}-{}-{number}", info.name), seed).unwrap();
            }
        }
    }
}

fn value(text: &str) -> Value {
    match (text.parse(), text.split_terminator(',').map(str::parse).collect()) {
        (Ok(number), _) => Value::Number(number),
        (_, Ok(numbers)) => Value::Numbers(numbers),
        _ => Value::Text(text.into()),
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    let Some((&verb, text)) = bytes.split_first() else { return };
    let (_, accepts) = VERBS[usize::from(verb) % VERBS.len()];
    let text = String::from_utf8_lossy(text);
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    accepts(&Vec::from_iter(lines.map(|(name, text)| (name, value(text)))));
});
