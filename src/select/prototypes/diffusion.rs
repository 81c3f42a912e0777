//! How far apart a candidate and a client lie on the neighbour graph.
//!
//! Each client is joined to its nearest candidates. Random values, averaged back and forth along
//! these edges, end up alike within a well-connected region and unrelated across a gap. The
//! mismatch of two samples is one minus the cosine of their values, a sketch of diffusion distance.

use crate::linalg::simd::{dot, vectorized};
use crate::neighbors::{LANES, Lanes, Table, list_below};
use crate::run::{ENTRY_WORK, Result, Run, blocks, task_size};

/// A client's edges go to this many of the `NEARBY` candidates nearest to it.
const EDGES: usize = 5;
const NEARBY: usize = 16;
/// A smaller graph mixes sooner: it gets a round trip for every so many candidates, within limits.
const CANDIDATES_A_TRIP: usize = 100;
const ROUND_TRIPS: (usize, usize) = (4, 20);
const CHANNELS: usize = LANES;
/// The length of a [`Direction`].
const UNIT: f32 = 16384.0;

type Profile = Lanes<f32>;
/// In integers, whose products the compiler is free to add in any order.
type Direction = Lanes<i16>;

pub struct Diffusion {
    candidates: Vec<Direction>,
    clients: Vec<Direction>,
}

impl Diffusion {
    /// With fewer candidates, the graph joins nearly everything and says nothing.
    pub const MIN_CANDIDATES: usize = 4 * NEARBY;

    pub fn new(table: &Table, run: &Run) -> Result<Self> {
        let edges = edges(table, run)?;
        let mut degrees = vec![0.0f32; table.candidates()];
        edges.iter().flatten().for_each(|&candidate| degrees[candidate] += 1.0);
        let shares: Vec<f32> = degrees.into_iter().map(f32::recip).collect();
        let mut rng = fastrand::Rng::with_seed(0);
        let mut signs = |_| Lanes(std::array::from_fn(|_| f32::from(2 * i8::from(rng.bool()) - 1)));
        let mut candidates: Vec<Profile> = shares.iter().map(&mut signs).collect();
        for _ in 0..(shares.len() / CANDIDATES_A_TRIP).clamp(ROUND_TRIPS.0, ROUND_TRIPS.1) {
            candidates = round_trip(&edges, &shares, &candidates);
            run.check()?;
        }
        let clients: Vec<Profile> = edges.iter().map(|ends| gather(ends, &candidates)).collect();
        let mut mean = Profile::default();
        clients.iter().for_each(|profile| add(&mut mean, 1.0 / edges.len() as f32, profile));
        let direction = |mut profile: Profile| {
            add(&mut profile, -1.0, &mean);
            let factor = UNIT / dot(&profile.0, &profile.0).sqrt().max(f32::EPSILON);
            Lanes(profile.0.map(|value| (value * factor) as i16))
        };
        let [candidates, clients] =
            [candidates, clients].map(|profiles| profiles.into_iter().map(direction).collect());
        Ok(Self { candidates, clients })
    }

    /// `strength` times each client's mismatch: from 0, in one tight region with `candidate`, to 2.
    #[inline(always)]
    pub fn penalties(&self, candidate: usize, strength: f32) -> impl Fn(usize) -> f32 {
        let (Lanes(own), clients) = (self.candidates[candidate], &self.clients[..]);
        #[inline(always)]
        move |client| {
            let pairs = own.iter().zip(&clients[client].0);
            let product: i32 = pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
            strength * (1.0 - product as f32 / (UNIT * UNIT))
        }
    }
}

/// Averages the candidates' profiles onto the clients and back. `shares` are reciprocal degrees.
fn round_trip(edges: &[[usize; EDGES]], shares: &[f32], candidates: &[Profile]) -> Vec<Profile> {
    let mut next = vec![Profile::default(); candidates.len()];
    vectorized(
        #[inline(always)]
        || {
            for ends in edges {
                let profile = gather(ends, candidates);
                for &end in ends {
                    add(&mut next[end], shares[end], &profile);
                }
            }
        },
    );
    next
}

#[inline(always)]
fn gather(ends: &[usize; EDGES], candidates: &[Profile]) -> Profile {
    let mut profile = Lanes([0.0; CHANNELS]);
    for &end in ends {
        add(&mut profile, 1.0 / EDGES as f32, &candidates[end]);
    }
    profile
}

#[inline(always)]
fn add(sum: &mut Profile, factor: f32, profile: &Profile) {
    sum.0.iter_mut().zip(&profile.0).for_each(|(sum, value)| *sum += factor * value);
}

/// Each client's edges. With many features a few central candidates are near everything, and would
/// bridge every gap, so distances are divided by the root of the candidate's own spacing.
fn edges(table: &Table, run: &Run) -> Result<Vec<[usize; EDGES]>> {
    let nearby = nearby(table, run)?;
    // A candidate's spacing is that of the client nearest to it: itself, if it is one.
    let mut spacings = vec![(f32::INFINITY, 0.0); table.candidates()];
    for list in &nearby {
        let spacing = list.iter().map(|entry| entry.0).sum::<f32>().max(f32::MIN_POSITIVE).sqrt();
        for &(distance, candidate) in list {
            if distance < spacings[candidate].0 {
                spacings[candidate] = (distance, spacing);
            }
        }
    }
    let ends = nearby.iter().map(|list| {
        let relative = |at: usize| key(list[at].0 / spacings[list[at].1].1, at);
        let mut keys: [u64; NEARBY] = std::array::from_fn(relative);
        keys.sort_unstable();
        std::array::from_fn(|edge| list[unpack(keys[edge]).1].1)
    });
    Ok(ends.collect())
}

/// Each client's nearest candidates, after their distances, nearest first.
fn nearby(table: &Table, run: &Run) -> Result<Vec<[(f32, usize); NEARBY]>> {
    let size = task_size(table.candidates() * ENTRY_WORK).max(4 * LANES);
    let parts = run.map(blocks(table.targets(), size), |clients| {
        // The spare half of a list lets an entry make room by a move of fixed size, with no branch.
        let mut lists = vec![[key(f32::INFINITY, 0); 2 * NEARBY]; clients.len()];
        let (mut limits, mut near) = (vec![f32::INFINITY; clients.len()], Vec::new());
        for candidate in 0..table.candidates() {
            let row = &table.row(candidate)[clients.clone()];
            list_below(row, &limits, &mut near);
            for client in near.drain(..) {
                let (list, entry) = (&mut lists[client], key(row[client], candidate));
                let place = list[..NEARBY - 1].iter().filter(|&&held| held < entry).count();
                list.copy_within(place..place + NEARBY, place + 1);
                list[place] = entry;
                limits[client] = unpack(list[NEARBY - 1]).0;
            }
        }
        Ok(lists.iter().map(|list| std::array::from_fn(|at| unpack(list[at]))).collect::<Vec<_>>())
    })?;
    Ok(parts.concat())
}

/// One number that orders by distance and then by index, since distances order as their bits do.
fn key(distance: f32, index: usize) -> u64 {
    u64::from(distance.to_bits()) << 32 | index as u64
}

fn unpack(key: u64) -> (f32, usize) {
    (f32::from_bits((key >> 32) as u32), key as u32 as usize)
}
