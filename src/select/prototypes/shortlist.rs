//! The few samples of large data that are worth trying as picks.
//!
//! A good medoid lies near the centre of the samples that it stands for. So each pick's centre is
//! estimated, and samples are ranked by their distance to the nearest centre. The first few ranks
//! are all tried, and later ones ever more sparsely, which lets a pick move far.

use super::swap_table::Clients;
use crate::neighbors::{Points, Quantizer, Table};
use crate::run::{Result, Run};

/// The ranks that are always tried.
const LEADING: usize = 3;
/// Samples that one task measures.
const BLOCK: usize = 256;

/// About `size` of `members`. Each `seed` gives other ones.
pub fn shortlist(
    clients: &Clients,
    members: &[usize],
    picks: &[usize],
    size: usize,
    seed: u64,
    run: &Run,
) -> Result<Vec<usize>> {
    let (slots, distances) = scan(clients.quantizer, members, &centers(clients, picks, run)?, run)?;
    // Distances order as their bits do.
    let mut cells = vec![Vec::new(); picks.len()];
    for ((&member, slot), distance) in members.iter().zip(slots).zip(distances) {
        cells[slot as usize].push((distance.to_bits(), member));
    }
    let sparse = size.div_ceil(picks.len()).saturating_sub(LEADING);
    let lists = run.map(cells.iter_mut().enumerate(), |(slot, cell)| {
        let mut rng = fastrand::Rng::with_seed(seed << 32 | slot as u64);
        let mut list = Vec::new();
        let span = cell.len() as f64 / LEADING as f64;
        for step in (0..sparse).rev() {
            let rank = LEADING as f64 * span.powf((step as f64 + rng.f64()) / sparse as f64);
            if cell.len() > LEADING {
                let rank = (rank as usize).clamp(LEADING, cell.len() - 1);
                list.push(cell.select_nth_unstable(rank).1.1);
                cell.truncate(rank);
            }
        }
        cell.sort_unstable();
        list.extend(cell.iter().take(LEADING).map(|entry| entry.1));
        Ok(list)
    })?;
    Ok(lists.concat())
}

/// For each of `members`, the position of its nearest site and the distance to it.
pub fn scan(
    quantizer: &Quantizer,
    members: &[usize],
    sites: &Points,
    run: &Run,
) -> Result<(Vec<u32>, Vec<f32>)> {
    let parts = run.map(members.chunks(BLOCK), |block| {
        Ok(Table::new(sites, &Points::new(quantizer, block, run)?, run)?.nearest(0..sites.count()))
    })?;
    let (slots, distances): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    Ok((slots.concat(), distances.concat()))
}

/// For each pick, a step towards the geometric median of the clients of its class that it serves.
fn centers(clients: &Clients, picks: &[usize], run: &Run) -> Result<Points> {
    let sites = Points::new(clients.quantizer, picks, run)?;
    let (slots, distances) = Table::new(&sites, &clients.points, run)?.nearest(0..picks.len());
    let typical = clients.mean(distances.iter().copied()) as f32;
    let mut groups = vec![Vec::new(); picks.len()];
    for (client, &member) in clients.members.iter().enumerate() {
        let slot = slots[client] as usize;
        if clients.problem.class(member) == clients.problem.class(picks[slot]) {
            let damping =
                if distances[client] > typical { typical / distances[client] } else { 1.0 };
            groups[slot].push((client, clients.weights[client] * damping));
        }
    }
    sites.moved_to_means(&clients.points, &groups, run)
}
