//! NumPy's `.npy` format. The types that the library reads in place are not copied.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::try_cast_slice as cast;
use half::slice::HalfBitsSliceExt;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};
use repsel::{Elements, Matrix, f16};

use super::Bytes;

pub fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x93NUMPY")
}

/// An array whose first axis runs over the samples.
pub struct Npy {
    file: Bytes,
    data: std::ops::Range<usize>,
    element: TypeStr,
    /// Each axis's length, and its step in elements.
    axes: Vec<(usize, usize)>,
    order: Order,
    /// The entries row after row, if they cannot be read in place.
    converted: Option<Vec<f64>>,
}

impl Npy {
    pub fn new(file: Bytes) -> Result<Self> {
        let mut rest = &file[..];
        let header = NpyHeader::from_reader(&mut rest).context("its header is damaged")?;
        let element = match header.dtype() {
            DType::Plain(element) if is_real(&element) => element,
            other => bail!("its type is {}; save real numbers", other.descr()),
        };
        let sides: Vec<usize> = header.shape().iter().map(|&side| side as usize).collect();
        let size = element.size_field() as usize;
        let length = sides.iter().fold(size, |length, &side| length.saturating_mul(side));
        ensure!(length <= rest.len(), "it is cut short: {} of {length} bytes", rest.len());
        ensure!(length > 0 && !sides.is_empty(), "its shape is {sides:?}, which holds no samples");
        let steps = header.strides().iter().map(|&step| step as usize);
        let (axes, start) = (sides.into_iter().zip(steps).collect(), file.len() - rest.len());
        let (data, order) = (start..start + length, header.order());
        let mut array = Self { file, data, element, axes, order, converted: None };
        if array.in_place().is_none() {
            array.converted = Some(array.values());
        }
        Ok(array)
    }

    pub fn matrix(&self) -> Result<Matrix<'_>> {
        let (rows, cols) = (self.axes[0].0, self.len() / self.axes[0].0);
        let converted = self.converted.as_deref().unwrap_or_default();
        Ok(match (self.in_place(), self.order) {
            (Some(elements), Order::C) => Matrix::from_rows(elements, rows, cols)?,
            (Some(elements), _) => Matrix::strided(elements, 0, [rows, cols], [1, rows as isize])?,
            (None, _) => Matrix::from_rows(converted, rows, cols)?,
        })
    }

    /// A copy of the entries, row after row.
    pub fn values(&self) -> Vec<f64> {
        let unravel = |(rest, position), &(side, step): &(usize, usize)| {
            (rest / side, position + rest % side * step)
        };
        (0..self.len()).map(|at| self.entry(self.axes.iter().rfold((at, 0), unravel).1)).collect()
    }

    fn len(&self) -> usize {
        self.axes.iter().map(|(side, _)| side).product()
    }

    fn in_place(&self) -> Option<Elements<'_>> {
        // In place, these features would come in another order than those of a second file.
        if self.order == Order::Fortran && self.axes.len() > 2 {
            return None;
        }
        let (bytes, size) = (&self.file[self.data.clone()], self.element.size_field());
        match (self.element.type_char(), size) {
            _ if size > 1 && self.element.endianness() != Endianness::of_machine() => None,
            (TypeChar::Float, 8) => cast(bytes).ok().map(Elements::F64),
            (TypeChar::Float, 4) => cast(bytes).ok().map(Elements::F32),
            (TypeChar::Float, 2) => {
                cast::<u8, u16>(bytes).ok().map(|bits| Elements::F16(bits.reinterpret_cast()))
            }
            (TypeChar::Uint, 2) => cast(bytes).ok().map(Elements::U16),
            (TypeChar::Int, 2) => cast(bytes).ok().map(Elements::I16),
            (TypeChar::Int, 1) => cast(bytes).ok().map(Elements::I8),
            (TypeChar::Uint | TypeChar::Bool, 1) => Some(Elements::U8(bytes)),
            _ => None,
        }
    }

    fn entry(&self, position: usize) -> f64 {
        let size = self.element.size_field() as usize;
        let bytes = self.file[self.data.start + position * size..][..size].iter();
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = match self.element.endianness() {
            Endianness::Big => bytes.fold(0, append),
            _ => bytes.rfold(0, append),
        };
        let unused = 64 - 8 * size;
        match (self.element.type_char(), size) {
            (TypeChar::Float, 8) => f64::from_bits(bits),
            (TypeChar::Float, 4) => f32::from_bits(bits as u32).into(),
            (TypeChar::Float, _) => f16::from_bits(bits as u16).into(),
            (TypeChar::Int, _) => ((bits << unused) as i64 >> unused) as f64,
            _ => bits as f64,
        }
    }
}

fn is_real(element: &TypeStr) -> bool {
    use TypeChar::{Bool, Float, Int, Uint};
    matches!(element.type_char(), Float | Int | Uint | Bool) && element.size_field() <= 8
}
