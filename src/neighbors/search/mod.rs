//! The search for nearest and farthest neighbours.
//!
//! With few features a k-d tree finds them. Other dense rows are compared by their quantised
//! values, every pair by `brute_force` or only likely pairs by `ivf`, and `rerank` then measures the
//! shortlists exactly. Sparse rows and precomputed distances go to `pairwise`.

mod brute_force;
mod ivf;
mod kd_tree;
mod lists;
mod order;
mod pairwise;
mod rerank;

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
/// `Auto` is exact up to this many samples, surplus copies aside.
const MAX_EXACT: usize = 100_000;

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
    found.approximate = match request.method {
        Search::Auto => count > MAX_EXACT && ivf::saves_work(count, most),
        Search::Exact => false,
        Search::Approximate => ivf::saves_work(count, most),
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
    if found.approximate {
        ivf::search(&codes, &sides, &order, run)?;
    } else {
        compare_all(&codes, &sides, bracket.as_ref(), &mut order, run)?;
    }

    let rerank = Rerank { samples, mutual_only: request.mutual_only, exact: !found.approximate };
    for (lists, neighbors) in sides.iter().zip(found.wanted()) {
        let overflowing = rerank.shortlisted(lists, neighbors, run)?;
        rerank.overflowing(&codes, lists, &overflowing, &copies.kept, neighbors, run)?;
    }
    let median = bracket.map(|bracket| bracket.median(samples, run)).transpose()?;
    Ok((copies, median))
}

/// Screens every pair of the samples in `order`, which must be shuffled.
fn compare_all(
    codes: &Quantized,
    sides: &[Shortlists],
    bracket: Option<&MedianBracket>,
    order: &mut [u32],
    run: &Run,
) -> Result<()> {
    // Up to this size the median needs every pair, and the bound would barely repay its cost.
    let is_large = order.len() > MAX_EXACT_MEDIAN;
    let bound = if is_large { PcaBound::new(codes, order, run)? } else { None };
    if let Some(bound) = &bound {
        order::outermost_first(&bound.codes, order, TILE_ROWS, run)?;
        order::gather(&bound.codes, &mut order[TILE_ROWS..], run)?;
    }
    let pairs = BruteForce { codes, sides, bracket, bound: bound.as_ref(), reports: true };
    pairs.within(order, order.len(), run)
}
