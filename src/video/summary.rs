//! Chooses the keyframes among the stored frames: one for each scene, or exactly k.

use std::ops::Range;

use super::embedding::Embedding;
use super::scale::Scale;
use super::scenes::{Footage, Scene, Scenes};
use super::store::Store;
use crate::run::{Result, Run};
use crate::select::prototypes::{PrototypeOptions, prototypes};

/// Within a scene, time counts for this share of what it does between scenes. A long, still shot
/// then gets a second keyframe only when nothing else is left to show.
const TIME_WITHIN_SCENE: f64 = 0.05;
/// As the only keyframe, a title card counts this much less than a picture; as one of k, a k-th.
const CARD_DISCOUNT: f64 = 0.7;
/// A scene keeps its keyframe among many if its frames have this share of the mean weight.
const RELEVANT: f64 = 0.5;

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
    /// The first frame of each shot, from 0. Transitions and blank frames belong to the shot before.
    pub shot_starts: Vec<usize>,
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
    scale: &Scale,
    k: Option<usize>,
    radius: f64,
    run: &Run,
) -> Result<Keyframes> {
    run.progress("keyframes", 0.0)?;
    let (mut entries, shot_starts) = store.finish(scale, run)?;
    // The frames of the best grade that the video has. If the caller wants none, all count alike.
    let best = entries.iter().map(|entry| entry.record.grade).min();
    let usable =
        Vec::from_iter((0..entries.len()).filter(|&i| Some(entries[i].record.grade) == best));
    let heaviest = entries.iter().map(|entry| entry.weight).fold(f64::MIN_POSITIVE, f64::max);
    entries.iter_mut().for_each(|entry| entry.weight = (entry.weight / heaviest).max(1e-30));

    let embedding = Embedding::new(&entries, scale, run)?;
    let frames = entries.iter().map(|entry| entry.frames).sum();
    let mut footage = Footage { entries, frames, scale, embedding };
    let stretch = radius.powi(2).min(1e100);
    let Scenes { mut scenes, norms } = footage.scenes(&usable, stretch, run)?;
    if let Some(k) = k {
        set_times(&mut footage, &scenes);
        scenes = match k < scenes.len() {
            true => fewer(&footage, &scenes, k, run)?,
            false => more(&footage, scenes, k, run)?,
        };
    }
    Ok(Keyframes { shot_starts, ..describe(&footage, scenes, &norms) })
}

fn set_times(footage: &mut Footage, scenes: &[Scene]) {
    let index = |entry: usize| footage.entries[entry].record.index as f64;
    let mut times: Vec<f64> = (0..footage.entries.len()).map(index).collect();
    let duration = times[times.len() - 1] + 1.0;
    for Scene { keyframe, members, hidden } in scenes {
        let shrunk = |own: f64| index(*keyframe) + TIME_WITHIN_SCENE * (own - index(*keyframe));
        members.iter().chain(hidden).for_each(|&member| times[member] = shrunk(times[member]));
    }
    footage.embedding.set_times(times.into_iter(), duration);
}

/// `k` medoids, where there are more scenes than that. A scene's keyframe takes the place of all its
/// frames that are near-equal to it, so no slide is shown twice, or unfinished.
fn fewer(footage: &Footage, scenes: &[Scene], k: usize, run: &Run) -> Result<Vec<Scene>> {
    let mut stands_for = vec![Vec::new(); footage.entries.len()];
    let mut scene_of = vec![0; footage.entries.len()];
    for (place, Scene { keyframe, members, hidden }) in scenes.iter().enumerate() {
        stands_for[*keyframe].extend(hidden);
        for &member in members {
            let is_alike = footage.is_near_equal(*keyframe, member);
            stands_for[if is_alike { *keyframe } else { member }].push(member);
            scene_of[member] = place;
        }
    }
    let pool = Vec::from_iter((0..stands_for.len()).filter(|&i| !stands_for[i].is_empty()));
    let discount =
        |entry: usize| 1.0 - CARD_DISCOUNT / k as f64 * footage.embedding.card_share(entry);
    let weights = pool.iter().map(|&i| discount(i) * footage.weight(&stands_for[i])).collect();
    let picks = medoids(footage, &pool, weights, &[], k, run)?;
    let scene = |(pick, group): (usize, Vec<usize>)| {
        let mut rivals = group.clone();
        rivals.retain(|&other| scene_of[other] == scene_of[pick]);
        let members = group.iter().flat_map(|&entry| &stands_for[entry]).copied().collect();
        Scene { keyframe: footage.best_like(pick, &rivals, 0.0), members, hidden: Vec::new() }
    };
    let groups = footage.groups(&pool, &picks, run)?;
    Ok(picks.into_iter().zip(groups).map(scene).collect())
}

