//! The search among sparse rows or precomputed distances: each sample against every other.

use super::{Search, SearchResult};
use crate::neighbors::{Copies, TopK};
use crate::run::{ENTRY_WORK, Error, ErrorKind, Result, Run, task_size};
use crate::space::{Pairwise, Samples};

/// More distinct samples than this take many minutes, which the caller has to ask for.
const MAX_SAMPLES: usize = 300_000;

pub(super) fn search(
    samples: &Samples,
    pairwise: &Pairwise,
    method: Search,
    found: &mut SearchResult,
    run: &Run,
) -> Result<Copies> {
    let copies = Copies::of(samples, found.useful_copies(), run)?;
    let kept = &copies.kept;
    if kept.len() > MAX_SAMPLES && method != Search::Exact {
        let text = format!(
            "the neighbours of {} sparse rows take time in the square of that; the limit is \
             {MAX_SAMPLES} unless 'neighbors' is 'exact'",
            kept.len()
        );
        return Err(Error::new(ErrorKind::TooLarge, text));
    }
    let row_of = |sample: u32| samples.matrix().source_row(sample as usize);
    let to_all = pairwise.targets(kept.iter().copied().map(row_of).collect())?;
    let sides: Vec<_> = found.wanted().map(|lists| (lists.side, lists.each)).collect();
    let size = task_size(kept.len() * ENTRY_WORK);
    let parts = run.map(kept.chunks(size).enumerate(), |(task, queries)| {
        run.progress("graphs", (task * size) as f64 / kept.len() as f64)?;
        let (mut distances, mut chosen) = (vec![0.0; kept.len()], [Vec::new(), Vec::new()]);
        for &query in queries {
            pairwise.distances(row_of(query), &to_all, &mut distances);
            for (&(side, each), chosen) in sides.iter().zip(&mut chosen) {
                let mut top_k = TopK::new(side, each);
                for (&other, distance) in kept.iter().zip(&distances).filter(|e| *e.0 != query) {
                    top_k.offer_in_order(other, (distance * samples.scale()).powi(2));
                }
                chosen.extend(top_k.finish().map(|(other, _)| other));
            }
        }
        Ok(chosen)
    })?;
    for (side, lists) in found.wanted().enumerate() {
        for (queries, chosen) in kept.chunks(size).zip(&parts) {
            lists.set(queries.iter().copied(), &chosen[side]);
        }
    }
    Ok(copies)
}
