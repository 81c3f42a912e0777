//! The forms in which frames arrive, and the ones that are refused.

use repsel::data::{Elements, Matrix};
use repsel::run::{Result, Run};
use repsel::video::{Format, Frame, KeyframeOptions, Summarizer, keyframes};

use crate::clips::{
    Clip, HEIGHT, Picture, WIDTH, black, frame, once_each, picture, picture_of_size, summary,
};

const SHAPE: [usize; 2] = [HEIGHT, WIDTH];

fn clip() -> Clip {
    let mut clip = Clip::default();
    clip.hold(&black(), 10, None);
    [30, 5, 21].into_iter().enumerate().for_each(|(shot, length)| clip.pan(shot, length, 0.004));
    clip
}

/// The keyframes once each picture is converted, and viewed in that form.
fn indices<T>(convert: impl Fn(&Picture) -> T, view: impl Fn(&T) -> Result<Frame>) -> Vec<usize> {
    let converted: Vec<T> = clip().pictures.iter().map(convert).collect();
    summary(&converted.iter().map(|values| view(values).unwrap()).collect::<Vec<_>>(), None).indices
}

fn column_major<T>(pixels: &Picture, convert: impl Fn(u8) -> T) -> Vec<T> {
    let source =
        |at: usize| (at % HEIGHT * WIDTH + at / HEIGHT % WIDTH) * 3 + at / (HEIGHT * WIDTH);
    (0..pixels.len()).map(|at| convert(pixels[source(at)])).collect()
}

#[test]
fn every_order_of_channels_gives_the_same_keyframes() {
    let orders: [(Format, &[usize]); 3] =
        [(Format::Bgr, &[2, 1, 0]), (Format::Rgba, &[0, 1, 2, 3]), (Format::Bgra, &[2, 1, 0, 3])];
    for (format, order) in orders {
        let reorder = |pixels: &Picture| -> Picture {
            let channel = |pixel: &[u8], channel| pixel.get(channel).copied().unwrap_or(255);
            pixels
                .chunks(3)
                .flat_map(|pixel| order.iter().map(move |&c| channel(pixel, c)))
                .collect()
        };
        let found = indices(reorder, |values| Frame::packed(values, format, HEIGHT, WIDTH));
        assert_eq!(found, clip().keyframes(None).indices, "{format:?}");
    }
}

#[test]
fn every_layout_and_type_gives_the_same_keyframes() {
    let expected = clip().keyframes(None).indices;
    let (row, size) = (3 * WIDTH as isize, 3 * HEIGHT * WIDTH);
    let pad = |pixels: &Picture| pixels.chunks(3 * WIDTH).collect::<Vec<_>>().join(&[255; 7][..]);
    let padded = indices(pad, |v| Frame::strided(v, Format::Rgb, 0, SHAPE, [row + 7, 3, 1]));
    let reverse = |pixels: &Picture| pixels.iter().rev().copied().collect::<Picture>();
    let reversed =
        indices(reverse, |v| Frame::strided(v, Format::Rgb, size - 1, SHAPE, [-row, -3, -1]));
    let by_column = [1, HEIGHT as isize, (HEIGHT * WIDTH) as isize];
    let singles = indices(
        |pixels| column_major(pixels, |value| value as f32 / 255.0),
        |values| Frame::strided(values, Format::Rgb, 0, SHAPE, by_column),
    );
    let doubles = [1.0, 257.0].map(|factor| {
        indices(
            |pixels| column_major(pixels, |value| value as f64 * factor),
            |values| Frame::strided(values, Format::Rgb, 0, SHAPE, by_column),
        )
    });
    for found in [padded, reversed, singles].into_iter().chain(doubles) {
        assert_eq!(found, expected);
    }
}

#[test]
fn any_range_of_values_gives_the_keyframes_of_the_bytes() {
    fn converted<T>(change: impl Fn(u8) -> T) -> Vec<usize>
    where
        for<'a> &'a Vec<T>: Into<Elements<'a>>,
    {
        let convert = |pixels: &Picture| pixels.iter().map(|&x| change(x)).collect::<Vec<T>>();
        indices(convert, |values| Frame::packed(values, Format::Rgb, HEIGHT, WIDTH))
    }
    let found = [
        converted(|x| 4 * u16::from(x)),
        converted(|x| 8000 + 3 * u16::from(x)),
        converted(|x| 10 * i16::from(x) - 3000),
        converted(|x| (f32::from(x) / 255.0 - 0.45) / 0.225),
        converted(|x| 1e-12 * f64::from(x)),
        converted(|x| 1e9 + f64::from(x)),
    ];
    assert_eq!(found, [(); 6].map(|()| clip().keyframes(None).indices));
}

