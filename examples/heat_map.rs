//! Learns from large pictures, each of 900 digits, of which half hold three or four of one digit.
//! Only the pictures have labels. Then draws a new picture, with each digit as red as the
//! probability that it is a witness, and the true witnesses framed in black.
//!
//! `cargo run --release --example heat_map [DIGIT [PICTURE.png]]`

mod support;

use std::error::Error;

use repsel::bags::{BagOptions, Bags, Classifier, Labels, Output};
use repsel::data::Matrix;
use repsel::run::Run;
use support::{Digits, SIDE, Sheet};

const COLUMNS: usize = 36;
const ROWS: usize = 25;
const CELLS: usize = COLUMNS * ROWS;
const TRAINING_PICTURES: usize = 200;
const TEST_WITNESSES: usize = 6;

/// Which digit stands in each cell. It draws from the even or the odd digits, so that no test image
/// is seen in training.
fn picture(digits: &Digits, wanted: u8, witnesses: usize, half: usize, seed: usize) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let (own, others): (Vec<usize>, Vec<usize>) =
        (half..digits.labels.len()).step_by(2).partition(|&i| digits.labels[i] == wanted);
    let pool = |cell| if cell < witnesses { &own } else { &others };
    let mut cells: Vec<usize> =
        (0..CELLS).map(|cell| pool(cell)[random.usize(..pool(cell).len())]).collect();
    random.shuffle(&mut cells);
    cells
}

fn pixels(digits: &Digits, cells: &[usize]) -> Vec<u8> {
    cells.iter().flat_map(|&digit| digits.image(digit)).copied().collect()
}

fn bags(pictures: &[Vec<u8>]) -> repsel::run::Result<Bags<'_>> {
    let matrices = pictures.iter().map(|pixels| Matrix::from_rows(pixels, CELLS, SIDE * SIDE));
    Bags::from_list(&matrices.collect::<Result<Vec<_>, _>>()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let wanted: u8 = arguments.next().map_or(Ok(4), |digit| digit.parse())?;
    let path = arguments.next().unwrap_or("heat_map.png".into());
    if wanted > 9 {
        return Err("the digit must be from 0 to 9".into());
    }

    let (digits, run) = (Digits::load(), Run::new());
    let draw = |seed: usize| picture(&digits, wanted, [0, 3, 0, 4][seed % 4], 0, seed);
    let training: Vec<_> =
        (0..TRAINING_PICTURES).map(|seed| pixels(&digits, &draw(seed))).collect();
    let labels = Labels::Numbers((0..TRAINING_PICTURES).map(|seed| (seed % 2) as f64).collect());
    let model = Classifier::fit(&bags(&training)?, &labels, &BagOptions::default(), &run)?;
    println!("chose {:?} pooling", model.poolings());

    let cells = picture(&digits, wanted, TEST_WITNESSES, 1, TRAINING_PICTURES);
    let test = [pixels(&digits, &cells)];
    let is_witness = |cell: usize| digits.labels[cells[cell]] == wanted;
    let ranked = model.witnesses(&bags(&test)?, None, &run)?.remove(0);
    let found = ranked[..TEST_WITNESSES].iter().filter(|at| is_witness(at.instance)).count();
    println!("{found} of the top {TEST_WITNESSES} of {CELLS} digits are a {wanted}");

    let probabilities = model.evaluate(&bags(&test)?, Output::InstanceProbabilities, &run)?;
    let mut sheet = Sheet::new(COLUMNS, ROWS);
    for (cell, &digit) in cells.iter().enumerate() {
        sheet.draw(cell, digits.image(digit), [if is_witness(cell) { 0 } else { 255 }; 3]);
        // The root lets faint suspicions show.
        sheet.redden(cell, probabilities[2 * cell + 1].sqrt());
    }
    sheet.save(&path)?;
    println!("wrote {path}");
    Ok(())
}
