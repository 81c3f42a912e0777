//! The option parser, under mutated names and values of every type.

use std::sync::Arc;

use fastrand::Rng;
use repsel::graph::Graph;
use repsel::run::Value;

use crate::probes::options::VERBS;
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

#[test]
fn an_option_is_accepted_finite_or_refused_by_name() {
    for (describe, accepts) in VERBS {
        let known = describe();
        let is_accepted = |&seed: &u64| {
            let rng = &mut Rng::with_seed(seed);
            let info = rng.choice(&known).unwrap();
            accepts(&[(&misspelt(info.name, rng), value(&info.accepts, rng))])
        };
        assert!((0..problems(2_000)).filter(is_accepted).count() > 0);
    }
}
