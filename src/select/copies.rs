//! Copies of a sample, of which only one is worth picking.

/// By sample, the total weight of those that it leads, relative to the largest weight given.
pub(super) fn pooled_weights(leaders: &[usize], weights: Option<&[f64]>) -> Vec<f64> {
    let largest = weights.into_iter().flatten().fold(f64::MIN_POSITIVE, |max, w| w.max(max));
    let mut totals = vec![0.0; leaders.len()];
    for (sample, &leader) in leaders.iter().enumerate() {
        totals[leader] += weights.map_or(1.0, |weights| weights[sample] / largest);
    }
    totals
}

/// Appends the allowed samples that are not yet picked, in their order, until there are `k`.
pub(super) fn fill_with_copies(allowed: &[bool], picks: &mut Vec<usize>, k: usize) {
    let mut open = allowed.to_vec();
    picks.iter().for_each(|&pick| open[pick] = false);
    let needed = k.saturating_sub(picks.len());
    picks.extend((0..open.len()).filter(|&sample| open[sample]).take(needed));
}
