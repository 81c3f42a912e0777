//! Which candidates and clients the swaps are tried on, by the size of the problem.
//!
//! Small data is one table, with every sample as both candidate and client. Large data starts on
//! such a table for a sample, and goes on with shortlists as the candidates. Many picks are cut
//! into groups of neighbours, each improved on the samples that it serves.

use super::problem::Problem;
use super::shortlist::shortlist;
use super::swap_table::{Clients, SwapTable};
use crate::neighbors::Search;
use crate::neighbors::{Points, Quantizer, assign};
use crate::run::{Result, Run};
use crate::select::coverage::cells::cells;
use crate::select::coverage::fill_distinct;
use crate::select::coverage::sample::weighted_sample;

/// Shortlists would be faster from a third of this, but only a full table shows the neighbour graph
/// well: it is worth over a point of accuracy in labelling.
const MAX_FULL_TABLE: usize = 4096;
const FIRST_SAMPLE: usize = 1280;
/// Beyond this many, a weighted sample stands for the clients.
const MAX_CLIENTS: usize = 20_000;
/// More picks than this are cut into groups of at most half as many.
const MAX_UNGROUPED: usize = 128;
/// Bounds the memory in tables, however many threads there are.
const GROUPS_AT_ONCE: usize = 4;
const SHORTLISTS: u64 = 2;
const CANDIDATES_A_PICK: usize = 7;
const MIN_SHORTLIST: usize = 256;
/// The exact search takes candidates in turns, so that a table stays within 512 MB.
const MAX_ENTRIES: usize = 1 << 27;
/// Penalties and tied distances together could lead in a circle.
const MAX_PASSES: usize = 50;
/// The share that the neighbour graph may add to the distances. Shortlists use up some of 1%.
const FULL_TABLE_BUDGET: f64 = 0.009;
const SHORTLIST_BUDGET: f64 = 0.004;

/// `k` picks, or all the candidates if they are fewer, and whether the search was approximate.
pub fn choose(
    problem: &Problem,
    k: usize,
    method: Search,
    run: &Run,
) -> Result<(Vec<usize>, bool)> {
    let members = &problem.members;
    let mut picks = problem.seeds.clone();
    let max_full_table = match method {
        // Each group gets a full table of its own.
        Search::Auto if k > MAX_UNGROUPED => MAX_FULL_TABLE / 2,
        Search::Auto => MAX_FULL_TABLE,
        Search::Exact => MAX_ENTRIES.isqrt(),
        Search::Approximate => 0,
    };
    let candidates = problem.candidates(members);
    if candidates.len() <= k {
        let mut seeds = picks.clone();
        seeds.sort_unstable();
        picks.extend(candidates.iter().filter(|member| seeds.binary_search(member).is_err()));
        return Ok((picks, false));
    }
    if members.len() <= max_full_table {
        search_all(problem, members, &mut picks, k, run)?;
        return Ok((picks, false));
    }
    match k <= MAX_UNGROUPED {
        true => search_shortlists(problem, members, &mut picks, k, run)?,
        false => search_groups(problem, &mut picks, k, run)?,
    }
    if method == Search::Exact {
        search_in_turns(problem, &mut picks, run)?;
    }
    Ok((picks, method != Search::Exact))
}

fn with_weights(problem: &Problem, members: &[usize]) -> Vec<(usize, f64)> {
    members.iter().map(|&member| (member, problem.weights[member])).collect()
}

fn search_all(
    problem: &Problem,
    members: &[usize],
    picks: &mut Vec<usize>,
    k: usize,
    run: &Run,
) -> Result<()> {
    let quantizer = Quantizer::around(problem.samples, members)?;
    let clients = Clients::new(problem, &quantizer, with_weights(problem, members), run)?;
    let swaps = SwapTable::new(&clients, picks, &problem.candidates(members), run)?;
    swaps.extend(picks, k, run)?;
    swaps.swap(picks, run)?;
    swaps.follow_graph(picks, FULL_TABLE_BUDGET, run)
}

fn search_shortlists(
    problem: &Problem,
    members: &[usize],
    picks: &mut Vec<usize>,
    k: usize,
    run: &Run,
) -> Result<()> {
    let quantizer = Quantizer::around(problem.samples, members)?;
    let candidates = problem.candidates(members);
    {
        let clients = sample(problem, &quantizer, members, picks, FIRST_SAMPLE, run)?;
        let mut others = problem.candidates(&clients.members);
        if 2 * others.len() < clients.members.len() {
            others.extend(
                candidates.iter().step_by(candidates.len().div_ceil(FIRST_SAMPLE / 2).max(1)),
            );
        }
        let swaps = SwapTable::new(&clients, picks, &others, run)?;
        swaps.extend(picks, k, run)?;
        swaps.swap(picks, run)?;
    }
    let clients = sample(problem, &quantizer, members, picks, MAX_CLIENTS, run)?;
    let size = MIN_SHORTLIST.max(CANDIDATES_A_PICK * picks.len());
    for round in 1..=SHORTLISTS {
        if members.len() == problem.members.len() {
            run.progress("prototypes", round as f64 / (SHORTLISTS + 1) as f64)?;
        }
        let others = shortlist(&clients, &candidates, picks, size, round, run)?;
        let swaps = SwapTable::new(&clients, picks, &others, run)?;
        swaps.swap(picks, run)?;
        if round == SHORTLISTS {
            swaps.follow_graph(picks, SHORTLIST_BUDGET, run)?;
        }
    }
    Ok(())
}

