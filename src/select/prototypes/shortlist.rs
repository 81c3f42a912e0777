//! The few samples of large data that are worth trying as picks.
//!
//! A good medoid lies near the centre of the samples that it stands for. So each pick's centre is
//! estimated, and samples are ranked by their distance to the nearest centre. The first few ranks
//! are all tried, and later ones ever more sparsely, which lets a pick move far.

use super::problem::differ;
use super::swap_table::Clients;
use crate::linalg::simd::dot;
use crate::neighbors::{Points, Table};
use crate::run::{Result, Run};

/// The ranks that are always tried.
const LEADING: usize = 3;
/// The most clients that stand for a cell with no centre.
const MAX_PROBES: usize = 256;

/// About `size` of `members`. Each `seed` gives other ones.
pub fn shortlist(
    clients: &Clients,
    members: &[usize],
    picks: &[usize],
    size: usize,
    seed: u64,
    run: &Run,
) -> Result<Vec<usize>> {
    let (slots, distances) = centralities(clients, members, picks, run)?;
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

/// For each of `members`, the pick whose cell it is in, and how far it is from that cell's centre.
fn centralities(
    clients: &Clients,
    members: &[usize],
    picks: &[usize],
    run: &Run,
) -> Result<(Vec<u32>, Vec<f32>)> {
    let quantizer = clients.quantizer;
    let sites = Points::new(quantizer, picks, run)?;
    let groups = served_clients(clients, &sites, picks, run)?;
    let sites = match (sites, &clients.points) {
        (Points::Dense(sites), Points::Dense(points)) => {
            let centers = Points::Dense(sites.moved_to_means(points, &groups, run)?);
            return centers.nearest_to(quantizer, members, run);
        }
        (sites, _) => sites,
    };
    // With no coordinates there is no centre, so the mean distance to the cell's clients stands in.
    let (slots, mut distances) = sites.nearest_to(quantizer, members, run)?;
    let mut cells: Vec<_> = picks.iter().map(|_| Vec::new()).collect();
    for ((&member, &slot), distance) in members.iter().zip(&slots).zip(&mut distances) {
        cells[slot as usize].push((member, distance));
    }
    run.for_each(
        cells.iter_mut().zip(&groups).filter(|cell| !cell.1.is_empty()),
        |(cell, group)| {
            let some = group.iter().step_by(group.len().div_ceil(MAX_PROBES));
            let (probes, weights): (Vec<_>, Vec<_>) =
                some.map(|&(client, _)| (clients.members[client], clients.weights[client])).unzip();
            let probes = Points::new(quantizer, &probes, run)?;
            for block in cell.chunks_mut(MAX_PROBES) {
                let rows: Vec<usize> = block.iter().map(|entry| entry.0).collect();
                let table = Table::new(&Points::new(quantizer, &rows, run)?, &probes, run)?;
                (0..).zip(block).for_each(|(at, entry)| *entry.1 = dot(table.row(at), &weights));
            }
            Ok(())
        },
    )?;
    Ok((slots, distances))
}

/// For each pick, the clients of its class that it serves. Far ones weigh less, as in Weiszfeld's
/// step towards the geometric median.
fn served_clients(
    clients: &Clients,
    sites: &Points,
    picks: &[usize],
    run: &Run,
) -> Result<Vec<Vec<(usize, f32)>>> {
    let (slots, distances) = Table::new(sites, &clients.points, run)?.nearest(0..picks.len());
    let typical = clients.mean(distances.iter().copied()) as f32;
    let mut groups = vec![Vec::new(); picks.len()];
    for (client, &member) in clients.members.iter().enumerate() {
        let slot = slots[client] as usize;
        if !differ(clients.problem.class(member), clients.problem.class(picks[slot])) {
            let damping =
                if distances[client] > typical { typical / distances[client] } else { 1.0 };
            groups[slot].push((client, clients.weights[client] * damping));
        }
    }
    Ok(groups)
}
