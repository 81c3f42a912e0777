//! A k-d tree, for samples with few features. The samples of a leaf search it together.

use std::ops::Range;

use super::{MAX_TREE_FEATURES, NeighborLists};
use crate::neighbors::{Copies, Side, TopK, measure};
use crate::run::{Result, Run, memory};
use crate::space::Samples;

/// The most samples in a leaf.
const LEAF: usize = 16;
/// Leaves that one task finds the neighbours of.
const TASK: usize = 64;

/// The caller's own values, padded with zeros.
type Point = [f64; MAX_TREE_FEATURES];

/// A box.
#[derive(Clone, Copy, Default)]
struct Bounds {
    low: Point,
    high: Point,
}

#[derive(Clone, Default)]
struct Node {
    bounds: Bounds,
    points: Range<usize>,
}

/// The root is node 1, and the halves of node `i` are `2i` and `2i + 1`. The later half are leaves.
pub(super) struct KdTree {
    points: Vec<(Point, u32)>,
    nodes: Vec<Node>,
    scale: f64,
}

impl KdTree {
    /// A tree of the first `most` copies of each sample.
    pub(super) fn new(samples: &Samples, most: usize, run: &Run) -> Result<(Self, Copies)> {
        let (matrix, count) = (samples.matrix(), samples.count());
        memory::ensure::<Point>(&[count, 4], "the search for neighbours")?;
        let copies = Copies::of(samples, most, run)?;
        let mut points = Vec::with_capacity(copies.kept.len());
        for kept in copies.kept.chunks(TASK * LEAF) {
            run.check()?;
            matrix.for_each_row(&Vec::from_iter(kept.iter().map(|&i| i as usize)), |at, row| {
                let point = std::array::from_fn(|axis| row.get(axis).copied().unwrap_or(0.0));
                points.push((point, kept[at]));
            });
        }
        let nodes = grow(&mut points, run)?;
        Ok((Self { points, nodes, scale: samples.scale() }, copies))
    }

    pub(super) fn choose(&self, neighbors: &mut NeighborLists, run: &Run) -> Result<()> {
        let (side, each, leaves) =
            (neighbors.side, neighbors.each, &self.nodes[self.nodes.len() / 2..]);
        let parts = run.map(leaves.chunks(TASK).enumerate(), |(task, some)| {
            let mut top_ks = std::array::from_fn::<_, LEAF, _>(|_| TopK::new(side, each));
            let mut chosen = Vec::new();
            for leaf in some {
                run.progress("graphs", (task * TASK) as f64 / leaves.len() as f64)?;
                let queries = &self.points[leaf.points.clone()];
                Query { tree: self, side, bounds: leaf.bounds, queries, top_ks: &mut top_ks }
                    .descend(1);
                for top_k in &mut top_ks[..queries.len()] {
                    chosen.extend(top_k.finish().map(|(other, _)| other));
                }
            }
            Ok(chosen)
        })?;
        neighbors.set(self.points.iter().map(|point| point.1), &parts.concat());
        Ok(())
    }
}

/// The search of one leaf's samples.
struct Query<'a> {
    tree: &'a KdTree,
    side: Side,
    bounds: Bounds,
    queries: &'a [(Point, u32)],
    top_ks: &'a mut [TopK],
}

impl Query<'_> {
    fn descend(&mut self, node: usize) {
        let KdTree { nodes, scale, .. } = self.tree;
        if 2 * node >= nodes.len() {
            return self.scan_leaf(&nodes[node]);
        }
        let distance_to =
            |from: Bounds, to: usize| from.squared_distance(&nodes[to].bounds, self.side, *scale);
        let (low, high) = (2 * node, 2 * node + 1);
        let mut halves =
            [(distance_to(self.bounds, low), low), (distance_to(self.bounds, high), high)];
        if (halves[1].0 < halves[0].0) == (self.side == Side::Nearest) {
            halves.swap(0, 1);
        }
        for (distance, half) in halves {
            let is_wanted = |(query, top_k): (&(Point, u32), &TopK)| {
                let distance_to =
                    || Bounds::of(query.0).squared_distance(&nodes[half].bounds, self.side, *scale);
                top_k.admits(distance) && top_k.admits(distance_to())
            };
            if self.queries.iter().zip(&*self.top_ks).any(is_wanted) {
                self.descend(half);
            }
        }
    }

    fn scan_leaf(&mut self, leaf: &Node) {
        let (others, scale) = (&self.tree.points[leaf.points.clone()], self.tree.scale);
        for (query, top_k) in self.queries.iter().zip(&mut *self.top_ks) {
            if top_k.admits(Bounds::of(query.0).squared_distance(&leaf.bounds, self.side, scale)) {
                for (point, other) in others.iter().filter(|other| other.1 != query.1) {
                    top_k.offer(*other, measure(&query.0, point, scale));
                }
            }
        }
    }
}

impl Bounds {
    fn of(point: Point) -> Self {
        Self { low: point, high: point }
    }

    fn around(points: &[(Point, u32)]) -> Self {
        let Self { mut low, mut high } = Self::of(points[0].0);
        for (point, _) in points {
            for axis in 0..MAX_TREE_FEATURES {
                low[axis] = if point[axis] < low[axis] { point[axis] } else { low[axis] };
                high[axis] = greater(point[axis], high[axis]);
            }
        }
        Self { low, high }
    }

    /// The least squared distance between points of two boxes, or the greatest.
    #[inline(always)]
    fn squared_distance(&self, other: &Self, side: Side, scale: f64) -> f64 {
        let mut gaps = Point::default();
        for axis in 0..MAX_TREE_FEATURES {
            let below = other.low[axis] - self.high[axis];
            let above = self.low[axis] - other.high[axis];
            gaps[axis] = match side {
                Side::Nearest => greater(greater(below, above), 0.0),
                Side::Farthest => greater(-below, -above),
            };
        }
        measure(&gaps, &Point::default(), scale)
    }

    fn widest_axis(&self) -> usize {
        let width = |axis: usize| self.high[axis] - self.low[axis];
        (0..MAX_TREE_FEATURES).fold(0, |a, b| if width(b) > width(a) { b } else { a })
    }
}

/// One instruction, where `f64::max` must also look for NaN.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Sorts the points into a tree, one level at a time, and returns its nodes.
fn grow(points: &mut [(Point, u32)], run: &Run) -> Result<Vec<Node>> {
    let leaves = points.len().div_ceil(LEAF).next_power_of_two();
    let mut nodes = vec![Node::default(); 2 * leaves];
    nodes[1].points = 0..points.len();
    for width in (0..=leaves.ilog2()).map(|depth| 1 << depth) {
        let (level, next) = nodes[width..].split_at_mut(width);
        for (node, halves) in level.iter().zip(next.chunks_mut(2)) {
            let Range { start, end } = node.points;
            let middle = start + (end - start) / 2;
            (halves[0].points, halves[1].points) = (start..middle, middle..end);
        }
        let mut rest = &mut *points;
        let tasks = level.chunks_mut(width.div_ceil(TASK)).map(|nodes| {
            let size: usize = nodes.iter().map(|node| node.points.len()).sum();
            (nodes, rest.split_off_mut(..size).unwrap_or_default())
        });
        run.for_each(tasks, |(nodes, mut points)| {
            for node in nodes {
                let points = points.split_off_mut(..node.points.len()).unwrap_or_default();
                node.bounds = Bounds::around(points);
                if width < leaves {
                    let (half, axis) = (points.len() / 2, node.bounds.widest_axis());
                    points.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
                }
            }
            Ok(())
        })?;
    }
    Ok(nodes)
}
