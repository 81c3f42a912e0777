//! Learns which bags of ten digits hold a given digit, from the bags' labels alone. Then draws each
//! test bag as a row, with a frame on the instance that it picked: green if that is the digit, red
//! if it is not, and blue in a bag that it judged to have none.
//!
//! `cargo run --release --example bags [DIGIT [PICTURE.png]]`

mod support;

use std::error::Error;

use repsel::bags::{BagOptions, Bags, Classifier, Labels};
use repsel::data::Matrix;
use repsel::run::Run;
use support::{Digits, SIDE, Sheet};

const BAG_SIZE: usize = 10;
const TRAINING_BAGS: usize = 200;
const TEST_BAGS: usize = 14;
const PLAIN: [u8; 3] = [235, 235, 235];
const RIGHT: [u8; 3] = [30, 160, 70];
const WRONG: [u8; 3] = [210, 50, 40];
const ABSENT: [u8; 3] = [170, 195, 230];

/// Bags of digits. Every second one holds exactly one `wanted`.
struct Sample {
    members: Vec<usize>,
    pixels: Vec<u8>,
    ids: Vec<usize>,
}

impl Sample {
    /// Draws from the even or the odd digits, so that no test image is seen in training.
    fn draw(digits: &Digits, wanted: u8, half: usize, count: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(half as u64);
        let (witnesses, others): (Vec<usize>, Vec<usize>) =
            (half..digits.labels.len()).step_by(2).partition(|&i| digits.labels[i] == wanted);
        let mut members: Vec<usize> =
            (0..count * BAG_SIZE).map(|_| others[random.usize(..others.len())]).collect();
        for bag in members.chunks_mut(BAG_SIZE).skip(1).step_by(2) {
            bag[random.usize(..BAG_SIZE)] = witnesses[random.usize(..witnesses.len())];
        }
        let pixels = members.iter().flat_map(|&member| digits.image(member)).copied().collect();
        Self { ids: (0..members.len()).map(|row| row / BAG_SIZE).collect(), members, pixels }
    }

    fn bags(&self) -> repsel::run::Result<Bags<'_>> {
        let x = Matrix::from_rows(&self.pixels, self.ids.len(), SIDE * SIDE)?;
        Bags::from_ids(x, &self.ids, self.ids.len() / BAG_SIZE)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let wanted: u8 = arguments.next().map_or(Ok(3), |digit| digit.parse())?;
    let path = arguments.next().unwrap_or("bags.png".into());
    if wanted > 9 {
        return Err("the digit must be from 0 to 9".into());
    }

    let (digits, run) = (Digits::load(), Run::new());
    let training = Sample::draw(&digits, wanted, 0, TRAINING_BAGS);
    let labels = Labels::Numbers((0..TRAINING_BAGS).map(|bag| (bag % 2) as f64).collect());
    let model = Classifier::fit(&training.bags()?, &labels, &BagOptions::default(), &run)?;
    let (kept, gap) = (model.selected().len(), model.report().gap);
    println!("kept {kept} of {} instances, duality gap {gap:.1e}", training.ids.len());

    let test = Sample::draw(&digits, wanted, 1, TEST_BAGS);
    let predicted = model.predict(&test.bags()?, &run)?;
    let witnesses = model.witnesses(&test.bags()?, Some(1), &run)?;
    let (mut sheet, mut found) = (Sheet::new(BAG_SIZE, TEST_BAGS), 0);
    for bag in 0..TEST_BAGS {
        let pick = witnesses[bag][0].row;
        for row in bag * BAG_SIZE..(bag + 1) * BAG_SIZE {
            let is_witness = digits.labels[test.members[row]] == wanted;
            let frame = match (pick == row, predicted[bag], is_witness) {
                (false, ..) => PLAIN,
                (true, 0, _) => ABSENT,
                (true, _, true) => RIGHT,
                (true, _, false) => WRONG,
            };
            found += usize::from(pick == row && is_witness);
            sheet.draw(row, digits.image(test.members[row]), frame);
        }
    }
    let right = (0..TEST_BAGS).filter(|&bag| predicted[bag] == bag % 2).count();
    println!("{right} of {TEST_BAGS} test bags classified right");
    println!("the {wanted} ranked first in {found} of the {} that hold one", TEST_BAGS / 2);
    sheet.save(&path)?;
    println!("wrote {path}");
    Ok(())
}
