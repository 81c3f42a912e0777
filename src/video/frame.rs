//! A borrowed frame, as one strided matrix for each channel.

use crate::data::{Elements, Matrix, why_unusable};
use crate::run::{Error, Result};

/// The order of a pixel's channels. Alpha is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Brightness alone.
    Gray,
    /// Red, green, blue.
    Rgb,
    /// Blue, green, red, as in OpenCV.
    Bgr,
    /// Red, green, blue, alpha.
    Rgba,
    /// Blue, green, red, alpha.
    Bgra,
}

impl Format {
    /// The number of values in a pixel.
    pub fn channels(self) -> usize {
        match self {
            Self::Gray => 1,
            Self::Rgb | Self::Bgr => 3,
            Self::Rgba | Self::Bgra => 4,
        }
    }
}

/// One frame in the caller's memory. It is read when pushed, and never copied whole or kept.
#[derive(Clone, Copy, Debug)]
pub enum Frame<'a> {
    /// Brightness, height × width.
    Gray(Matrix<'a>),
    /// The red, green and blue planes.
    Rgb([Matrix<'a>; 3]),
    /// The Y, U and V planes, in video range or full range. U and V may be subsampled.
    Yuv([Matrix<'a>; 3]),
    /// The caller's own description of the frame: every entry is a feature.
    Features(Matrix<'a>),
}

impl<'a> Frame<'a> {
    /// Views pixels stored row after row, with no padding.
    pub fn packed(
        values: impl Into<Elements<'a>>,
        format: Format,
        height: usize,
        width: usize,
    ) -> Result<Self> {
        let channels = format.channels() as isize;
        let strides = [channels.saturating_mul(width as isize), channels, 1];
        Self::strided(values, format, 0, [height, width], strides)
    }

    /// Views pixels whose value (row, column, channel) is at `origin` plus those times `strides`.
    pub fn strided(
        values: impl Into<Elements<'a>>,
        format: Format,
        origin: usize,
        shape: [usize; 2],
        [row_stride, col_stride, channel_stride]: [isize; 3],
    ) -> Result<Self> {
        let values = values.into();
        Self::from_channels(format, |channel| {
            let origin = origin.checked_add_signed(channel_stride.saturating_mul(channel));
            Matrix::strided(values, origin.unwrap_or(usize::MAX), shape, [row_stride, col_stride])
        })
    }

    /// Views planar YUV 4:2:0 with no padding (I420): all of Y, then U, then V.
    pub fn yuv420(values: impl Into<Elements<'a>>, height: usize, width: usize) -> Result<Self> {
        Self::subsampled(values.into(), height, width, false)
    }

    /// Views YUV 4:2:0 with no padding (NV12): all of Y, then U and V by turns.
    pub fn nv12(values: impl Into<Elements<'a>>, height: usize, width: usize) -> Result<Self> {
        Self::subsampled(values.into(), height, width, true)
    }

    fn subsampled(
        values: Elements<'a>,
        height: usize,
        width: usize,
        is_nv12: bool,
    ) -> Result<Self> {
        let luma = Matrix::from_rows(values, height, width)?;
        let [rows, cols] = [height, width].map(|side| side.div_ceil(2));
        let (v_offset, step) = if is_nv12 { (1, 2) } else { (rows * cols, 1) };
        let strides = [(cols as isize).saturating_mul(step), step];
        let chroma =
            |offset| Matrix::strided(values, height * width + offset, [rows, cols], strides);
        Ok(Self::Yuv([luma, chroma(0)?, chroma(v_offset)?]))
    }

    /// Views a feature vector.
    pub fn features<T>(values: &'a [T]) -> Result<Self>
    where
        &'a [T]: Into<Elements<'a>>,
    {
        Matrix::from_rows(values, 1, values.len()).map(Self::Features)
    }

    /// `plane` views the channel at a position within the pixel.
    pub(crate) fn from_channels(
        format: Format,
        plane: impl Fn(isize) -> Result<Matrix<'a>>,
    ) -> Result<Self> {
        Ok(match format {
            Format::Gray => Self::Gray(plane(0)?),
            Format::Rgb | Format::Rgba => Self::Rgb([plane(0)?, plane(1)?, plane(2)?]),
            Format::Bgr | Format::Bgra => Self::Rgb([plane(2)?, plane(1)?, plane(0)?]),
        })
    }

    pub(super) fn planes(&self) -> &[Matrix<'a>] {
        match self {
            Self::Gray(plane) | Self::Features(plane) => std::slice::from_ref(plane),
            Self::Rgb(planes) | Self::Yuv(planes) => planes,
        }
    }

    /// Fails if the frame is empty, or has a floating-point value that is not finite.
    pub(super) fn check(&self, index: usize) -> Result<()> {
        const MAX_MAGNITUDE: f64 = 1e30;
        for plane in self.planes() {
            if plane.rows() == 0 || plane.cols() == 0 {
                return Err(Error::input("frame # is empty").at(&[index]));
            }
            if let Some([row, col]) = plane.find_beyond(MAX_MAGNITUDE) {
                let cause = why_unusable(plane.get(row, col), MAX_MAGNITUDE);
                let text = format!("frame # has {cause} at row #, column #");
                return Err(Error::input(text).at(&[index, row, col]));
            }
        }
        Ok(())
    }
}
