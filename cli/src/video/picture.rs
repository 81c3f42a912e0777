//! An RGB picture in memory.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use resize::{Pixel, Type};
use rgb::{FromSlice, RGB8};

const JPEG_QUALITY: u8 = 90;

pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// Three bytes a pixel, row after row.
    bytes: Vec<u8>,
}

impl Picture {
    pub fn white(width: usize, height: usize) -> Self {
        Self { width, height, bytes: vec![u8::MAX; 3 * width * height] }
    }

    /// Reads a PPM as FFmpeg writes it: a header of three lines, then the pixels.
    pub fn read_ppm(stream: &mut impl BufRead) -> Result<Self> {
        let header = stream.lines().take(3).collect::<Result<Vec<_>, _>>()?;
        let size = header.get(1).and_then(|line| line.split_once(' '));
        let (width, height) = size.context("FFmpeg's picture has no size")?;
        let mut picture = Self::white(width.parse()?, height.parse()?);
        stream.read_exact(&mut picture.bytes)?;
        Ok(picture)
    }

    pub fn write_jpeg(&self, path: &Path) -> Result<()> {
        let write = || -> Result<()> {
            let mut jpeg = Vec::new();
            let mut encoder = Encoder::new(&mut jpeg, JPEG_QUALITY);
            encoder.set_sampling_factor(SamplingFactor::R_4_2_0);
            let (width, height) = (self.width.try_into()?, self.height.try_into()?);
            encoder.encode(&self.bytes, width, height, ColorType::Rgb)?;
            Ok(std::fs::write(path, jpeg)?)
        };
        write().with_context(|| path.display().to_string())
    }

    /// A copy whose longer side has this length.
    pub fn resized(&self, longer_side: usize) -> Result<Self> {
        let scaled = |side: usize| (side * longer_side).div_ceil(self.width.max(self.height));
        let mut copy = Self::white(scaled(self.width), scaled(self.height));
        resize::new(self.width, self.height, copy.width, copy.height, Pixel::RGB8, Type::Triangle)?
            .resize(self.bytes.as_rgb(), copy.bytes.as_rgb_mut())?;
        Ok(copy)
    }

    pub fn row(&self, row: usize) -> &[RGB8] {
        &self.bytes.as_rgb()[row * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [RGB8] {
        &mut self.bytes.as_rgb_mut()[row * self.width..][..self.width]
    }
}