#[test]
fn hot_pixels_change_no_shot() {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut deep: Vec<Vec<u16>> = Vec::new();
    for pixels in &clip().pictures {
        let mut values: Vec<u16> = pixels.chunks(3).map(|pixel| 2 * u16::from(pixel[1])).collect();
        (values[100], values[WIDTH * rng.usize(6..HEIGHT) + rng.usize(..WIDTH)]) = (65535, 65535);
        deep.push(values);
    }
    let view = |values| Frame::packed(values, Format::Gray, HEIGHT, WIDTH).unwrap();
    let found = summary(&deep.iter().map(view).collect::<Vec<_>>(), None);
    assert_eq!(clip().shots_of(&found), once_each(0..3));
    assert_eq!(found.shot_starts, [0, 40, 45]);
}

#[test]
fn nv12_and_full_range_agree_with_planar_video_range() {
    let expected = indices(to_yuv420, |values| Frame::yuv420(values, HEIGHT, WIDTH));
    let interleave = |pixels: &Picture| {
        let planar = to_yuv420(pixels);
        let (y, chroma) = planar.split_at(HEIGHT * WIDTH);
        let (u, v) = chroma.split_at(chroma.len() / 2);
        [y.to_vec(), u.iter().zip(v).flat_map(|(&u, &v)| [u, v]).collect()].concat()
    };
    assert_eq!(indices(interleave, |values| Frame::nv12(values, HEIGHT, WIDTH)), expected);
    let expand = |pixels: &Picture| -> Vec<f32> {
        to_yuv420(pixels).iter().map(|&x| (f32::from(x) - 16.0) * 255.0 / 219.0).collect()
    };
    assert_eq!(indices(expand, |values| Frame::yuv420(values, HEIGHT, WIDTH)), expected);
}

fn to_yuv420(pixels: &Picture) -> Picture {
    let plane = |step: usize, offset: f64, weights: [f64; 3]| {
        let places = (0..HEIGHT * WIDTH).filter(move |at| at / WIDTH % step + at % step == 0);
        let mix =
            move |at: usize| (0..3).map(|c| weights[c] * pixels[3 * at + c] as f64).sum::<f64>();
        places.map(move |at| (offset + mix(at)).round() as u8)
    };
    let luma = plane(1, 16.0, [0.257, 0.504, 0.098]);
    let chroma = [[-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]].map(|w| plane(2, 128.0, w));
    luma.chain(chroma.into_iter().flatten()).collect()
}

#[test]
fn grey_and_yuv_cover_the_same_shots() {
    let green = |pixels: &Picture| pixels.chunks(3).map(|pixel| pixel[1]).collect::<Picture>();
    let grey = indices(green, |values| Frame::packed(values, Format::Gray, HEIGHT, WIDTH));
    let yuv = indices(to_yuv420, |values| Frame::yuv420(values, HEIGHT, WIDTH));
    let shots = clip().shots;
    for found in [grey, yuv] {
        assert_eq!(found.iter().map(|&index| shots[index]).collect::<Vec<_>>(), once_each(0..3));
    }
}

#[test]
fn a_change_of_size_or_format_is_no_cut() {
    let sizes = [(48, 64), (135, 241), (32, 48)];
    let pictures = sizes.map(|(height, width)| picture_of_size(0, 0.0, height, width));
    let yuv = to_yuv420(&picture(0, 0.0));
    let mut frames = vec![Frame::yuv420(&yuv, HEIGHT, WIDTH).unwrap(); 20];
    for (pixels, (height, width)) in pictures.iter().zip(sizes) {
        frames.extend([Frame::packed(pixels, Format::Rgb, height, width).unwrap(); 20]);
    }
    assert_eq!(summary(&frames, None).counts, [80]);
}

