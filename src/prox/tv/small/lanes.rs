//! One number for each of several problems, in a form that compiles to vector instructions.

use std::ops::{Add, Mul, Sub};

pub const LANES: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f64) -> Self {
        let mut lanes = Self::default();
        for lane in 0..LANES {
            lanes.0[lane] = value(lane);
        }
        lanes
    }

    /// `then` where `self` is less than `bound`, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        Self::from_fn(|i| if self.0[i] < bound.0[i] { then.0[i] } else { otherwise.0[i] })
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.if_below(other, self, other)
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        other.if_below(self, self, other)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::from_fn(|i| self.0[i].abs())
    }
}

macro_rules! lane_by_lane {
    ($($trait:ident::$method:ident),+) => {$(
        impl $trait for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|i| self.0[i].$method(other.0[i]))
            }
        }
    )+};
}

lane_by_lane!(Add::add, Sub::sub, Mul::mul);

impl Mul<f64> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self::from_fn(|i| self.0[i] * factor)
    }
}
