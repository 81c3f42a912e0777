//! The handle that takes frames, and the one-call form.

use std::sync::{Arc, Mutex, PoisonError};

use super::Frame;
use super::features::FeatureSpace;
use super::record::{Descriptor, Grade, Record};
use super::scale::{Scale, ValueRange};
use super::store::Store;
use super::summary::{Keyframes, summarize};
use super::thumbnail::{Sampler, Thumbnail};
use super::timeline::{REACH, Timeline};
use crate::run::{Bounds, Error, Options, Result, Run, memory, options};
use crate::space::Metric;

const CAPACITY: Bounds =
    Bounds { text: "from 16 to 65536", contains: |x| (16.0..=65536.0).contains(&x) };
/// Sums and products of larger weights could overflow.
const MAX_WEIGHT: f64 = 1e100;

options! {
    /// The options of [`Summarizer`] and [`keyframes`].
    pub struct KeyframeOptions {
        /// Scales how much a shot must change to get another keyframe. A lower value gives more.
        radius: f64 = 1.0 => Bounds::POSITIVE,
        /// The most frames that are remembered, and so the largest k.
        capacity: usize = 4096 => CAPACITY,
        /// How much each frame counts, such as its relevance. A summariser takes a weight with each
        /// push instead.
        weights: Option<Vec<f64>> = None => Bounds::NON_NEGATIVE,
        /// How the caller's feature vectors are compared: `euclidean` or `cosine`.
        metric: Metric = Metric::Euclidean,
        /// Centre each of the caller's features, and scale it to a variance of 1.
        standardize: bool = false,
        /// The difference between black and white, against which faint changes are judged. Unset,
        /// it is the range of the pictures themselves.
        white: Option<f64> = None => Bounds::POSITIVE,
    }
}

/// A result, and the k that it was asked for with.
type Answer = (Option<usize>, Keyframes);

/// Takes a video one frame at a time, in bounded memory, and gives its keyframes at any time.
#[derive(Clone, Debug)]
pub struct Summarizer {
    options: KeyframeOptions,
    count: usize,
    sampler: Sampler,
    /// The first frame settles its kind.
    scale: Scale,
    timeline: Timeline,
    store: Store,
    /// The last answer since the last push.
    answer: Arc<Mutex<Option<Answer>>>,
}

impl Summarizer {
    /// A summariser that has seen no frame.
    pub fn new(options: &KeyframeOptions) -> Result<Self> {
        options.validate()?;
        if options.metric == Metric::Precomputed {
            return Err(Error::option(
                "option 'metric' must be euclidean or cosine: frames arrive one at a time, so \
                 their distances cannot be precomputed",
            ));
        }
        if options.weights.is_some() {
            let text = "option 'weights' is for a whole video; push each frame with its weight";
            return Err(Error::option(text));
        }
        Ok(Self {
            options: options.clone(),
            count: 0,
            sampler: Sampler::default(),
            scale: Scale::Pictures(ValueRange::new(options.white)),
            timeline: Timeline::default(),
            store: Store::new(options.capacity),
            answer: Arc::default(),
        })
    }

    /// The number of frames pushed.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Takes the next frame. Its timestamp, by default its index, is only handed back. Pictures may
    /// change size and format along the way. A frame that is refused leaves no trace.
    pub fn push(&mut self, frame: Frame, timestamp: Option<f64>) -> Result<()> {
        self.push_weighted(frame, timestamp, 1.0)
    }

    /// As [`push`](Self::push), for a frame that counts `weight` times. Keyframes are drawn to
    /// heavy frames. One of weight 0 is picked only when no other is left.
    pub fn push_weighted(
        &mut self,
        frame: Frame,
        timestamp: Option<f64>,
        weight: f64,
    ) -> Result<()> {
        let index = self.count;
        let timestamp = timestamp.unwrap_or(index as f64);
        if !timestamp.is_finite() {
            let text = format!("the timestamp of frame # is {timestamp}; it must be finite");
            return Err(Error::input(text).at(&[index]));
        }
        if !(0.0..=MAX_WEIGHT).contains(&weight) {
            let text =
                format!("the weight of frame # is {weight}; it must be from 0 to {MAX_WEIGHT:e}");
            return Err(Error::input(text).at(&[index]));
        }
        self.check_kind(&frame)?;
        self.reserve(&frame)?;
        frame.check(index)?;
        self.store.make_room(&self.scale)?;
        let descriptor = self.read(&frame)?;
        let record = Record { index, timestamp, weight, descriptor, grade: Grade::Clear };
        if let Some(judged) = self.timeline.push(record, &self.scale) {
            self.store.add(judged);
        }
        self.count += 1;
        self.answer = Arc::default();
        Ok(())
    }

