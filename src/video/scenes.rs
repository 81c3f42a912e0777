//! The scenes of a video: the groups of frames that need one keyframe each.
//!
//! A shot is one segment, or several if it is still and changes locally. SSDS ranks the views of a
//! segment, and those within the radius of a better one are pruned. Each that is left makes a
//! scene. Scenes that show the same thing, anywhere in the video, are then joined.

use super::embedding::Embedding;
use super::features::mean;
use super::local_change::{ChangeDetector, Segment, split};
use super::scale::Scale;
use super::store::Entry;
use super::thumbnail::FINE;
use crate::linalg::simd::{add_scaled, squared_distance};
use crate::neighbors::{Search, assign, nearest};
use crate::run::{Result, Run, memory};
use crate::select::{Ranking, SelectOptions, select};

// Dissimilarities.
/// Frames of one segment that are closer than this need only one keyframe.
const PICTURE_RADIUS: f64 = 0.85;
const FEATURE_RADIUS: f64 = 0.5;
/// Frames closer than this show the same thing, so the sharper or weightier one may be shown.
const NEAR_EQUAL: f64 = 0.12;
/// Scenes of different segments may be one if they are closer than this.
const REPEAT: f64 = 0.05;

/// Consecutive frames within this share of the radius are one view to SSDS.
const VIEW_RADIUS: f64 = 0.1;
/// SSDS sees no more views than this.
const MAX_VIEWS: usize = 200;
/// The nearest scenes that are tried as repeats of each.
const REPEAT_CANDIDATES: usize = 6;

/// The stored frames and the ways to compare them. A frame is named by its position in `entries`.
pub(super) struct Footage<'a> {
    pub(super) entries: Vec<Entry>,
    /// The number of frames in the video.
    pub(super) frames: usize,
    pub(super) scale: &'a Scale,
    pub(super) embedding: Embedding,
}

/// Frames that one keyframe stands for.
pub(super) struct Scene {
    pub(super) keyframe: usize,
    pub(super) members: Vec<usize>,
    /// Those that show only a part of it, such as a slide before its last step.
    pub(super) hidden: Vec<usize>,
}

/// The scenes, and each frame's row norm in the SSDS solution.
pub(super) struct Scenes {
    pub(super) scenes: Vec<Scene>,
    pub(super) norms: Vec<f64>,
}

/// A segment, with its frames named as in `Footage`.
struct Part {
    /// A position in the list of shots.
    shot: usize,
    shown: Vec<usize>,
    hidden: Vec<usize>,
    /// The dissimilarity that noise explains.
    jitter: Option<f64>,
}

/// A scene in the making. `members` may be its keyframe, and `center` is the most typical of them.
struct Cluster {
    part: usize,
    center: usize,
    members: Vec<usize>,
}

/// A frame, and the total weight of those that follow it and look the same.
#[derive(Clone, Copy)]
struct View {
    entry: usize,
    weight: f64,
}

