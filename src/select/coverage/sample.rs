//! A weighted sample that stands for the data in any sum of distances.

/// At most `size` of `members`, in their order, each with a weight that keeps sums unbiased.
///
/// This is priority sampling. Half the chance follows `weights` and half `weights · distances`,
/// so a small group that is far from every pick is not missed. Both are indexed by sample.
pub fn weighted_sample(
    members: &[usize],
    weights: &[f64],
    distances: &[f64],
    size: usize,
) -> Vec<(usize, f64)> {
    if members.len() <= size {
        return members.iter().map(|&member| (member, weights[member])).collect();
    }
    let total: f64 = members.iter().map(|&member| weights[member]).sum();
    let cost: f64 = members.iter().map(|&member| weights[member] * distances[member]).sum();
    let per_distance = if cost > 0.0 { total / cost } else { 0.0 };
    let importance = |member: usize| weights[member] * (1.0 + per_distance * distances[member]);
    let mut rng = fastrand::Rng::with_seed(members.len() as u64);
    let mut ranked: Vec<_> =
        members.iter().map(|&member| (importance(member) / (1.0 - rng.f64()), member)).collect();
    let (kept, &mut (threshold, _), _) =
        ranked.select_nth_unstable_by(size, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    kept.sort_unstable_by_key(|entry| entry.1);
    // `max` also turns the NaN of a weightless member into 1.
    let reweigh = |member: usize| weights[member] * (threshold / importance(member)).max(1.0);
    kept.iter().map(|&(_, member)| (member, reweigh(member))).collect()
}
