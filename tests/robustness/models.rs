//! The model loader, under mutations that its checksum does not catch.

use std::panic::catch_unwind;

use fastrand::Rng;

use crate::probes::model::{HEADER, loads_and_answers, originals};
use crate::{EDGES, problems};

fn mutated(original: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..rng.usize(1..5) {
        // Fields are 8 bytes wide, and labels of any length lie between the two ends.
        let words = 8 * rng.usize(..(bytes.len() - HEADER) / 8);
        let at = if rng.bool() { HEADER + words } else { bytes.len() - 8 - words };
        let mut write = |word: u64| bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
        match rng.u8(..12) {
            0..5 => write(rng.choice(EDGES).unwrap().to_bits()),
            5..7 => write(rng.u64(..5)),
            7 => write(u64::MAX >> rng.u8(..64)),
            8 | 9 => bytes[at + rng.usize(..8)] ^= 1 << rng.u8(..8),
            10 => drop(bytes.drain(at..at + 8)),
            _ => drop(bytes.splice(at..at, rng.u64(..3).to_le_bytes())),
        }
    }
    bytes
}

#[test]
fn an_altered_model_with_a_good_checksum_is_refused_or_works() {
    let (originals, count) = (originals(), problems(20_000));
    let loads = |&seed: &u64| {
        let rng = &mut Rng::with_seed(seed);
        let bytes = mutated(rng.choice(&originals).unwrap(), rng);
        catch_unwind(|| loads_and_answers(&bytes)).unwrap_or_else(|_| panic!("seed {seed}"))
    };
    let loaded = (0..count).filter(loads).count() as u64;
    assert!(loaded > count / 10, "only {loaded} mutations got past the loader");
}
