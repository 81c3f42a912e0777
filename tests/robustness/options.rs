//! The option parser, under mutated names and values of every type.

use std::sync::Arc;

use fastrand::Rng;
use repsel::bags::{PathOptions, ValidationOptions};
use repsel::graph::{Graph, GraphOptions};
use repsel::run::{ErrorKind, Options, Value};
use repsel::select::{SelectOptions, prototypes::PrototypeOptions};
use repsel::video::KeyframeOptions;

use crate::{EDGES, problems};

fn misspelt(text: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    while rng.u8(..5) == 0 {
        let at = rng.usize(..=letters.len());
        match rng.u8(..3) {
            0 => letters.truncate(at),
            1 => letters.insert(at, rng.char(..)),
            _ => letters.insert(at, rng.choice(['#', '\0', 'İ', ' ', '_']).unwrap()),
        }
    }
    letters.into_iter().collect()
}

fn number(rng: &mut Rng) -> f64 {
    match rng.u8(..3) {
        0 => rng.choice(EDGES).unwrap(),
        1 => f64::from_bits(rng.u64(..)),
        _ => rng.u8(..20).into(),
    }
}

fn value(accepts: &str, rng: &mut Rng) -> Value {
    let words: Vec<&str> = accepts.split([' ', ',']).collect();
    match rng.u8(..8) {
        0..3 => Value::Number(number(rng)),
        3..5 => Value::Text(misspelt(rng.choice(words).unwrap(), rng)),
        5 | 6 => Value::Numbers((0..rng.usize(..4)).map(|_| number(rng)).collect()),
        _ if rng.bool() => Value::Shared(Arc::new(Graph::new(2, [(0, 1, 1.0)]).unwrap())),
        _ => Value::Shared(Arc::new("no graph")),
    }
}

fn fuzz<O: Options + std::fmt::Debug>() {
    let (known, mut accepted) = (O::describe(), 0);
    for seed in 0..problems(2_000) {
        let (rng, mut options) = (&mut Rng::with_seed(seed), O::default());
        let info = rng.choice(&known).unwrap();
        let (name, value) = (misspelt(info.name, rng), value(&info.accepts, rng));
        match options.set(&name, &value).and_then(|()| options.validate()) {
            Ok(()) => {
                let shown = format!("{options:?}");
                assert!(!shown.contains("NaN") && !shown.contains("inf"), "seed {seed}: {shown}");
                accepted += 1;
            }
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::InvalidOption, "seed {seed}");
                assert!(error.message(1).contains(&format!("'{name}'")), "seed {seed}: {error}");
            }
        }
    }
    assert!(accepted > 0);
}

#[test]
fn an_option_is_accepted_finite_or_refused_by_name() {
    fuzz::<SelectOptions>();
    fuzz::<PrototypeOptions>();
    fuzz::<KeyframeOptions>();
    fuzz::<GraphOptions>();
    fuzz::<PathOptions>();
    fuzz::<ValidationOptions>();
}
