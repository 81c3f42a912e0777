//! The strided view in which a video frame arrives, and how a host's array becomes one.

use std::mem::MaybeUninit;
use std::ptr::null;

use libc::{c_char, c_int, c_void};

use self::repsel_format::*;
use super::guard::guard;
use super::matrix::{element_size, repsel_matrix, strided};
use super::pointers::{array, required, store, text};
use super::status::repsel_status;
use crate::data::Matrix;
use crate::run::{Error, Result};
use crate::video::{Format, Frame};

/// What a frame's values mean. Alpha is ignored.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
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
    /// Y at `data`, in any range, with U and V at half the height and width, rounded up.
    REPSEL_YUV420 = 5,
    /// Not a picture: the height * width values are the caller's own features of the frame.
    REPSEL_FEATURES = 6,
}

const FORMATS: [(&str, repsel_format); 8] = [
    ("gray", REPSEL_GRAY),
    ("rgb", REPSEL_RGB),
    ("bgr", REPSEL_BGR),
    ("rgba", REPSEL_RGBA),
    ("bgra", REPSEL_BGRA),
    ("yuv420", REPSEL_YUV420),
    ("nv12", REPSEL_YUV420),
    ("features", REPSEL_FEATURES),
];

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
            REPSEL_GRAY => Format::Gray,
            REPSEL_RGB => Format::Rgb,
            REPSEL_BGR => Format::Bgr,
            REPSEL_RGBA => Format::Rgba,
            REPSEL_BGRA => Format::Bgra,
            REPSEL_FEATURES => return self.channel(0).map(Frame::Features),
            REPSEL_YUV420 => {
                let (u, v) = (self.chroma(self.u, "U")?, self.chroma(self.v, "V")?);
                return Ok(Frame::Yuv([self.channel(0)?, u, v]));
            }
        };
        Frame::from_channels(format, |channel| self.channel(channel))
    }

    fn format(&self) -> Result<repsel_format> {
        let mut formats = FORMATS.into_iter().map(|(_, format)| format);
        formats.find(|&format| format as c_int == self.format).ok_or_else(|| {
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

/// Fails unless `repsel_frame_of_array` takes this format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_frame_check_format(format: *const c_char) -> repsel_status {
    // SAFETY: the header's rule on strings.
    guard(|| unsafe { named(format) }.map(drop))
}

/// Describes an array of `rank` dimensions as a frame. `strides` count elements; NULL means
/// column-major with no padding, as in R and MATLAB. `format` is "gray", "rgb", "bgr", "rgba",
/// "bgra", "yuv420", "nv12" or "features". If it is NULL, a vector or a single row or column holds
/// features, and a picture is grey, grey with alpha, RGB or RGBA by its number of channels, which
/// come last or else first.
/// A "yuv420" or "nv12" array holds 1.5 * height rows of the width, as a decoder writes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_frame_of_array(
    data: *const c_void,
    element: c_int,
    rank: usize,
    shape: *const usize,
    strides: *const isize,
    format: *const c_char,
    out: Option<&mut MaybeUninit<repsel_frame>>,
) -> repsel_status {
    guard(|| {
        // SAFETY: the header's rule on arrays and strings.
        let (format, shape, strides) = unsafe {
            let strides = (!strides.is_null()).then(|| array(strides, rank, "strides"));
            (named(format)?, array(shape, rank, "shape")?, strides.transpose()?)
        };
        let mut step = 1isize;
        let axes = shape.iter().enumerate().map(|(axis, &length)| {
            let stride = strides.map_or(step, |strides| strides[axis]);
            step = step.saturating_mul(length as isize);
            Axis { length, stride }
        });
        let array = Array { data, element, axes: axes.collect() };
        let frame = match format {
            Some((name, REPSEL_YUV420)) => array.as_yuv(name),
            Some((_, REPSEL_FEATURES)) => array.as_features(),
            None if rank < 2 || (rank == 2 && shape.contains(&1)) => array.as_features(),
            _ => array.as_pixels(format),
        };
        frame.map(|frame| store(out, frame))
    })
}

/// Describes three planes as a `REPSEL_YUV420` frame. U and V have the type of Y, half its height
/// and width, rounded up, and equal strides.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_frame_of_planes(
    y: Option<&repsel_matrix>,
    u: Option<&repsel_matrix>,
    v: Option<&repsel_matrix>,
    out: Option<&mut MaybeUninit<repsel_frame>>,
) -> repsel_status {
    guard(|| {
        let (y, u, v) = (required(y, "y")?, required(u, "u")?, required(v, "v")?);
        let [rows, cols] = [y.rows, y.cols].map(|side| side.div_ceil(2));
        let layout = |m: &repsel_matrix| (m.element, m.rows, m.cols, m.row_stride, m.col_stride);
        if [u, v].map(layout) != [(y.element, rows, cols, u.row_stride, u.col_stride); 2] {
            return Err(Error::input(format!(
                "U and V must be {rows} x {cols}, half the height and width of Y, with its type \
                 and with equal strides"
            )));
        }
        let axes = [(y.rows, y.row_stride), (y.cols, y.col_stride)];
        let axes = axes.map(|(length, stride)| Axis { length, stride });
        let luma = Array { data: y.data, element: y.element, axes: axes.to_vec() };
        let frame = repsel_frame {
            u: u.data,
            v: v.data,
            chroma_row_stride: u.row_stride,
            chroma_col_stride: u.col_stride,
            ..luma.frame(REPSEL_YUV420, axes, 0)
        };
        store(out, frame);
        Ok(())
    })
}

