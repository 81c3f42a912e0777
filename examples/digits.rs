//! Picks representatives of 1,797 handwritten digits and draws them, best first.
//!
//! `cargo run --release --example digits [K [PICTURE.png]]`

mod support;

use std::error::Error;
use std::time::Instant;

use repsel::data::Matrix;
use repsel::run::Run;
use repsel::select::{SelectOptions, select};
use support::{Digits, SIDE, Sheet};

const COLUMNS: usize = 10;
const FRAME: [u8; 3] = [70, 110, 170];

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let k = arguments.next().map_or(Ok(40), |k| k.parse())?;
    let path = arguments.next().unwrap_or("digits.png".into());

    let digits = Digits::load();
    let x = Matrix::from_rows(&digits.pixels, digits.labels.len(), SIDE * SIDE)?;
    let start = Instant::now();
    let selection = select(x, Some(k), &SelectOptions::default(), &Run::new())?;
    let time = start.elapsed();

    let labels: Vec<u8> = selection.indices.iter().map(|&pick| digits.labels[pick]).collect();
    println!("picks:  {:?}", selection.indices);
    println!("digits: {labels:?}");
    let (support, gap) = (selection.support.len(), selection.report.gap);
    let explained = 100.0 * selection.explained[k - 1];
    println!("they rebuild {explained:.0}% of the variance");
    println!("support of {support}, duality gap {gap:.1e}, in {time:.1?}");

    let mut sheet = Sheet::new(COLUMNS, k.div_ceil(COLUMNS));
    for (cell, &pick) in selection.indices.iter().enumerate() {
        sheet.draw(cell, digits.image(pick), FRAME);
    }
    sheet.save(&path)?;
    println!("wrote {path}");
    Ok(())
}