#[test]
fn a_small_sharp_picture_looks_the_same_at_twice_the_size() {
    let blocks = |zoom: usize| -> Picture {
        let is_light = |at: usize| (at / (WIDTH * zoom) / (8 * zoom) + at / (8 * zoom)) % 2 == 1;
        (0..HEIGHT * WIDTH * zoom * zoom).map(|at| if is_light(at) { 220 } else { 40 }).collect()
    };
    let pictures = [1, 2].map(|zoom| (blocks(zoom), zoom));
    let frames = pictures.each_ref().map(|(pixels, zoom)| {
        [Frame::packed(pixels, Format::Gray, HEIGHT * zoom, WIDTH * zoom).unwrap(); 20]
    });
    assert_eq!(summary(&frames.concat(), None).counts, [40]);
}

#[test]
fn one_pixel_is_a_frame() {
    let values = [[90u8], [200]];
    let frames = values.each_ref().map(|v| [Frame::packed(&v[..], Format::Gray, 1, 1).unwrap(); 9]);
    assert_eq!(summary(&frames.concat(), None).counts, [9, 9]);
}

#[test]
fn white_sets_what_is_too_faint_to_count() {
    let clip = clip();
    let count = |white: f64| {
        let options = KeyframeOptions { white: Some(white), ..KeyframeOptions::default() };
        keyframes(&clip.frames(), None, None, &options, &Run::new()).unwrap().indices.len()
    };
    assert_eq!([255.0, 65535.0].map(count), [3, 1]);
}

#[test]
fn a_bad_frame_is_named_and_leaves_no_trace() {
    let pixels = picture(0, 0.0);
    let mut summarizer = Summarizer::new(&KeyframeOptions::default()).unwrap();
    summarizer.push(frame(&pixels), None).unwrap();
    let mut refusal = |frame: Result<Frame>, time| {
        frame.and_then(|frame| summarizer.push(frame, time)).unwrap_err().message(1)
    };
    let mut values = vec![0.5; 600 * 700];
    values[601] = f64::NAN;
    assert_eq!(
        refusal(Frame::packed(&values, Format::Gray, 700, 600), None),
        "frame 2 has NaN or a missing value at row 2, column 2"
    );
    values[550] = f64::INFINITY;
    assert_eq!(
        refusal(Matrix::strided(&values, 0, [600, 700], [1, 600]).map(Frame::Gray), None),
        "frame 2 has an infinite value at row 551, column 1"
    );
    assert_eq!(refusal(Frame::packed(&pixels, Format::Rgb, 0, 5), None), "frame 2 is empty");
    assert_eq!(
        refusal(Ok(frame(&pixels)), Some(f64::NAN)),
        "the timestamp of frame 2 is NaN; it must be finite"
    );
    assert_eq!(
        refusal(Frame::features(&[1.0]), None),
        "frame 2 is a feature vector; the others are pictures"
    );
    assert!(refusal(Frame::packed(&pixels, Format::Rgba, HEIGHT, WIDTH), None).contains("not fit"));
    assert!(refusal(Frame::yuv420(&pixels, usize::MAX, 9), None).contains("overflows"));
    assert_eq!(summarizer.keyframes(None, &Run::new()).unwrap().counts, [1]);
}

#[test]
fn a_bad_request_names_its_cause() {
    let refusal = |frames: &[Frame], k, times, options: &KeyframeOptions| {
        keyframes(frames, k, times, options, &Run::new()).unwrap_err().to_string()
    };
    let defaults = KeyframeOptions::default();
    let [short, long] = [&[1.0][..], &[1.0, 2.0]].map(|row| Frame::features(row).unwrap());
    for k in [0, 3] {
        let expected = format!("k is {k}; it must be from 1 to 2, the number of frames");
        assert_eq!(refusal(&[short; 2], Some(k), None, &defaults), expected);
    }
    assert!(refusal(&[], None, None, &defaults).starts_with("there are no frames"));
    assert!(refusal(&[short; 3], None, Some(&[0.0; 2]), &defaults).contains("2 timestamps for 3"));
    assert!(refusal(&[short, long], None, None, &defaults).contains("frame 1 has 2 features"));
    let cramped = KeyframeOptions { capacity: 2, ..KeyframeOptions::default() };
    assert!(refusal(&[short], None, None, &cramped).contains("'capacity' must be from 16"));
    let huge = Frame::Features(Matrix::strided(&[0.0][..], 0, [1, 1 << 45], [0, 0]).unwrap());
    assert!(refusal(&[huge], None, None, &defaults).contains("more memory than is free"));
}
