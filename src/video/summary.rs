//! Chooses the keyframes among the stored frames.

use std::collections::{BTreeMap, BTreeSet};

use super::KeyframeOptions;
use super::gauge::Gauge;
use super::moment::Grade;
use super::scene::{Scene, View, nearest};
use super::spans::Spans;
use super::store::{Entry, Store};
use crate::data::Matrix;
use crate::run::{Result, Run, memory};
use crate::select::{Ranking, SelectOptions, coverage, select};
use crate::space::Samples;

/// The keyframes of a video, in time order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keyframes {
    /// Each keyframe's position among the frames pushed.
    pub indices: Vec<usize>,
    /// The timestamp that it was pushed with.
    pub timestamps: Vec<f64>,
    /// The share of the SSDS row norms held by the frames that it stands for. They sum to 1.
    pub scores: Vec<f64>,
    /// The number of frames that it stands for, itself included.
    pub counts: Vec<usize>,
    /// The stream, cut into runs of consecutive frames that share a keyframe: the length of each.
    pub span_lengths: Vec<usize>,
    /// Each run's keyframe, as a position in `indices`.
    pub span_keyframes: Vec<usize>,
}

impl Keyframes {
    /// For each frame pushed, its keyframe as a position in `indices`.
    pub fn assignments(&self) -> impl Iterator<Item = usize> {
        let spans = self.span_keyframes.iter().zip(&self.span_lengths);
        spans.flat_map(|(&keyframe, &length)| std::iter::repeat_n(keyframe, length))
    }
}

pub(super) fn summarize(
    store: Store,
    gauge: Gauge,
    k: Option<usize>,
    options: &KeyframeOptions,
    run: &Run,
) -> Result<Keyframes> {
    let (entries, spans) = store.finish();
    let scenes = scenes(&entries, gauge, options.radius.powi(2));
    let views = run.map(&scenes, |scene| scene.views(run))?;
    let norms = row_norms(&entries, &views.concat(), run)?;
    let kept = run.map(scenes.iter().zip(&views), |(scene, views)| {
        scene.keyframes(&candidates(views, &norms), run)
    })?;
    let mut picks = kept.concat();
    match k {
        Some(k) if k < picks.len() => picks = best(&entries, picks, &norms, k, run)?,
        Some(k) if k > picks.len() => extend(&entries, &mut picks, k, run)?,
        _ => {}
    }
    picks.sort_unstable();
    let owners = assign(&entries, &picks, run)?;
    let mut keyframes = Keyframes {
        indices: picks.iter().map(|&pick| entries[pick].moment.index).collect(),
        timestamps: picks.iter().map(|&pick| entries[pick].moment.timestamp).collect(),
        scores: shares(&owners, norms.iter().copied(), picks.len()),
        counts: vec![0; picks.len()],
        ..Keyframes::default()
    };
    record_spans(&mut keyframes, spans, &entries, &owners);
    Ok(keyframes)
}

/// The entries of the best grade that the video has, by scene.
fn scenes(entries: &[Entry], gauge: Gauge, stretch: f64) -> Vec<Scene<'_>> {
    let best = entries.iter().map(|entry| entry.grade).min();
    let fit = (0..entries.len()).filter(|&entry| Some(entries[entry].grade) == best);
    let groups = group(fit.map(|entry| (entries[entry].scene, entry)));
    groups.into_values().map(|members| Scene { entries, members, gauge, stretch }).collect()
}

/// Each entry's row norm in the SSDS solution over `views`; 0 outside the support.
fn row_norms(entries: &[Entry], views: &[View], run: &Run) -> Result<Vec<f64>> {
    let (values, dim) = gather(entries, views.iter().map(|view| view.entry))?;
    let x = Matrix::from_rows(&values, views.len(), dim)?;
    // A long shot counts for more than a short one, but must not drown it.
    let weights = Some(views.iter().map(|view| (view.frames as f64).sqrt()).collect());
    let selection = select(
        x,
        None,
        &SelectOptions { weights, ranking: Ranking::Norm, ..SelectOptions::default() },
        run,
    )?;
    let mut norms = vec![0.0; entries.len()];
    for (&view, &score) in selection.indices.iter().zip(&selection.scores) {
        norms[views[view].entry] = score;
    }
    Ok(norms)
}

/// A scene's part of the support, best first, and then its other views, commonest first. Among
/// more shots than there are features, SSDS can explain one by a mix of others and pass it over.
fn candidates(views: &[View], norms: &[f64]) -> Vec<usize> {
    let mut ranked = views.to_vec();
    ranked.sort_by(|a, b| norms[b.entry].total_cmp(&norms[a.entry]).then(b.frames.cmp(&a.frames)));
    ranked.iter().map(|view| view.entry).collect()
}