impl Footage<'_> {
    /// Groups the frames in `usable`. `stretch` is the caller's factor on the squared radius.
    pub(super) fn scenes(&self, usable: &[usize], stretch: f64, run: &Run) -> Result<Scenes> {
        let shots: Vec<&[usize]> =
            usable.chunk_by(|&a, &b| self.entries[a].shot == self.entries[b].shot).collect();
        memory::ensure::<[f32; FINE * FINE]>(&[usable.len()], "choosing keyframes")?;
        let split = run.map(shots.iter().enumerate(), |(shot, members)| {
            Ok(self.split_shot(shot, members, stretch))
        })?;
        let (detectors, parts): (Vec<_>, Vec<_>) = split.into_iter().unzip();
        let parts: Vec<Part> = parts.into_iter().flatten().collect();

        let base = if self.scale.value_range().is_some() { PICTURE_RADIUS } else { FEATURE_RADIUS };
        let radius = |part: &Part| stretch * base.max(part.jitter.unwrap_or(0.0));
        let views =
            run.map(&parts, |part| Ok(self.views(&part.shown, VIEW_RADIUS * radius(part))))?;
        let norms = self.row_norms(&views.concat(), run)?;
        let clusters =
            run.map(parts.iter().zip(views).enumerate(), |(place, (part, mut views))| {
                let key = |view: &View| (norms[view.entry], view.weight);
                views.sort_by(|a, b| key(b).partial_cmp(&key(a)).expect("both are finite"));
                let ranked = views.iter().map(|view| view.entry).collect();
                self.clusters(place, &part.shown, ranked, radius(part), run)
            })?;
        let clusters: Vec<Cluster> = clusters.into_iter().flatten().collect();
        let originals = self.originals(&clusters, &parts, &detectors, run)?;
        Ok(Scenes { scenes: self.join(clusters, &originals, parts), norms })
    }

    pub(super) fn dissimilarity(&self, a: usize, b: usize) -> f64 {
        let [a, b] = [a, b].map(|entry| &self.entries[entry].record.descriptor);
        self.scale.dissimilarity(a, b)
    }

    pub(super) fn is_near_equal(&self, a: usize, b: usize) -> bool {
        self.dissimilarity(a, b) <= NEAR_EQUAL
    }

    /// The frame with the most merit among `typical` and the `others` that are near-equal to it.
    pub(super) fn best_like(&self, typical: usize, others: &[usize], jitter: f64) -> usize {
        let merit = |entry: usize| self.entries[entry].record.merit();
        others.iter().fold(typical, |best, &other| {
            // The margin keeps rounding from settling a tie.
            let is_better = merit(other) > merit(best) * (1.0 + 1e-6)
                && self.dissimilarity(typical, other) <= NEAR_EQUAL.max(jitter);
            if is_better { other } else { best }
        })
    }

    pub(super) fn weight(&self, members: &[usize]) -> f64 {
        members.iter().map(|&member| self.entries[member].weight).sum()
    }

    fn mean(&self, members: &[usize]) -> Vec<f64> {
        mean(members.iter().map(|&member| self.entries[member].record.descriptor.vector()))
    }

    fn split_shot(
        &self,
        shot: usize,
        members: &[usize],
        stretch: f64,
    ) -> (Option<ChangeDetector>, Vec<Part>) {
        let entries: Vec<&Entry> = members.iter().map(|&member| &self.entries[member]).collect();
        let (detector, segments) = self
            .scale
            .value_range()
            .map(|range| split(&entries, range, stretch, self.frames))
            .unzip();
        let whole = || vec![Segment { shown: (0..members.len()).collect(), hidden: Vec::new() }];
        let part = |Segment { shown, hidden }| {
            let [shown, hidden] = [shown, hidden]
                .map(|places| Vec::from_iter(places.iter().map(|&place| members[place])));
            Part { shot, jitter: self.jitter(&shown), shown, hidden }
        };
        (detector, segments.flatten().unwrap_or_else(whole).into_iter().map(part).collect())
    }

    /// The noise of feature vectors: a little more than nine in ten of the steps between them. The
    /// dissimilarity of pictures already allows for theirs.
    fn jitter(&self, members: &[usize]) -> Option<f64> {
        let Scale::Features(space) = self.scale else { return None };
        let mut steps: Vec<f64> =
            members.windows(2).map(|pair| self.dissimilarity(pair[0], pair[1])).collect();
        let place = steps.len().checked_sub(1)? * 9 / 10;
        // Distances vary more in fewer dimensions.
        let margin = 1.0 + (space.dim() as f64).powf(-0.5);
        Some(margin * *steps.select_nth_unstable_by(place, f64::total_cmp).1)
    }

    fn views(&self, members: &[usize], radius: f64) -> Vec<View> {
        let mut views: Vec<View> = Vec::new();
        for &entry in members {
            let weight = self.entries[entry].weight;
            match views.last_mut() {
                Some(view) if self.dissimilarity(view.entry, entry) <= radius => {
                    view.weight += weight
                }
                _ => views.push(View { entry, weight }),
            }
        }
        views
    }

    /// Each frame's row norm in the SSDS solution over the views. If they are too many, an even
    /// sample of them is solved, and each shares its norm with the views nearest to it.
    fn row_norms(&self, views: &[View], run: &Run) -> Result<Vec<f64>> {
        let all: Vec<usize> = views.iter().map(|view| view.entry).collect();
        let sample = Vec::from_iter((0..all.len()).step_by(all.len().div_ceil(MAX_VIEWS)));
        let (owners, _) = assign(&self.embedding.samples(&all, run)?, &sample, run)?;
        let mut totals = vec![0.0; sample.len()];
        owners.iter().zip(views).for_each(|(&owner, view)| totals[owner] += view.weight);

        // A long shot counts for more than a short one, but must not drown it.
        let weights = Some(totals.iter().map(|total| total.sqrt()).collect());
        let options = SelectOptions { weights, ranking: Ranking::Norm, ..SelectOptions::default() };
        let rows: Vec<usize> = sample.iter().map(|&view| all[view]).collect();
        let selection = select(self.embedding.matrix(&rows)?, None, &options, run)?;
        let mut sample_norms = vec![0.0; sample.len()];
        for (&place, &score) in selection.indices.iter().zip(&selection.scores) {
            sample_norms[place] = score;
        }
        let mut norms = vec![0.0; self.entries.len()];
        for (view, owner) in views.iter().zip(owners) {
            norms[view.entry] = sample_norms[owner] * view.weight / totals[owner];
        }
        Ok(norms)
    }

    /// Prunes `ranked`, and gathers `members` about what is left. SSDS favours the extremes of a
    /// shot, so each survivor moves to its most typical member, and they are pruned again.
    fn clusters(
        &self,
        part: usize,
        members: &[usize],
        ranked: Vec<usize>,
        radius: f64,
        run: &Run,
    ) -> Result<Vec<Cluster>> {
        let mut centers = self.prune(ranked, radius, run)?;
        loop {
            let mut groups = self.groups(members, &centers, run)?;
            groups.sort_by(|a, b| self.weight(b).total_cmp(&self.weight(a)));
            let typical = groups.iter().map(|group| self.most_typical(group)).collect();
            centers = self.prune(typical, radius, run)?;
            if centers.len() == groups.len() {
                let cluster = |(center, members)| Cluster { part, center, members };
                return Ok(centers.into_iter().zip(groups).map(cluster).collect());
            }
        }
    }

    fn prune(&self, ranked: Vec<usize>, radius: f64, run: &Run) -> Result<Vec<usize>> {
        let mut kept: Vec<usize> = Vec::new();
        for entry in ranked {
            run.check()?;
            if kept.iter().all(|&better| self.dissimilarity(better, entry) > radius) {
                kept.push(entry);
            }
        }
        Ok(kept)
    }

    /// The members nearest to each center. The members are in rising order and include the centers.
    pub(super) fn groups(
        &self,
        members: &[usize],
        centers: &[usize],
        run: &Run,
    ) -> Result<Vec<Vec<usize>>> {
        if centers.len() == 1 {
            return Ok(vec![members.to_vec()]);
        }
        let place = |center: &usize| members.partition_point(|member| member < center);
        let places: Vec<usize> = centers.iter().map(place).collect();
        let (owners, _) = assign(&self.embedding.samples(members, run)?, &places, run)?;
        let mut groups = vec![Vec::new(); centers.len()];
        owners.into_iter().zip(members).for_each(|(owner, &member)| groups[owner].push(member));
        Ok(groups)
    }

    /// The member nearest to the weighted geometric median, found by Weiszfeld's iteration. Unlike
    /// the mean, that lies where the shot dwells, and not on the way between two such places.
    fn most_typical(&self, members: &[usize]) -> usize {
        const STEPS: usize = 5;
        let mut distances = vec![1.0; members.len()];
        for _ in 0..STEPS {
            let pull = |(&member, distance): (&usize, &f64)| self.entries[member].weight / distance;
            let shares: Vec<f64> = members.iter().zip(&distances).map(pull).collect();
            let (mut center, total) =
                (vec![0.0; self.embedding.row(0).len()], shares.iter().sum::<f64>());
            for (&member, share) in members.iter().zip(shares) {
                add_scaled(&mut center, (share / total) as f32, self.embedding.row(member));
            }
            for (&member, distance) in members.iter().zip(&mut distances) {
                *distance =
                    f64::from(squared_distance(&center, self.embedding.row(member))).sqrt() + 1e-3;
            }
        }
        // The margin keeps rounding from settling a tie.
        let nearer =
            |best, next| if distances[next] < 0.999 * distances[best] { next } else { best };
        members[(0..members.len()).fold(0, nearer)]
    }

    /// For each cluster, the first of those that show the same thing.
    fn originals(
        &self,
        clusters: &[Cluster],
        parts: &[Part],
        detectors: &[Option<ChangeDetector>],
        run: &Run,
    ) -> Result<Vec<usize>> {
        let means: Vec<Vec<f64>> = match self.scale {
            Scale::Features(_) => {
                clusters.iter().map(|cluster| self.mean(&cluster.members)).collect()
            }
            Scale::Pictures(_) => Vec::new(),
        };
        let is_repeat = |pair: [usize; 2]| {
            let [a, b] = pair.map(|cluster| &clusters[cluster]);
            if let Scale::Features(space) = self.scale {
                let jitter =
                    [a, b].iter().filter_map(|side| parts[side.part].jitter).reduce(f64::min);
                let noise =
                    jitter.unwrap_or(0.0) / (a.members.len().min(b.members.len()) as f64).sqrt();
                return space.dissimilarity(&means[pair[0]], &means[pair[1]]) <= REPEAT.max(noise);
            }
            let view = |side: &Cluster| {
                let picture = self.entries[side.center].record.descriptor.picture();
                detectors[parts[side.part].shot].as_ref().zip(picture)
            };
            self.dissimilarity(a.center, b.center) <= REPEAT
                && view(a).zip(view(b)).is_none_or(|(a, b)| !a.0.tells_apart(a.1, b.0, b.1))
        };
        let centers: Vec<usize> = clusters.iter().map(|cluster| cluster.center).collect();
        let samples = self.embedding.samples(&centers, run)?;
        let neighbors = nearest(&samples, REPEAT_CANDIDATES, Search::Auto, run)?;
        let mut candidates = vec![Vec::new(); clusters.len()];
        for own in 0..clusters.len() {
            for other in neighbors.of(own).iter().map(|neighbor| neighbor.index) {
                candidates[own.max(other)].push(own.min(other));
            }
        }
        let mut originals: Vec<usize> = Vec::new();
        for (own, earlier) in candidates.into_iter().enumerate() {
            run.check()?;
            let mut earlier = earlier.into_iter().map(|other| originals[other]);
            let original = earlier.find(|&other| {
                clusters[own].part != clusters[other].part && is_repeat([own, other])
            });
            originals.push(original.unwrap_or(own));
        }
        Ok(originals)
    }

    /// Joins each cluster to its original. The heaviest of them supplies the keyframe.
    fn join(
        &self,
        clusters: Vec<Cluster>,
        originals: &[usize],
        mut parts: Vec<Part>,
    ) -> Vec<Scene> {
        let mut repeats: Vec<Vec<Cluster>> = clusters.iter().map(|_| Vec::new()).collect();
        clusters.into_iter().zip(originals).for_each(|(cluster, &at)| repeats[at].push(cluster));
        let scene = |mut repeats: Vec<Cluster>| {
            repeats.sort_by(|a, b| self.weight(&b.members).total_cmp(&self.weight(&a.members)));
            let Cluster { part, center, members } = repeats.first()?;
            let keyframe = self.best_like(*center, members, parts[*part].jitter.unwrap_or(0.0));
            let hidden = |cluster: &Cluster| std::mem::take(&mut parts[cluster.part].hidden);
            let hidden = repeats.iter().flat_map(hidden).collect();
            let members = repeats.into_iter().flat_map(|cluster| cluster.members).collect();
            Some(Scene { keyframe, members, hidden })
        };
        repeats.into_iter().filter_map(scene).collect()
    }
}
