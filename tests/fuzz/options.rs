//! Fuzzes every verb's option parser. Each line of the input is a name, a space and a value.

#![no_main]

#[path = "../robustness/probes/options.rs"]
mod probe;

use repsel::run::Value;

fn value(text: &str) -> Value {
    match (text.parse(), text.split_terminator(',').map(str::parse).collect()) {
        (Ok(number), _) => Value::Number(number),
        (_, Ok(numbers)) => Value::Numbers(numbers),
        _ => Value::Text(text.into()),
    }
}

libfuzzer_sys::fuzz_target!(
    init: for info in probe::VERBS.iter().flat_map(|(describe, _)| describe()) {
        for (number, word) in info.accepts.split([' ', ',']).chain(["1", "0.5,2"]).enumerate() {
            let name = info.name;
            std::fs::write(format!("corpus/{name}-{number}"), format!("{name} {word}\n")).unwrap();
        }
    },
    |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        let lines = text.lines().filter_map(|line| line.split_once(' '));
        let settings: Vec<_> = lines.map(|(name, text)| (name, value(text))).collect();
        for (_, accepts) in probe::VERBS {
            accepts(&settings);
        }
    }
);
