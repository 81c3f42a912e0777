//! The handle that takes frames, and the one-call form.

use super::Frame;
use super::gauge::Gauge;
use super::moment::Look;
use super::store::Store;
use super::summary::{Keyframes, summarize};
use super::thumbnail::{likely_white, thumbnail};
use super::timeline::Timeline;
use super::vectors::Vectors;
use super::window::REACH;
use crate::data::Elements;
use crate::run::{Bounds, Error, Options, Result, Run, memory, options};

const CAPACITY: Bounds =
    Bounds { text: "from 16 to 65536", contains: |x| (16.0..=65536.0).contains(&x) };

options! {
    /// The options of [`Summarizer`] and [`keyframes`].
    pub struct KeyframeOptions {
        /// Scales the distance within which frames of one scene are near-duplicates. A lower value
        /// gives more keyframes.
        radius: f64 = 1.0 => Bounds::POSITIVE,
        /// The most frames that are remembered, and so the largest k.
        capacity: usize = 4096 => CAPACITY,
        /// The value of a white pixel. Unset, it is 255 for bytes; for floating point, the first of
        /// 1, 255, 1023, 4095 and 65535 that is at least half the largest value so far.
        white: Option<f64> = None => Bounds::POSITIVE,
    }
}

/// Takes a video one frame at a time, in bounded memory, and gives its keyframes at any time.
#[derive(Clone, Debug)]
pub struct Summarizer {
    options: KeyframeOptions,
    /// Present if the stream is of the caller's features.
    vectors: Option<Vectors>,
    /// The largest floating-point pixel so far.
    peak: f64,
    timeline: Timeline,
    store: Store,
}

impl Summarizer {
    /// A summariser that has seen no frame.
    pub fn new(options: &KeyframeOptions) -> Result<Self> {
        options.validate()?;
        let (timeline, store) = (Timeline::default(), Store::new(options.capacity));
        Ok(Self { options: options.clone(), vectors: None, peak: 0.0, timeline, store })
    }

    /// The number of frames pushed.
    pub fn count(&self) -> usize {
        self.timeline.len()
    }

    /// Takes the next frame. Its timestamp, by default its index, is only handed back. Pictures may
    /// change size and format along the way. A frame that is refused leaves no trace.
    pub fn push(&mut self, frame: Frame, timestamp: Option<f64>) -> Result<()> {
        let index = self.count();
        let timestamp = timestamp.unwrap_or(index as f64);
        if !timestamp.is_finite() {
            let text = format!("the timestamp of frame # is {timestamp}; it must be finite");
            return Err(Error::input(text).at(&[index]));
        }
        let look = self.read(frame, index)?;
        if let Some(verdict) = self.timeline.push(look, timestamp, self.gauge()) {
            self.store.add(verdict);
        }
        Ok(())
    }

    /// The keyframes so far: as many as the video calls for, or exactly `k`.
    pub fn keyframes(&self, k: Option<usize>, run: &Run) -> Result<Keyframes> {
        self.check_count(k)?;
        let mut store = self.store.clone();
        self.timeline.waiting(self.gauge()).for_each(|verdict| store.add(verdict));
        summarize(store, self.gauge(), k, &self.options, run)
    }

    fn check_count(&self, k: Option<usize>) -> Result<()> {
        let (count, capacity) = (self.count(), self.options.capacity);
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

    fn read(&mut self, frame: Frame, index: usize) -> Result<Look> {
        let is_vector = matches!(frame, Frame::Features(_));
        if index > 0 && is_vector != self.vectors.is_some() {
            let [this, others] = match is_vector {
                true => ["a feature vector", "pictures"],
                false => ["a picture", "feature vectors"],
            };
            return Err(
                Error::input(format!("frame # is {this}; the others are {others}")).at(&[index])
            );
        }
        let Frame::Features(matrix) = frame else {
            self.peak = self.peak.max(frame.check(index)?);
            self.vectors = None;
            return Ok(thumbnail(&frame, |elements| self.white(elements)));
        };
        // Each time the frames held double, there must be room for them to double again.
        if index == 0 || (index.is_power_of_two() && index < self.options.capacity + 2 * REACH) {
            let size = [index + 1, matrix.rows(), matrix.cols()];
            memory::ensure::<f64>(&size, "keeping the feature vectors")?;
        }
        frame.check(index)?;
        self.vectors.get_or_insert_default().read(&matrix)
    }

    fn white(&self, elements: Elements) -> f64 {
        self.options.white.unwrap_or_else(|| match elements {
            Elements::U8(_) => 255.0,
            _ => likely_white(self.peak),
        })
    }

    fn gauge(&self) -> Gauge {
        let variance = self.vectors.as_ref().map(Vectors::variance);
        variance.map_or(Gauge::Pictures, |variance| Gauge::Vectors { variance })
    }
}

/// The keyframes of a whole video. `timestamps` has one for each frame.
pub fn keyframes(
    frames: &[Frame],
    k: Option<usize>,
    timestamps: Option<&[f64]>,
    options: &KeyframeOptions,
    run: &Run,
) -> Result<Keyframes> {
    if let Some(given) = timestamps.map(<[f64]>::len).filter(|&given| given != frames.len()) {
        let count = frames.len();
        return Err(Error::input(format!("there are {given} timestamps for {count} frames")));
    }
    let mut summarizer = Summarizer::new(options)?;
    for (index, &frame) in frames.iter().enumerate() {
        run.progress("reading frames", index as f64 / frames.len() as f64)?;
        summarizer.push(frame, timestamps.map(|times| times[index]))?;
    }
    summarizer.keyframes(k, run)
}