/// At most `size` clients that stand for `members`. Those far from `picks` are likelier, and so
/// are those whose pick serves few others, or that pick would look useless.
fn sample<'a>(
    problem: &'a Problem,
    quantizer: &'a Quantizer,
    members: &[usize],
    picks: &[usize],
    size: usize,
    run: &Run,
) -> Result<Clients<'a>> {
    let mut importance = vec![0.0; problem.samples.count()];
    if members.len() > size {
        let sites =
            Points::new(quantizer, if picks.is_empty() { &members[..1] } else { picks }, run)?;
        let (slots, distances) = sites.nearest_to(quantizer, members, run)?;
        let entries = || members.iter().zip(&slots).zip(&distances);
        let (mut served, mut cost) = (vec![f64::MIN_POSITIVE; sites.count()], 0.0);
        for ((&member, &slot), &distance) in entries() {
            served[slot as usize] += problem.weights[member];
            cost += problem.weights[member] * f64::from(distance);
        }
        for ((&member, &slot), &distance) in entries() {
            let share = cost / sites.count() as f64 / served[slot as usize];
            importance[member] = f64::from(distance) + share.min(f64::MAX);
        }
    }
    Clients::new(
        problem,
        quantizer,
        weighted_sample(members, &problem.weights, &importance, size),
        run,
    )
}

fn search_groups(problem: &Problem, picks: &mut Vec<usize>, k: usize, run: &Run) -> Result<()> {
    let samples = problem.samples;
    let mut is_candidate = vec![false; samples.count()];
    problem.members.iter().for_each(|&member| is_candidate[member] = problem.allowed[member]);
    fill_distinct(samples, Some(&problem.weights), &is_candidate, picks, k, run)?;

    let groups = cells(samples, picks, MAX_UNGROUPED / 2, run)?;
    let mut group_of = vec![0; picks.len()];
    for (group, slots) in groups.iter().enumerate() {
        slots.iter().for_each(|&slot| group_of[slot] = group);
    }
    let (nearest, _) = assign(samples, picks, run)?;
    let mut served = vec![Vec::new(); groups.len()];
    problem.members.iter().for_each(|&member| served[group_of[nearest[member]]].push(member));

    let tasks: Vec<_> = groups.iter().zip(&served).collect();
    for (batch, some) in tasks.chunks(GROUPS_AT_ONCE).enumerate() {
        run.progress("prototypes", (batch * GROUPS_AT_ONCE) as f64 / tasks.len() as f64)?;
        let improved = run.map(some, |(slots, members)| {
            let mut own = slots.iter().map(|&slot| picks[slot]).collect();
            let search =
                if members.len() <= MAX_FULL_TABLE { search_all } else { search_shortlists };
            search(problem, members, &mut own, slots.len(), run)?;
            Ok(own)
        })?;
        for ((slots, _), own) in some.iter().zip(improved) {
            slots.iter().zip(own).for_each(|(&slot, pick)| picks[slot] = pick);
        }
    }
    Ok(())
}

/// Tries every member against all the clients, a share at a time, until none has a swap left.
fn search_in_turns(problem: &Problem, picks: &mut [usize], run: &Run) -> Result<()> {
    let members = &problem.members;
    let quantizer = Quantizer::around(problem.samples, members)?;
    let clients = Clients::new(problem, &quantizer, with_weights(problem, members), run)?;
    let turns = members.len().div_ceil((MAX_ENTRIES / members.len()).max(picks.len()));
    let mut settled = 0;
    for turn in (0..turns).cycle().take(MAX_PASSES * turns) {
        run.progress("exact swaps", settled as f64 / turns as f64)?;
        let others =
            Vec::from_iter(problem.candidates(members).into_iter().skip(turn).step_by(turns));
        let swaps = SwapTable::new(&clients, picks, &others, run)?;
        settled = if swaps.swap(picks, run)? { 1 } else { settled + 1 };
        if settled == turns {
            return swaps.follow_graph(picks, FULL_TABLE_BUDGET, run);
        }
    }
    Ok(())
}
