//! The element types that are read in place.

pub use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::linalg::simd::vectorized;
use crate::run::{Error, Result};

/// Squares and sums of squares of larger values would overflow in the results.
pub(crate) const MAX_MAGNITUDE: f64 = 1e100;

/// A type whose every value f64 holds exactly.
pub(crate) trait Element: Copy + Into<f64> {
    /// Converts consecutive values. The two slices have one length.
    #[inline(always)]
    fn widen(values: &[Self], out: &mut [f64]) {
        vectorized(
            #[inline(always)]
            || out.iter_mut().zip(values).for_each(|(out, &value)| *out = value.into()),
        );
    }
}

/// Declares [`Elements`] and `with_values!` from one list. `$d` passes a `$` to the inner macro.
macro_rules! element_types {
    ($d:tt $($variant:ident($type:ty) { $($overrides:item)* })+) => {
        /// The memory behind a [`Matrix`](super::Matrix).
        #[derive(Clone, Copy, Debug)]
        pub enum Elements<'a> {
            $(#[doc = concat!("Values of type `", stringify!($type), "`.")] $variant(&'a [$type]),)+
        }

        $(
            impl Element for $type { $($overrides)* }

            impl<'a> From<&'a [$type]> for Elements<'a> {
                fn from(values: &'a [$type]) -> Self {
                    Self::$variant(values)
                }
            }

            impl<'a> From<&'a Vec<$type>> for Elements<'a> {
                fn from(values: &'a Vec<$type>) -> Self {
                    Self::$variant(values)
                }
            }
        )+

        /// Evaluates the body with `values` as the slice of whichever type the elements have.
        macro_rules! with_values {
            ($d elements:expr, $d values:ident => $d body:expr) => {
                match $d elements {
                    $($crate::data::Elements::$variant($d values) => $d body,)+
                }
            };
        }
        pub(crate) use with_values;
    };
}

element_types! { $
    F64(f64) {}
    F32(f32) {}
    F16(f16) {
        fn widen(values: &[Self], out: &mut [f64]) {
            values.convert_to_f64_slice(out);
        }
    }
    U8(u8) {}
    I8(i8) {}
    U16(u16) {}
    I16(i16) {}
}

/// Fails if the value at this row and column of the argument `name` is NaN or too large.
pub(crate) fn require_usable(value: f64, name: &str, place: [usize; 2]) -> Result<()> {
    if value.abs() <= MAX_MAGNITUDE {
        return Ok(());
    }
    let cause = why_unusable(value, MAX_MAGNITUDE);
    Err(Error::input(format!("{name} has {cause} at row #, column #")).at(&place))
}

/// What is wrong with a value that is not within ±`limit`, in words that follow "has".
pub(crate) fn why_unusable(value: f64, limit: f64) -> String {
    match value {
        _ if value.is_nan() => "NaN or a missing value".into(),
        _ if value.is_infinite() => "an infinite value".into(),
        _ => format!("{value:e}, beyond the limit of {limit:e},"),
    }
}
