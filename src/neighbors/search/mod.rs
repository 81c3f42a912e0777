//! The search for nearest and farthest neighbours.
//!
//! With few features a k-d tree finds them. Other dense rows are compared by their quantised
//! values, every pair by `brute_force` or only likely pairs by `ivf`, and `rerank` then measures the
//! shortlists exactly. Sparse rows and precomputed distances go to `pairwise`.

mod balls;
mod brute_force;
mod ivf;
mod kd_tree;
mod lists;
mod order;
mod pairwise;
mod rerank;

use balls::Balls;
use brute_force::BruteForce;
use kd_tree::KdTree;
use lists::NeighborLists;
use rerank::Rerank;

use crate::neighbors::{
    Copies, MAX_EXACT_MEDIAN, MedianBracket, PcaBound, Quantized, Shortlists, Side, TILE_ROWS,
    median_squared_distance,
};
use crate::run::{Error, ErrorKind, Result, Run, choice};
use crate::space::Samples;

/// A tree prunes well with at most this many features.
const MAX_TREE_FEATURES: usize = 4;

/// How much it matters that every neighbour is found.
#[derive(Clone, Copy)]
pub(crate) struct Recall {
    /// `Auto` is exact up to this many samples, surplus copies aside.
    max_exact: usize,
    /// Cells that each sample probes in the approximate search, its own included.
    probed_cells: usize,
    /// The outermost samples, among which it looks for each sample's farthest.
    outermost: usize,
    /// Whether it goes on to the farthest cells if those prove too few.
    probes_far_cells: bool,
}

impl Recall {
    /// For neighbours that the caller sees, or that define the result.
    pub const HIGH: Self =
        Self { max_exact: 100_000, probed_cells: 24, outermost: 2048, probes_far_cells: true };
    /// For graphs that only help to find candidates. The two searches cost the same at this size.
    pub const LOW: Self =
        Self { max_exact: 6000, probed_cells: 4, outermost: 256, probes_far_cells: false };
}

choice! {
    /// How neighbours are found.
    pub enum Search {
        /// Exact, unless there are too many samples for that.
        Auto = "auto",
        /// Exact at any size.
        Exact = "exact",
        /// Compares each sample with a fixed number of likely neighbours.
        Approximate = "approximate",
    }
}

pub(crate) struct Request {
    /// How many nearest and how many farthest.
    pub counts: [usize; 2],
    /// Whether the list of a sample that can be in no mutual pair may stay empty.
    pub mutual_only: bool,
    /// Whether the median squared distance is wanted too.
    pub median: bool,
    pub method: Search,
    pub recall: Recall,
}

pub(crate) struct SearchResult {
    /// The nearest and the farthest.
    pub neighbors: [NeighborLists; 2],
    pub median: f64,
    pub approximate: bool,
}

pub(crate) fn search(samples: &Samples, request: &Request, run: &Run) -> Result<SearchResult> {
    let count = samples.count();
    if count >= u32::MAX as usize {
        let text = format!("there are {count} samples; the limit is {}", u32::MAX - 1);
        return Err(Error::new(ErrorKind::TooLarge, text));
    }
    let [near, far] = request.counts.map(|wanted| wanted.min(count - 1));
    let neighbors = [
        NeighborLists::new(count, Side::Nearest, near)?,
        NeighborLists::new(count, Side::Farthest, far)?,
    ];
    let mut found = SearchResult { neighbors, median: 0.0, approximate: false };
    if near.max(far) == 0 {
        return Ok(found);
    }
    let suits_tree = samples.dim() <= MAX_TREE_FEATURES && count > MAX_EXACT_MEDIAN;
    let (copies, median) = match samples.pairwise() {
        Some(by) => (pairwise::search(samples, by, request.method, &mut found, run)?, None),
        None if suits_tree => (search_tree(samples, &mut found, run)?, None),
        None => search_quantized(samples, request, &mut found, run)?,
    };
    if !request.mutual_only {
        found.neighbors.iter_mut().for_each(|neighbors| neighbors.extend_to(&copies.surplus));
    }
    if request.median {
        found.median = median.map_or_else(|| median_squared_distance(samples, run), Ok)?;
    }
    Ok(found)
}