/// The scenes' keyframes, and as many more medoids as make `k`. Frames of a worse grade come only
/// when no better one is left.
fn more(footage: &Footage, scenes: Vec<Scene>, k: usize, run: &Run) -> Result<Vec<Scene>> {
    let entries = &footage.entries;
    let mean_weight = |members: &[usize]| {
        footage.weight(members) / members.iter().map(|&i| entries[i].frames).sum::<usize>() as f64
    };
    let least = RELEVANT * mean_weight(&Vec::from_iter(0..entries.len()));
    let relevant = scenes.iter().filter(|scene| mean_weight(&scene.members) >= least);
    let mut kept: Vec<usize> = relevant.map(|scene| scene.keyframe).collect();
    if kept.len() == k {
        return Ok(scenes);
    }
    let mut grades: Vec<_> = entries.iter().map(|entry| entry.record.grade).collect();
    grades.sort_unstable();
    let worst = grades[k - 1];
    let pool = Vec::from_iter((0..entries.len()).filter(|&i| entries[i].record.grade <= worst));
    if worst > grades[0] {
        kept = pool.iter().copied().filter(|&i| entries[i].record.grade < worst).collect();
    }
    let weights = pool.iter().map(|&entry| entries[entry].weight).collect();
    let picks = medoids(footage, &pool, weights, &kept, k, run)?;
    let groups = footage.groups(&pool, &picks, run)?;
    let scene = |(place, (pick, members)): (usize, (usize, Vec<usize>))| {
        let rivals = if place < kept.len() { &[][..] } else { &members };
        Scene { keyframe: footage.best_like(pick, rivals, 0.0), members, hidden: Vec::new() }
    };
    Ok(picks.into_iter().zip(groups).enumerate().map(scene).collect())
}

/// `k` weighted medoids of `pool`, which is in rising order. Those in `kept` come first.
fn medoids(
    footage: &Footage,
    pool: &[usize],
    weights: Vec<f64>,
    kept: &[usize],
    k: usize,
    run: &Run,
) -> Result<Vec<usize>> {
    let options = PrototypeOptions {
        weights: Some(weights),
        include: kept.iter().map(|entry| pool.partition_point(|other| other < entry)).collect(),
        neighbor_graph: false,
        ..PrototypeOptions::default()
    };
    let found = prototypes(footage.embedding.matrix(pool)?, k, None, &options, run)?;
    Ok(found.indices.iter().map(|&place| pool[place]).collect())
}

/// A frame that is in no scene goes with the last one before it that is.
fn describe(footage: &Footage, mut scenes: Vec<Scene>, norms: &[f64]) -> Keyframes {
    scenes.sort_by_key(|scene| scene.keyframe);
    let mut owners = vec![None; footage.entries.len()];
    for (place, Scene { members, hidden, .. }) in scenes.iter().enumerate() {
        members.iter().chain(hidden).for_each(|&member| owners[member] = Some(place));
    }
    let mut owner = owners.iter().flatten().copied().next().unwrap_or(0);
    let (mut scores, mut counts) = (vec![0.0; scenes.len()], vec![0; scenes.len()]);
    let mut spans: Vec<(Range<usize>, usize)> = Vec::new();
    for ((entry, own), norm) in footage.entries.iter().zip(owners).zip(norms) {
        owner = own.unwrap_or(owner);
        scores[owner] += norm;
        counts[owner] += entry.frames;
        spans.extend(entry.spans.iter().map(|span| (span.clone(), owner)));
    }
    spans.sort_unstable_by_key(|(span, _)| span.start);
    let runs = || spans.chunk_by(|a, b| a.1 == b.1);
    let (total, even) = (scores.iter().sum::<f64>(), 1.0 / scenes.len() as f64);
    let records = || scenes.iter().map(|scene| &footage.entries[scene.keyframe].record);
    Keyframes {
        indices: records().map(|record| record.index).collect(),
        timestamps: records().map(|record| record.timestamp).collect(),
        scores: scores.iter().map(|score| if total > 0.0 { score / total } else { even }).collect(),
        counts,
        span_lengths: runs().map(|run| run[run.len() - 1].0.end - run[0].0.start).collect(),
        span_keyframes: runs().map(|run| run[0].1).collect(),
        shot_starts: Vec::new(),
    }
}
