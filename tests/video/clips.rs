//! Generated footage whose shots are known.

use repsel::run::Run;
use repsel::video::{Format, Frame, KeyframeOptions, Keyframes, keyframes};

pub const HEIGHT: usize = 24;
pub const WIDTH: usize = 32;

/// Packed RGB.
pub type Picture = Vec<u8>;

/// A smooth random landscape, seen from `pan` picture widths along it.
pub fn picture_of_size(shot: usize, pan: f64, height: usize, width: usize) -> Picture {
    let mut rng = fastrand::Rng::with_seed(shot as u64);
    let mut between = |low: f64, high: f64| low + (high - low) * rng.f64();
    let tint: [f64; 3] = std::array::from_fn(|_| between(90.0, 160.0));
    let waves: [[f64; 3]; 4] = std::array::from_fn(|_| [(); 3].map(|()| between(-12.0, 12.0)));
    let pixel = |place: usize| {
        let y = ((place / width) as f64 + 0.5) / height as f64;
        let x = ((place % width) as f64 + 0.5) / width as f64 + pan;
        let waves = waves.map(|[across, down, phase]| 22.0 * (across * x + down * y + phase).sin());
        [0, 1, 2].map(|channel| (tint[channel] + waves.iter().sum::<f64>() - waves[channel]) as u8)
    };
    (0..height * width).flat_map(pixel).collect()
}

pub fn picture(shot: usize, pan: f64) -> Picture {
    picture_of_size(shot, pan, HEIGHT, WIDTH)
}

pub fn black() -> Picture {
    vec![0; HEIGHT * WIDTH * 3]
}

/// Frames, and the shot of each. Black and most of a transition belong to none.
#[derive(Default)]
pub struct Clip {
    pub pictures: Vec<Picture>,
    pub shots: Vec<Option<usize>>,
}

impl Clip {
    /// Slowly panning shots of these lengths, numbered from `first`.
    pub fn of_shots(first: usize, lengths: &[usize]) -> Self {
        let mut clip = Self::default();
        lengths.iter().zip(first..).for_each(|(&length, shot)| clip.pan(shot, length, 0.002));
        clip
    }

    pub fn push(&mut self, picture: Picture, shot: Option<usize>) {
        self.pictures.push(picture);
        self.shots.push(shot);
    }

    pub fn pan(&mut self, shot: usize, length: usize, speed: f64) {
        (0..length).for_each(|time| self.push(picture(shot, time as f64 * speed), Some(shot)));
    }

    pub fn hold(&mut self, picture: &Picture, length: usize, shot: Option<usize>) {
        (0..length).for_each(|_| self.push(picture.clone(), shot));
    }

    /// Dissolves from the last frame to `target`, the first of `shot`.
    pub fn blend_to(&mut self, target: &Picture, length: usize, shot: Option<usize>) {
        let (source, before) = (self.pictures.last().unwrap().clone(), *self.shots.last().unwrap());
        for step in 1..=length {
            let share = step as f64 / (length + 1) as f64;
            let mix = |(&a, &b): (&u8, &u8)| ((1.0 - share) * a as f64 + share * b as f64) as u8;
            let label = before.filter(|_| share < 0.25).or(shot.filter(|_| share > 0.75));
            self.push(source.iter().zip(target).map(mix).collect(), label);
        }
    }

    pub fn with_noise(mut self, amplitude: i16) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        for value in self.pictures.iter_mut().flatten() {
            *value = (*value as i16 + rng.i16(-amplitude..=amplitude)).clamp(0, 255) as u8;
        }
        self
    }

    pub fn frames(&self) -> Vec<Frame<'_>> {
        self.pictures.iter().map(frame).collect()
    }

    pub fn keyframes(&self, k: Option<usize>) -> Keyframes {
        summary(&self.frames(), k)
    }

    /// The shot of each keyframe.
    pub fn shots_of(&self, keyframes: &Keyframes) -> Vec<Option<usize>> {
        keyframes.indices.iter().map(|&index| self.shots[index]).collect()
    }
}

pub fn frame(picture: &Picture) -> Frame<'_> {
    Frame::packed(picture, Format::Rgb, HEIGHT, WIDTH).unwrap()
}

pub fn summary(frames: &[Frame], k: Option<usize>) -> Keyframes {
    let found = keyframes(frames, k, None, &KeyframeOptions::default(), &Run::new()).unwrap();
    assert_consistent(&found, frames.len());
    found
}

pub fn once_each(shots: impl IntoIterator<Item = usize>) -> Vec<Option<usize>> {
    shots.into_iter().map(Some).collect()
}

/// What holds of any result for `count` frames.
pub fn assert_consistent(keyframes: &Keyframes, count: usize) {
    let assignments: Vec<usize> = keyframes.assignments().collect();
    assert_eq!(assignments.len(), count);
    assert!(keyframes.indices.is_sorted_by(|a, b| a < b));
    for (position, &index) in keyframes.indices.iter().enumerate() {
        assert_eq!(assignments[index], position, "a keyframe stands for itself");
        let assigned = assignments.iter().filter(|&&other| other == position).count();
        assert_eq!(keyframes.counts[position], assigned);
    }
    assert!(keyframes.shot_starts[0] == 0 && keyframes.shot_starts.is_sorted_by(|a, b| a < b));
    assert!(keyframes.shot_starts.iter().all(|&start| start < count));
    assert!(keyframes.scores.iter().all(|&score| score >= 0.0));
    assert!((keyframes.scores.iter().sum::<f64>() - 1.0).abs() < 1e-9);
}
