//! The streaming summariser, and the keyframes that it gives.

use std::mem::MaybeUninit;

use super::frame::repsel_frame;
use super::guard::guard;
use super::options::{repsel_options, run_only, settings, threads};
use super::pointers::{array, create, free, lend, output, required, store};
use super::status::repsel_status;
use crate::run::{Result, memory};
use crate::video::{Frame, Keyframes, Summarizer, keyframes};

/// Takes a video one frame at a time, in bounded memory.
pub struct repsel_summarizer {
    summarizer: Summarizer,
    threads: usize,
}

/// The keyframes of a video, in time order.
pub struct repsel_keyframes(Keyframes);

/// Makes a summariser. The options are `radius`, `capacity`, `metric`, `standardize`, `white` and
/// `threads`. They are copied, all but the progress callback.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_summarizer_new(
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_summarizer>>,
) -> repsel_status {
    create(out, || {
        let summarizer = Summarizer::new(&settings(options)?.0)?;
        Ok(repsel_summarizer { summarizer, threads: threads(options)?.unwrap_or(0) })
    })
}

/// Takes the next frame, on this thread. A NULL `timestamp` means the frame's index. Pictures may
/// change size and format along the way. A frame that is refused leaves no trace.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_summarizer_push(
    summarizer: Option<&mut repsel_summarizer>,
    frame: Option<&repsel_frame>,
    timestamp: Option<&f64>,
) -> repsel_status {
    repsel_summarizer_push_weighted(summarizer, frame, timestamp, 1.0)
}

/// Takes a frame that counts `weight` times. Keyframes are drawn to heavy frames. One of weight 0
/// is picked only when no other is left.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_summarizer_push_weighted(
    summarizer: Option<&mut repsel_summarizer>,
    frame: Option<&repsel_frame>,
    timestamp: Option<&f64>,
    weight: f64,
) -> repsel_status {
    guard(|| {
        let (handle, frame) = (required(summarizer, "summarizer")?, required(frame, "frame")?);
        handle.summarizer.push_weighted(frame.view()?, timestamp.copied(), weight)
    })
}

/// The number of frames pushed.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_summarizer_count(
    summarizer: Option<&repsel_summarizer>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| {
        store(count, required(summarizer, "summarizer")?.summarizer.count());
        Ok(())
    })
}

/// The keyframes so far: exactly `*k`, or as many as the video calls for if `k` is NULL. Pushing
/// may go on afterwards. `options` gives the progress callback, and may set `threads` anew.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_summarizer_keyframes(
    summarizer: Option<&repsel_summarizer>,
    k: Option<&usize>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_keyframes>>,
) -> repsel_status {
    create(out, || {
        let handle = required(summarizer, "summarizer")?;
        let run = run_only(options)?.with_threads(threads(options)?.unwrap_or(handle.threads));
        handle.summarizer.keyframes(k.copied(), &run).map(repsel_keyframes)
    })
}

/// Frees a summariser.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_summarizer_free(summarizer: Option<Box<repsel_summarizer>>) {
    free(summarizer);
}

/// The keyframes of `count` frames, in one call. `k` and `timestamps`, which has one for each
/// frame, may be NULL. The options are those of `repsel_summarizer_new`, and `weights`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_summarize(
    frames: *const repsel_frame,
    count: usize,
    k: Option<&usize>,
    timestamps: *const f64,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_keyframes>>,
) -> repsel_status {
    create(out, || {
        let (options, run) = settings(options)?;
        // SAFETY: the header's rule on arrays.
        let (frames, timestamps) = unsafe {
            let times = (!timestamps.is_null()).then(|| array(timestamps, count, "timestamps"));
            (array(frames, count, "frames")?, times.transpose()?)
        };
        memory::ensure::<Frame>(&[count], "the list of frames")?;
        let frames = frames.iter().map(repsel_frame::view).collect::<Result<Vec<_>>>()?;
        keyframes(&frames, k.copied(), timestamps, &options, &run).map(repsel_keyframes)
    })
}

/// Each keyframe's position among the frames pushed, rising.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_keyframes_indices(
    keyframes: Option<&repsel_keyframes>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(keyframes, "keyframes")?.0.indices, values, count))
}

/// The timestamp that each keyframe was pushed with.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_keyframes_timestamps(
    keyframes: Option<&repsel_keyframes>,
    values: Option<&mut MaybeUninit<*const f64>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(keyframes, "keyframes")?.0.timestamps, values, count))
}

/// The share of the SSDS row norms held by the frames that each keyframe stands for.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_keyframes_scores(
    keyframes: Option<&repsel_keyframes>,
    values: Option<&mut MaybeUninit<*const f64>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(keyframes, "keyframes")?.0.scores, values, count))
}

/// The number of frames that each keyframe stands for. They sum to the number pushed.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_keyframes_counts(
    keyframes: Option<&repsel_keyframes>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(keyframes, "keyframes")?.0.counts, values, count))
}

/// The stream, cut into runs of consecutive frames that share a keyframe: the length of each.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_keyframes_span_lengths(
    keyframes: Option<&repsel_keyframes>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(keyframes, "keyframes")?.0.span_lengths, values, count))
}

/// Each run's keyframe, as a position among the keyframes.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_keyframes_span_keyframes(
    keyframes: Option<&repsel_keyframes>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(keyframes, "keyframes")?.0.span_keyframes, values, count))
}

/// The first frame of each shot, from 0. Transitions and blank frames belong to the shot before.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_keyframes_shot_starts(
    keyframes: Option<&repsel_keyframes>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(keyframes, "keyframes")?.0.shot_starts, values, count))
}

/// Writes each frame's keyframe, as a position among the keyframes. `count` is the number of frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_keyframes_assignments(
    keyframes: Option<&repsel_keyframes>,
    out: *mut usize,
    count: usize,
) -> repsel_status {
    guard(|| {
        let keyframes = &required(keyframes, "keyframes")?.0;
        // SAFETY: the header's rule on arrays.
        let out = unsafe { output(out, count, keyframes.counts.iter().sum(), "out") }?;
        out.iter_mut().zip(keyframes.assignments()).for_each(|(out, keyframe)| *out = keyframe);
        Ok(())
    })
}

/// Frees keyframes.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_keyframes_free(keyframes: Option<Box<repsel_keyframes>>) {
    free(keyframes);
}
