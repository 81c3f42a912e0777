//! The strided view in which a video frame arrives.

use libc::{c_int, c_void};

use super::matrix::strided;
use crate::data::Matrix;
use crate::run::{Error, Result};
use crate::video::{Format, Frame};

/// What a frame's values mean. Alpha is ignored.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum repsel_format {
    /// One channel.
    REPSEL_GRAY = 0,
    /// Red, green, blue.
    REPSEL_RGB = 1,
    /// Blue, green, red.
    REPSEL_BGR = 2,
    /// Red, green, blue, alpha.
    REPSEL_RGBA = 3,
    /// Blue, green, red, alpha.
    REPSEL_BGRA = 4,
    /// Y at `data`, in video range, with U and V at half the height and width, rounded up.
    REPSEL_YUV420 = 5,
    /// Not a picture: the height * width values are the caller's own features of the frame.
    REPSEL_FEATURES = 6,
}

/// A view of one frame. Channel c of pixel (i, j) is
/// `data[i * row_stride + j * col_stride + c * channel_stride]`: the strides are `3 * width, 3, 1`
/// for packed RGB and `1, height, height * width` for an R or MATLAB array. They count elements,
/// not bytes, and may be negative. Fields that the format does not use are ignored.
// The fields are private, so only a C caller, who is bound by the header's rules, can make one.
#[repr(C)]
pub struct repsel_frame {
    /// The first channel of pixel (0, 0).
    data: *const c_void,
    /// A `repsel_element`.
    element: c_int,
    /// A `repsel_format`.
    format: c_int,
    height: usize,
    width: usize,
    row_stride: isize,
    col_stride: isize,
    channel_stride: isize,
    /// For `REPSEL_YUV420`, entry (0, 0) of U.
    u: *const c_void,
    /// Likewise of V.
    v: *const c_void,
    /// The row stride of U and V.
    chroma_row_stride: isize,
    /// Their column stride: 1 if they are planes of their own, 2 for NV12.
    chroma_col_stride: isize,
}

impl repsel_frame {
    pub(super) fn view(&self) -> Result<Frame<'_>> {
        let format = match self.format()? {
            repsel_format::REPSEL_GRAY => Format::Gray,
            repsel_format::REPSEL_RGB => Format::Rgb,
            repsel_format::REPSEL_BGR => Format::Bgr,
            repsel_format::REPSEL_RGBA => Format::Rgba,
            repsel_format::REPSEL_BGRA => Format::Bgra,
            repsel_format::REPSEL_FEATURES => return self.channel(0).map(Frame::Features),
            repsel_format::REPSEL_YUV420 => {
                let (u, v) = (self.chroma(self.u, "U")?, self.chroma(self.v, "V")?);
                return Ok(Frame::Yuv([self.channel(0)?, u, v]));
            }
        };
        Frame::from_channels(format, |channel| self.channel(channel))
    }

    fn format(&self) -> Result<repsel_format> {
        use repsel_format::*;
        [
            REPSEL_GRAY,
            REPSEL_RGB,
            REPSEL_BGR,
            REPSEL_RGBA,
            REPSEL_BGRA,
            REPSEL_YUV420,
            REPSEL_FEATURES,
        ]
        .into_iter()
        .find(|&format| format as c_int == self.format)
        .ok_or_else(|| {
            Error::input(format!("frame has format {}; it must be a repsel_format", self.format))
        })
    }

    fn channel(&self, channel: isize) -> Result<Matrix<'_>> {
        let (shape, strides) = ([self.height, self.width], [self.row_stride, self.col_stride]);
        let offset = self.channel_stride.saturating_mul(channel);
        // SAFETY: the header's rule on arrays.
        unsafe { strided(self.data, self.element, offset, shape, strides, "frame") }
    }

    fn chroma(&self, data: *const c_void, name: &str) -> Result<Matrix<'_>> {
        let shape = [self.height, self.width].map(|side| side.div_ceil(2));
        let strides = [self.chroma_row_stride, self.chroma_col_stride];
        // SAFETY: the header's rule on arrays.
        unsafe { strided(data, self.element, 0, shape, strides, name) }
    }
}
