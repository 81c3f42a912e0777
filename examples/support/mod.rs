//! What the examples share: the embedded digits, and a picture to draw them on.
#![allow(dead_code, reason = "each example uses a part")]

use std::error::Error;
use std::fs::File;

/// A digit is this many pixels wide and high.
pub const SIDE: usize = 8;
const INK_LEVELS: u32 = 17;
const ZOOM: usize = 6;
const MARGIN: usize = 4;
const CELL: usize = SIDE * ZOOM + 2 * MARGIN;

/// The 1,797 test digits of "Optical Recognition of Handwritten Digits", by E. Alpaydin and
/// C. Kaynak (1998), UCI Machine Learning Repository, CC BY 4.0.
pub struct Digits {
    /// 64 values a digit, from 0 (paper) to 16 (ink).
    pub pixels: Vec<u8>,
    /// The digit that each one shows.
    pub labels: Vec<u8>,
}

impl Digits {
    /// Each line of the file is a label and 64 base-17 pixels.
    pub fn load() -> Self {
        let (mut pixels, mut labels) = (Vec::new(), Vec::new());
        for line in include_str!("digits.txt").lines() {
            let mut values = line.chars().filter_map(|c| c.to_digit(INK_LEVELS)).map(|v| v as u8);
            labels.extend(values.next());
            pixels.extend(values);
        }
        Self { pixels, labels }
    }

    /// One digit's pixels.
    pub fn image(&self, index: usize) -> &[u8] {
        &self.pixels[index * SIDE * SIDE..][..SIDE * SIDE]
    }
}

/// A grid of digits, each in a coloured frame.
pub struct Sheet {
    columns: usize,
    rows: usize,
    pixels: Vec<[u8; 3]>,
}

impl Sheet {
    /// A white sheet.
    pub fn new(columns: usize, rows: usize) -> Self {
        Self { columns, rows, pixels: vec![[255; 3]; columns * rows * CELL * CELL] }
    }

    /// Draws a digit in a cell, counted along the rows.
    pub fn draw(&mut self, cell: usize, image: &[u8], frame: [u8; 3]) {
        let (left, top) = (cell % self.columns * CELL, cell / self.columns * CELL);
        let inside = |position: usize| (MARGIN..CELL - MARGIN).contains(&position);
        for y in 1..CELL - 1 {
            for x in 1..CELL - 1 {
                self.pixels[(top + y) * self.columns * CELL + left + x] = if inside(x) && inside(y)
                {
                    [255 - 15 * image[(y - MARGIN) / ZOOM * SIDE + (x - MARGIN) / ZOOM]; 3]
                } else {
                    frame
                };
            }
        }
    }

    /// Tints a cell red, by a strength from 0 to 1.
    pub fn redden(&mut self, cell: usize, strength: f64) {
        let (left, top) = (cell % self.columns * CELL, cell / self.columns * CELL);
        for y in top..top + CELL {
            for [_, green, blue] in &mut self.pixels[y * self.columns * CELL + left..][..CELL] {
                let dim = |value: u8| (f64::from(value) * (1.0 - 0.85 * strength)) as u8;
                (*green, *blue) = (dim(*green), dim(*blue));
            }
        }
    }

    /// Writes the sheet as a PNG file.
    pub fn save(&self, path: &str) -> Result<(), Box<dyn Error>> {
        let (width, height) = ((self.columns * CELL) as u32, (self.rows * CELL) as u32);
        let mut encoder = png::Encoder::new(File::create(path)?, width, height);
        encoder.set_color(png::ColorType::Rgb);
        Ok(encoder.write_header()?.write_image_data(self.pixels.as_flattened())?)
    }
}