impl SearchResult {
    fn wanted(&mut self) -> impl Iterator<Item = &mut NeighborLists> {
        self.neighbors.iter_mut().filter(|neighbors| neighbors.each > 0)
    }

    /// No list can hold a later copy of a sample than these.
    fn useful_copies(&self) -> usize {
        1 + self.neighbors[0].each.max(self.neighbors[1].each)
    }
}

fn search_tree(samples: &Samples, found: &mut SearchResult, run: &Run) -> Result<Copies> {
    let (tree, copies) = KdTree::new(samples, found.useful_copies(), run)?;
    found.wanted().try_for_each(|neighbors| tree.choose(neighbors, run))?;
    Ok(copies)
}

/// Also returns the median, if it came from the same pass.
fn search_quantized(
    samples: &Samples,
    request: &Request,
    found: &mut SearchResult,
    run: &Run,
) -> Result<(Copies, Option<f64>)> {
    let (codes, fingerprints) = Quantized::new(samples, run)?;
    let most = found.useful_copies();
    let copies = Copies::find(samples, &fingerprints, most, run)?;
    let count = copies.kept.len();
    let Recall { max_exact, probed_cells, .. } = request.recall;
    found.approximate = match request.method {
        Search::Auto => count > max_exact && ivf::saves_work(count, most, probed_cells),
        Search::Exact => false,
        Search::Approximate => ivf::saves_work(count, most, probed_cells),
    };
    let tolerance = codes.tolerance();
    let sides = found.wanted().map(|side| Shortlists::new(&codes, side.side, side.each, tolerance));
    let mut sides = sides.collect::<Result<Vec<_>>>()?;
    if found.approximate {
        sides = sides.into_iter().map(|lists| lists.with_spare_room(ivf::SPARE_ROOM)).collect();
    }
    let sees_every_pair = copies.surplus.is_empty() && count <= MAX_EXACT_MEDIAN;
    let bracket = (request.median && sees_every_pair).then(|| MedianBracket::new(&codes));

    let mut order = copies.kept.clone();
    order::shuffle(&mut order);
    let (mut balls, reports) = (None, true);
    if found.approximate {
        ivf::search(&codes, &sides, &order, request.recall, run)?;
    } else {
        let (bound, is_gathered) = prepare_bounds(&codes, &mut order, run)?;
        if is_gathered {
            balls = Balls::new(&codes, &order, run)?;
        }
        let (bracket, bound, balls) = (bracket.as_ref(), bound.as_ref(), balls.as_ref());
        BruteForce { codes: &codes, sides: &sides, bracket, bound, balls, reports }
            .within(&order, count, run)?;
    }

    let (mutual_only, exact) = (request.mutual_only, !found.approximate);
    let rerank = Rerank { samples, codes: &codes, order: &order, balls, mutual_only, exact };
    for (lists, neighbors) in sides.iter().zip(found.wanted()) {
        rerank.choose(lists, neighbors, run)?;
    }
    let median = bracket.map(|bracket| bracket.median(samples, run)).transpose()?;
    Ok((copies, median))
}

/// The PCA bound, and whether the shuffled `order` now has similar samples together, as balls need.
fn prepare_bounds(
    codes: &Quantized,
    order: &mut [u32],
    run: &Run,
) -> Result<(Option<PcaBound>, bool)> {
    // Up to this size the median needs every pair, and bounds would barely repay their cost.
    if order.len() <= MAX_EXACT_MEDIAN {
        return Ok((None, false));
    }
    let bound = PcaBound::new(codes, order, run)?;
    let coordinates = bound.as_ref().map_or(codes, |bound| &bound.codes);
    let is_gathered = coordinates.dim() < PcaBound::MIN_FEATURES;
    if is_gathered {
        order::outermost_first(coordinates, order, TILE_ROWS, run)?;
        order::gather(coordinates, &mut order[TILE_ROWS..], run)?;
    }
    Ok((bound, is_gathered))
}