    /// The keyframes so far: as many as the video calls for, or exactly `k`.
    pub fn keyframes(&self, k: Option<usize>, run: &Run) -> Result<Keyframes> {
        self.check_count(k)?;
        let answer = || self.answer.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, found)) = answer().as_ref().filter(|(asked, _)| *asked == k) {
            return Ok(found.clone());
        }
        let mut store = self.store.clone();
        self.timeline.clone().finish(&self.scale).for_each(|judged| store.add(judged));
        let found = summarize(store, &self.scale, k, self.options.radius, run)?;
        *answer() = Some((k, found.clone()));
        Ok(found)
    }

    fn check_count(&self, k: Option<usize>) -> Result<()> {
        let (count, capacity) = (self.count, self.options.capacity);
        Err(Error::input(match k {
            _ if count == 0 => "there are no frames; keyframes need at least 1".into(),
            Some(k) if k == 0 || k > count => {
                format!("k is {k}; it must be from 1 to {count}, the number of frames")
            }
            Some(k) if k > capacity => {
                format!("k is {k}, but {capacity} frames are kept; raise the option 'capacity'")
            }
            _ => return Ok(()),
        }))
    }

    fn check_kind(&self, frame: &Frame) -> Result<()> {
        let is_vector = matches!(frame, Frame::Features(_));
        if self.count > 0 && is_vector != matches!(self.scale, Scale::Features(_)) {
            let text = match is_vector {
                true => "frame # is a feature vector; the others are pictures",
                false => "frame # is a picture; the others are feature vectors",
            };
            return Err(Error::input(text).at(&[self.count]));
        }
        let name = match self.options {
            _ if is_vector => return Ok(()),
            KeyframeOptions { metric: Metric::Cosine, .. } => "metric",
            KeyframeOptions { standardize: true, .. } => "standardize",
            _ => return Ok(()),
        };
        let text = format!("option '{name}' is for feature vectors, but frame # is a picture");
        Err(Error::option(text).at(&[self.count]))
    }

    /// Each time the frames held double, there must be room for them to double again.
    fn reserve(&self, frame: &Frame) -> Result<()> {
        let held = self.count + 1;
        if !held.is_power_of_two() || held > self.store.limit() + 2 * REACH {
            return Ok(());
        }
        match frame {
            Frame::Features(matrix) => {
                let size = [held + 1, matrix.rows(), matrix.cols()];
                memory::ensure::<f64>(&size, "keeping the feature vectors")
            }
            _ => memory::ensure::<Thumbnail>(&[held], "keeping the thumbnails"),
        }
    }

    fn read(&mut self, frame: &Frame) -> Result<Descriptor> {
        if self.count == 0 {
            let KeyframeOptions { metric, standardize, white, .. } = self.options;
            self.scale = match frame {
                Frame::Features(_) => {
                    Scale::Features(FeatureSpace::new(metric == Metric::Cosine, standardize))
                }
                _ => Scale::Pictures(ValueRange::new(white)),
            };
        }
        Ok(match &mut self.scale {
            Scale::Features(space) => Descriptor::Features(space.read(&frame.planes()[0])?.into()),
            Scale::Pictures(range) => {
                let thumbnail = self.sampler.thumbnail(frame);
                range.observe(&thumbnail);
                Descriptor::Picture(Arc::new(thumbnail))
            }
        })
    }
}

/// The keyframes of a whole video. `timestamps`, like the option `weights`, has one for each frame.
pub fn keyframes(
    frames: &[Frame],
    k: Option<usize>,
    timestamps: Option<&[f64]>,
    options: &KeyframeOptions,
    run: &Run,
) -> Result<Keyframes> {
    let (count, weights) = (frames.len(), options.weights.as_deref());
    for (name, values) in [("timestamps", timestamps), ("weights", weights)] {
        if let Some(given) = values.map(<[f64]>::len).filter(|&given| given != count) {
            return Err(Error::input(format!("there are {given} {name} for {count} frames")));
        }
    }
    let mut summarizer = Summarizer::new(&KeyframeOptions { weights: None, ..options.clone() })?;
    for (index, &frame) in frames.iter().enumerate() {
        run.progress("reading frames", index as f64 / count as f64)?;
        let weight = weights.map_or(1.0, |weights| weights[index]);
        summarizer.push_weighted(frame, timestamps.map(|times| times[index]), weight)?;
    }
    summarizer.keyframes(k, run)
}