/// The `k` picks that score highest, but no scene has a second before each has its first.
fn best(
    entries: &[Entry],
    picks: Vec<usize>,
    norms: &[f64],
    k: usize,
    run: &Run,
) -> Result<Vec<usize>> {
    let owners = assign(entries, &picks, run)?;
    let scores = shares(&owners, norms.iter().copied(), picks.len());
    let lengths = shares(&owners, entries.iter().map(|entry| entry.frames as f64), picks.len());
    let mut order: Vec<usize> = (0..picks.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]).then(lengths[b].total_cmp(&lengths[a])));
    let mut seen = BTreeSet::new();
    let (firsts, seconds): (Vec<_>, Vec<_>) =
        order.iter().map(|&at| picks[at]).partition(|&pick| seen.insert(entries[pick].scene));
    Ok(firsts.into_iter().chain(seconds).take(k).collect())
}

/// Adds the frames that best cover what is left. Transitions come last but for black.
fn extend(entries: &[Entry], picks: &mut Vec<usize>, k: usize, run: &Run) -> Result<()> {
    let (values, dim) = gather(entries, 0..entries.len())?;
    let samples = Samples::new(Matrix::from_rows(&values, entries.len(), dim)?, "frames", run)?;
    for grade in [Grade::Clear, Grade::Transition, Grade::Black] {
        let allowed: Vec<bool> = entries.iter().map(|entry| entry.grade == grade).collect();
        let weight = |entry: &Entry| if entry.grade <= grade { entry.frames as f64 } else { 0.0 };
        let weights: Vec<f64> = entries.iter().map(weight).collect();
        if picks.len() < k && allowed.contains(&true) {
            coverage::fill(&samples, Some(&weights), &allowed, picks, k, run)?;
        }
    }
    Ok(())
}

/// Each entry's nearest pick, within its scene if that has one, as a position in `picks`.
fn assign(entries: &[Entry], picks: &[usize], run: &Run) -> Result<Vec<usize>> {
    let positions: BTreeMap<usize, usize> = picks.iter().copied().zip(0..).collect();
    let by_scene = group(picks.iter().map(|&pick| (entries[pick].scene, pick)));
    run.map(0..entries.len(), |entry| {
        let rivals = by_scene.get(&entries[entry].scene).map_or(picks, Vec::as_slice);
        let closest = || positions[&rivals[nearest(entries, entry, rivals)]];
        Ok(positions.get(&entry).copied().unwrap_or_else(closest))
    })
}

fn record_spans(keyframes: &mut Keyframes, mut spans: Spans, entries: &[Entry], owners: &[usize]) {
    let spans = spans.resolved();
    let total = entries.iter().map(|entry| entry.frames).sum();
    let ends = spans.iter().skip(1).map(|span| span.start).chain([total]);
    for (span, end) in spans.iter().zip(ends) {
        let keyframe = owners[entries.partition_point(|entry| entry.moment.index < span.owner)];
        let length = end - span.start;
        keyframes.counts[keyframe] += length;
        match keyframes.span_lengths.last_mut() {
            Some(last) if keyframes.span_keyframes.last() == Some(&keyframe) => *last += length,
            _ => {
                keyframes.span_lengths.push(length);
                keyframes.span_keyframes.push(keyframe);
            }
        }
    }
}

/// Each owner's share of the entries' values.
fn shares(owners: &[usize], values: impl Iterator<Item = f64>, count: usize) -> Vec<f64> {
    let mut sums = vec![0.0; count];
    owners.iter().zip(values).for_each(|(&owner, value)| sums[owner] += value);
    let total: f64 = sums.iter().sum();
    sums.iter().map(|sum| if total > 0.0 { sum / total } else { 1.0 / count as f64 }).collect()
}

/// The features of the chosen entries, row after row, and the length of a row.
fn gather(
    entries: &[Entry],
    chosen: impl ExactSizeIterator<Item = usize>,
) -> Result<(Vec<f64>, usize)> {
    let dim = entries[0].moment.look.features.len();
    memory::ensure::<f64>(&[chosen.len(), dim], "choosing keyframes")?;
    let rows: Vec<&[f64]> = chosen.map(|entry| &*entries[entry].moment.look.features).collect();
    Ok((rows.concat(), dim))
}

fn group(pairs: impl Iterator<Item = (usize, usize)>) -> BTreeMap<usize, Vec<usize>> {
    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