/// # Safety
/// `name` is NULL or a string.
unsafe fn named(name: *const c_char) -> Result<Option<(&'static str, repsel_format)>> {
    if name.is_null() {
        return Ok(None);
    }
    // SAFETY: this function's own condition.
    let name = unsafe { text(name, "format") }?;
    FORMATS.into_iter().find(|&(known, _)| known == name).map(Some).ok_or_else(|| {
        let names = FORMATS.map(|(name, _)| name).join(", ");
        Error::option(format!("option 'format' must be one of {names}, not '{name}'"))
    })
}

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    stride: isize,
}

const SINGLE: Axis = Axis { length: 1, stride: 0 };

/// A host's array. Its values are not read here.
struct Array {
    data: *const c_void,
    element: c_int,
    axes: Vec<Axis>,
}

impl Array {
    fn as_features(&self) -> Result<repsel_frame> {
        let join = |run: Axis, next: &Axis| {
            let length = run.length.checked_mul(next.length)?;
            (next.stride == run.stride.saturating_mul(run.length as isize))
                .then_some(Axis { length, ..run })
        };
        let mut axes = self.axes.iter().filter(|axis| axis.length != 1);
        let first = axes.next().copied().unwrap_or(SINGLE);
        let all = axes.try_fold(first, join).ok_or_else(|| self.refusal("features", "a vector"))?;
        Ok(self.frame(REPSEL_FEATURES, [SINGLE, all], 0))
    }

    fn as_pixels(&self, format: Option<(&str, repsel_format)>) -> Result<repsel_frame> {
        let is_channels = |axis: Axis| (1..=4).contains(&axis.length);
        let layout = match self.axes[..] {
            [rows, cols] => Some(([rows, cols], SINGLE)),
            [rows, cols, channels] if is_channels(channels) => Some(([rows, cols], channels)),
            [channels, a, b] if is_channels(channels) => Some((in_raster_order(a, b), channels)),
            _ => None,
        };
        let (name, counts, wanted) = match format {
            None => ("pixels", 1..=4, "height x width, with up to 4 channels last or first"),
            Some((name, REPSEL_GRAY)) => (name, 1..=2, "height x width"),
            Some((name, REPSEL_RGB | REPSEL_BGR)) => (name, 3..=3, "height x width x 3"),
            Some((name, _)) => (name, 4..=4, "height x width x 4"),
        };
        let (sides, channels) = layout
            .filter(|(_, channels)| counts.contains(&channels.length))
            .ok_or_else(|| self.refusal(name, wanted))?;
        let by_count = [REPSEL_GRAY, REPSEL_GRAY, REPSEL_RGB, REPSEL_RGBA][channels.length - 1];
        Ok(self.frame(format.map_or(by_count, |(_, format)| format), sides, channels.stride))
    }

    fn as_yuv(&self, name: &str) -> Result<repsel_frame> {
        let refusal = || self.refusal(name, "1.5 height x width, with both even and no padding");
        let [a, b] = self.axes[..] else { return Err(refusal()) };
        let [rows, cols] = in_raster_order(a, b);
        let (height, width) = (rows.length / 3 * 2, cols.length as isize);
        if rows.length % 3 != 0 || width % 2 != 0 || [rows.stride, cols.stride] != [width, 1] {
            return Err(refusal());
        }
        let size = element_size(self.element, "frame")?;
        let at = |offset: usize| self.data.wrapping_byte_add(offset.wrapping_mul(size));
        let pixels = height.wrapping_mul(cols.length);
        let (v_offset, step) = if name == "nv12" { (1, 2) } else { (pixels / 4, 1) };
        Ok(repsel_frame {
            u: at(pixels),
            v: at(pixels.wrapping_add(v_offset)),
            chroma_row_stride: width / 2 * step,
            chroma_col_stride: step,
            ..self.frame(REPSEL_YUV420, [Axis { length: height, ..rows }, cols], 0)
        })
    }

    fn frame(
        &self,
        format: repsel_format,
        sides: [Axis; 2],
        channel_stride: isize,
    ) -> repsel_frame {
        repsel_frame {
            data: self.data,
            element: self.element,
            format: format as c_int,
            height: sides[0].length,
            width: sides[1].length,
            row_stride: sides[0].stride,
            col_stride: sides[1].stride,
            channel_stride,
            u: null(),
            v: null(),
            chroma_row_stride: 0,
            chroma_col_stride: 0,
        }
    }

    fn refusal(&self, kind: &str, wanted: &str) -> Error {
        let shape: Vec<String> = self.axes.iter().map(|axis| axis.length.to_string()).collect();
        Error::input(format!("a frame of {kind} must be {wanted}, not {}", shape.join(" x ")))
    }
}

/// The rows and the columns of pixels that were written row after row, whichever the host names
/// first.
fn in_raster_order(a: Axis, b: Axis) -> [Axis; 2] {
    if a.stride.unsigned_abs() < b.stride.unsigned_abs() { [b, a] } else { [a, b] }
}
