//! Estimates of the squared distances from a panel of 32 samples to some others.

use super::Quantized;
use super::products::{LANES, Lanes, Pair, Products, line_by_line};
use crate::linalg::simd::vectorized;

/// The most rows that a tile should have: it then stays in cache while it is screened.
pub(crate) const TILE_ROWS: usize = 256;

/// Memory that one tile after another can use.
pub(crate) type TileSpace = Vec<Lanes<f32>>;

/// Up to [`LANES`] samples, interleaved so that one instruction reaches many.
pub(crate) struct Panel<'a> {
    members: &'a [u32],
    lines: Vec<Lanes<Pair>>,
    double_steps: Lanes<f32>,
    /// NaN in a lane with no sample, which makes its distances fail every comparison.
    pub(super) squared_norms: Lanes<f32>,
}

impl<'a> Panel<'a> {
    pub(crate) fn new(codes: &Quantized, members: &'a [u32]) -> Self {
        const CACHED_LINES: usize = 64;
        let mut lines = vec![Lanes::<Pair>::default(); codes.dim() / 2];
        for (part, lines) in lines.chunks_mut(CACHED_LINES).enumerate() {
            for (lane, &member) in (0..LANES).zip(members) {
                let pairs = &codes.of(member)[part * CACHED_LINES..];
                lines.iter_mut().zip(pairs).for_each(|(line, &pair)| line.0[lane] = pair);
            }
        }
        let (mut double_steps, mut squared_norms) = (Lanes::default(), Lanes([f32::NAN; LANES]));
        for (lane, &member) in members.iter().enumerate() {
            let row_scale = codes.scales[member as usize];
            (double_steps.0[lane], squared_norms.0[lane]) =
                (2.0 * row_scale.step, row_scale.squared_norm);
        }
        Self { members, lines, double_steps, squared_norms }
    }

    /// The panels that hold any number of samples.
    pub(crate) fn each_of(codes: &Quantized, members: &'a [u32]) -> Vec<Self> {
        members.chunks(LANES).map(|members| Self::new(codes, members)).collect()
    }

    /// Estimates the distances to these `rows` of `codes`. A pair gives the same bits either way.
    pub(crate) fn tile<'t>(
        &'t self,
        codes: &Quantized,
        rows: &'t [u32],
        space: &'t mut TileSpace,
    ) -> Tile<'t> {
        if space.len() < rows.len() {
            space.resize(rows.len(), Lanes::default());
        }
        let lines = &mut space[..rows.len()];
        Products { panel: &self.lines, codes: &codes.pairs, rows }.compute(lines);
        vectorized(
            #[inline(always)]
            || {
                let (steps, norms) = (self.double_steps.0, self.squared_norms.0);
                for (line, &row) in lines.iter_mut().zip(rows) {
                    line_by_line();
                    let row_scale = codes.scales[row as usize];
                    for lane in 0..LANES {
                        let product = steps[lane] * row_scale.step * line.0[lane];
                        line.0[lane] = (norms[lane] + row_scale.squared_norm) - product;
                    }
                }
            },
        );
        Tile { lanes: self.members, rows, lines }
    }

    /// The distances within the panel, each pair once.
    pub(crate) fn own_tile<'t>(&'t self, codes: &Quantized, space: &'t mut TileSpace) -> Tile<'t> {
        let tile = self.tile(codes, self.members, space);
        for (row, line) in tile.lines.iter_mut().enumerate() {
            line.0[..=row].fill(f32::NAN);
        }
        tile
    }
}

/// Estimates of squared distances, a line for each row. NaN marks what is not a pair.
pub(crate) struct Tile<'a> {
    pub(crate) lanes: &'a [u32],
    pub(crate) rows: &'a [u32],
    pub(crate) lines: &'a mut [Lanes<f32>],
}

/// The lanes where `test` holds.
#[inline(always)]
pub(super) fn lanes_where(test: impl Fn(usize) -> bool) -> LaneSet {
    let mut flags = [0u8; LANES];
    for lane in 0..LANES {
        flags[lane] = if test(lane) { u8::MAX } else { 0 };
    }
    LaneSet(top_bits(flags))
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn top_bits(flags: [u8; LANES]) -> u32 {
    let [low, high] = pulp::cast::<_, [std::arch::x86_64::__m128i; 2]>(flags);
    // SAFETY: every x86-64 processor has SSE2.
    let bits = |half| unsafe { std::arch::x86_64::_mm_movemask_epi8(half) } as u32;
    bits(high) << 16 | bits(low)
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn top_bits(flags: [u8; LANES]) -> u32 {
    flags.iter().enumerate().fold(0, |bits, (lane, flag)| bits | u32::from(flag >> 7) << lane)
}

/// A bit for each lane.
pub(super) struct LaneSet(pub(super) u32);

impl LaneSet {
    #[inline(always)]
    pub(super) fn size(self) -> usize {
        self.0.count_ones() as usize
    }
}

impl Iterator for LaneSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize % LANES);
        self.0 &= self.0.wrapping_sub(1);
        lane
    }
}
