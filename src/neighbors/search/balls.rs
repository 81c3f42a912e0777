//! A ball around each run of samples, in an order that has brought similar samples together.
//!
//! By the triangle inequality, the distance to a centre rules out a whole run. That spares nearly
//! all pairs where the data has few dimensions of its own: tables in mixed units, sequences, clusters.

use std::ops::Range;

use crate::linalg::simd::vectorized;
use crate::neighbors::projection::mean;
use crate::neighbors::tiles::lanes_where;
use crate::neighbors::{LANES, Lanes, Panel, Quantized, Side, TILE_ROWS, TileSpace};
use crate::run::{Result, Run};

/// The balls are used if this share of the pairs of them lie well apart.
const MIN_APART: f64 = 0.3;

pub(super) struct Balls<'a> {
    order: &'a [u32],
    centers: Quantized,
    /// Each includes what the estimates may add to it.
    radii: Vec<f32>,
    /// The root of an estimate may be off by this share of each norm, twice over.
    slack: f32,
}

/// The greatest keys that some lists of one side still take.
pub(super) struct Limits<F> {
    pub side: Side,
    pub of_lanes: [f32; LANES],
    /// The greatest among some samples.
    pub of_samples: F,
}

impl<'a> Balls<'a> {
    /// `None` if they would rule out too little. Ball i holds the ith [`LANES`] samples of `order`.
    pub(super) fn new(codes: &Quantized, order: &'a [u32], run: &Run) -> Result<Option<Self>> {
        let means = run.map(order.chunks(LANES), |members| Ok(mean(&codes.decoded(members))))?;
        let centers = Quantized::of_points(means.iter().map(Vec::as_slice), codes.dim())?;
        let slack = 2.0 * codes.tolerance().arithmetic.sqrt();
        let radii =
            run.map(order.chunks(LANES).zip(0..means.len() as u32), |(members, ball)| {
                let (panel, mut space, ball) = (Panel::new(codes, members), Vec::new(), [ball]);
                let squares = panel.tile(&centers, &ball, &mut space).lines[0].0;
                let reach = |lane: usize| {
                    squares[lane].max(0.0).sqrt() + slack * panel.squared_norms.0[lane].sqrt()
                };
                let center_norm = centers.scales[ball[0] as usize].squared_norm.sqrt();
                Ok((0..members.len()).map(reach).fold(0.0, f32::max) + slack * center_norm)
            })?;
        let balls = Self { order, centers, radii, slack };
        Ok((balls.share_apart() >= MIN_APART).then_some(balls))
    }

    fn share_apart(&self) -> f64 {
        const PAIRS: usize = 1024;
        let (count, mut rng) = (self.radii.len() as u32, fastrand::Rng::with_seed(0));
        let is_apart = |_: &usize| {
            let [a, b] = [(); 2].map(|()| rng.u32(..count));
            // A sample's neighbours reach about half as far again as its ball.
            let reach = 1.5 * (self.radii[a as usize] + self.radii[b as usize]);
            self.centers.estimate(a, b) > reach * reach
        };
        (0..PAIRS).filter(is_apart).count() as f64 / PAIRS as f64
    }

    /// Appends the samples of each ball in `places` of the order that might meet the limits of a
    /// side: those of the panel's lanes, or its samples' own.
    pub(super) fn within_reach(
        &self,
        panel: &Panel,
        places: Range<usize>,
        sides: &[Limits<impl Fn(&[u32]) -> f32>],
        space: &mut TileSpace,
        found: &mut Vec<u32>,
    ) {
        let balls =
            Vec::from_iter((places.start / LANES) as u32..places.end.div_ceil(LANES) as u32);
        let margins = panel.squared_norms.0.map(|norm| self.slack * norm.sqrt());
        for balls in balls.chunks(TILE_ROWS) {
            let tile = panel.tile(&self.centers, balls, space);
            vectorized(
                #[inline(always)]
                || {
                    for (Lanes(line), &ball) in tile.lines.iter().zip(balls) {
                        let (first, radius) = (ball as usize * LANES, self.radii[ball as usize]);
                        let members = &self.order[first..places.end.min(first + LANES)];
                        let mut is_reached = false;
                        for Limits { side, of_lanes, of_samples } in sides {
                            let keys = best_keys(line, side.sign(), radius, &margins);
                            let limit = of_samples(members);
                            let passes = |i: usize| (keys[i] <= of_lanes[i]) | (keys[i] <= limit);
                            is_reached |= lanes_where(passes).size() > 0;
                        }
                        if is_reached {
                            found.extend(members);
                        }
                    }
                },
            );
        }
    }
}

/// The least key from each lane to a sample of a ball, given the squared distances to its centre.
#[inline(always)]
fn best_keys(
    squares: &[f32; LANES],
    sign: f32,
    radius: f32,
    margins: &[f32; LANES],
) -> [f32; LANES] {
    let mut keys = [0.0; LANES];
    for lane in 0..LANES {
        let distance = squares[lane].abs().sqrt() - sign * (radius + margins[lane]);
        // An estimate can be below 0, so from inside the ball nothing is ruled out.
        keys[lane] = if distance < 0.0 { f32::NEG_INFINITY } else { sign * distance * distance };
    }
    keys
}
