//! A k-d tree, for samples with few features.

use super::{Choices, MAX_TREE_FEATURES};
use crate::data::Samples;
use crate::data::distances::{Copies, Ranking, Side, fingerprint, measure};
use crate::run::{Result, Run, memory};

const LEAF: usize = 12;
/// Samples that one task finds the neighbours of.
const TASK: usize = 1024;

/// The caller's own values, padded with zeros.
type Point = [f64; MAX_TREE_FEATURES];

#[derive(Clone, Copy, Default)]
struct Bounds {
    low: Point,
    high: Point,
}

/// Node `i` holds a run of `points`, and its halves are nodes `2i` and `2i + 1`. The root is 1.
pub(super) struct Tree {
    points: Vec<(Point, u32)>,
    nodes: Vec<Bounds>,
    scale: f64,
}

impl Tree {
    /// A tree of the first `most` copies of each sample.
    pub(super) fn new(samples: &Samples, most: usize, run: &Run) -> Result<(Self, Copies)> {
        let count = samples.count();
        memory::ensure::<Point>(&[count, 4], "the search for neighbours")?;
        let mut all = vec![Point::default(); count];
        for (index, point) in all.iter_mut().enumerate() {
            samples.matrix().read_rows(&[index], &mut point[..samples.dim()]);
        }
        let prints: Vec<u64> = all.iter().map(|point| fingerprint(point)).collect();
        let copies = Copies::find(samples.matrix(), &prints, most, run)?;
        let mut points: Vec<_> = copies.kept.iter().map(|&at| (all[at as usize], at)).collect();
        let leaves = points.len().div_ceil(LEAF).next_power_of_two();
        let mut nodes = vec![Bounds::default(); 2 * leaves];
        grow(&mut points, 1, &mut nodes, run)?;
        Ok((Self { points, nodes, scale: samples.scale() }, copies))
    }

    pub(super) fn choose(&self, choices: &mut Choices, run: &Run) -> Result<()> {
        let (side, each) = (choices.side, choices.each);
        let parts = run.map(self.points.chunks(TASK).enumerate(), |(task, owners)| {
            run.progress("graphs", (task * TASK) as f64 / self.points.len() as f64)?;
            let (mut ranking, mut chosen) = (Ranking::new(side, each), Vec::new());
            for (step, owner) in owners.iter().enumerate() {
                if step % 64 == 63 {
                    run.check()?;
                }
                self.descend(1, &self.points, owner, side, &mut ranking);
                chosen.extend(ranking.finish().map(|(other, _)| other));
            }
            Ok(chosen)
        })?;
        choices.set(self.points.iter().map(|point| point.1), &parts.concat());
        Ok(())
    }

    fn descend(
        &self,
        node: usize,
        points: &[(Point, u32)],
        owner: &(Point, u32),
        side: Side,
        ranking: &mut Ranking,
    ) {
        if points.len() <= LEAF {
            for (point, other) in points.iter().filter(|other| other.1 != owner.1) {
                ranking.offer(*other, measure(&owner.0, point, self.scale));
            }
            return;
        }
        let (low, high) = points.split_at(points.len() / 2);
        let mut halves = [(2 * node, low), (2 * node + 1, high)].map(|(node, points)| {
            let corner = self.nodes[node].extreme(&owner.0, side);
            (measure(&owner.0, &corner, self.scale), node, points)
        });
        if (halves[1].0 < halves[0].0) == (side == Side::Nearest) {
            halves.swap(0, 1);
        }
        for (distance, node, points) in halves {
            if ranking.admits(distance) {
                self.descend(node, points, owner, side, ranking);
            }
        }
    }
}

impl Bounds {
    /// The point of the box that is nearest to `from`, or farthest.
    #[inline(always)]
    fn extreme(&self, from: &Point, side: Side) -> Point {
        std::array::from_fn(|axis| {
            let (low, high, from) = (self.low[axis], self.high[axis], from[axis]);
            match side {
                Side::Nearest => from.max(low).min(high),
                Side::Farthest if from - low > high - from => low,
                Side::Farthest => high,
            }
        })
    }
}

fn grow(points: &mut [(Point, u32)], node: usize, nodes: &mut [Bounds], run: &Run) -> Result<()> {
    let (mut low, mut high) = (points[0].0, points[0].0);
    for (point, _) in points.iter() {
        for axis in 0..MAX_TREE_FEATURES {
            (low[axis], high[axis]) = (low[axis].min(point[axis]), high[axis].max(point[axis]));
        }
    }
    nodes[node] = Bounds { low, high };
    if points.len() <= LEAF {
        return Ok(());
    }
    if points.len() > TASK {
        run.check()?;
    }
    let width = |axis: usize| high[axis] - low[axis];
    let axis = (0..MAX_TREE_FEATURES).fold(0, |a, b| if width(b) > width(a) { b } else { a });
    let half = points.len() / 2;
    points.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (below, above) = points.split_at_mut(half);
    grow(below, 2 * node, nodes, run)?;
    grow(above, 2 * node + 1, nodes, run)
}
