//! `keyframes` on videos that FFmpeg makes: four shots of 20 frames.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Scratch, list};

const SHOT: usize = 20;
const SIZE: [usize; 2] = [160, 120];

impl Scratch {
    #[track_caller]
    fn ffmpeg(&self, line: &str) -> Vec<u8> {
        let mut command = Command::new("ffmpeg");
        command.args(["-nostdin", "-v", "error"]).args(line.split(' ')).current_dir(self.path());
        let output = command.output().expect("these tests need ffmpeg");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// Adds a video. A bar that moves along its top makes each frame unlike the next.
    fn with_clip(self, filters: &str, output: &str) -> Self {
        let shots = ["smptebars", "testsrc2", "rgbtestsrc", "mandelbrot"];
        let source = |name| format!("{name}=s=160x120:r=10,trim=end_frame={SHOT}[{name}];");
        let (sources, names) =
            (shots.map(source).concat(), shots.map(|name| format!("[{name}]")).concat());
        let bar = "color=white:s=6x12:r=10[bar];[shots][bar]overlay=x=mod(t*60\\,150):shortest=1";
        let graph = format!("{sources}{names}concat=n=4[shots];{bar},format=yuv420p{filters}");
        self.ffmpeg(&format!("-filter_complex {graph} -fps_mode passthrough {output}"));
        self
    }

    fn gray_frames(&self, name: &str) -> Vec<u8> {
        self.ffmpeg(&format!("-i {name} -fps_mode passthrough -pix_fmt gray -f rawvideo -"))
    }

    fn size_of(&self, jpeg: &str) -> String {
        let ppm = self.ffmpeg(&format!("-i {jpeg} -c:v ppm -f image2pipe -"));
        String::from_utf8_lossy(&ppm).lines().nth(1).unwrap().into()
    }
}

fn shots_of(found: &Value) -> Vec<usize> {
    list::<usize>(&found["indices"]).iter().map(|index| index / SHOT).collect()
}

#[test]
fn each_picture_is_the_frame_that_it_is_named_for() {
    let encodings = [
        ("a.mp4", "-g 7 -bf 3 -x264-params open-gop=1"),
        ("a.mkv", "-g 7 -output_ts_offset 5 -pix_fmt yuv420p10le"),
        ("a.ts", "-g 7"),
        ("a.h264", "-g 7"),
        ("a.avi", "-q:v 2"),
    ];
    for (name, encoding) in encodings {
        let scratch = Scratch::new().with_clip("", &format!("{encoding} {name}"));
        let found = scratch.json(&format!("keyframes {name} -k 4 --out out"));
        assert_eq!(shots_of(&found), [0, 1, 2, 3], "{name}");
        assert_eq!(found["shot_starts"], json!([0, 20, 40, 60]), "{name}");
        let frames = scratch.gray_frames(name);
        for (place, index) in list::<usize>(&found["indices"]).into_iter().enumerate() {
            let picture = scratch.gray_frames(found["files"][place].as_str().unwrap());
            assert_eq!(picture.len(), SIZE[0] * SIZE[1]);
            let error = |frame: &[u8]| -> u32 {
                frame.iter().zip(&picture).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum()
            };
            let nearest =
                frames.chunks(picture.len()).enumerate().min_by_key(|(_, frame)| error(frame));
            assert_eq!(nearest.unwrap().0, index, "{name}");
        }
    }
}

#[test]
fn timestamps_are_true_at_a_varying_rate() {
    // Frame n is shown at n² / 10 seconds.
    let scratch = Scratch::new().with_clip(",setpts=N*N/10/TB", "-enc_time_base 1:1000 a.mkv");
    let printed = scratch.stdout("keyframes a.mkv -k 6");
    assert!(printed.starts_with("index,timestamp,count\n") && printed.lines().count() == 7);
    for line in printed.lines().skip(1) {
        let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        assert!((cells[1] - cells[0] * cells[0] / 10.0).abs() < 2e-3, "{line}");
    }
}

#[test]
fn pictures_have_square_pixels_and_a_sheet() {
    let scratch = Scratch::new().with_clip(",setsar=2", "a.mp4");
    let found = scratch.json("keyframes a.mp4 -k 4 --out out");
    assert_eq!(scratch.size_of(found["files"][0].as_str().unwrap()), "320 120");
    assert_eq!(scratch.size_of("out/a-sheet.jpg"), "658 314");
}

#[test]
fn weights_draw_the_keyframes() {
    let weights: String =
        (0..4 * SHOT).map(|frame| format!("{}\n", u8::from(frame / SHOT == 2))).collect();
    let scratch = Scratch::new().with_clip("", "a.mp4").with("weights.txt", weights);
    assert_eq!(shots_of(&scratch.json("keyframes a.mp4 -k 1 --weights weights.txt")), [2]);
    scratch.fails("keyframes a.mp4 --weights 1,2", 1, "2 weights for 80 frames");
}

#[test]
fn nothing_is_overwritten_unasked() {
    let scratch = Scratch::new().with_clip("", "a.mp4");
    let found = scratch.json("keyframes a.mp4 --out .");
    let last = found["files"].as_array().unwrap().last().unwrap().as_str().unwrap();
    let scratch = scratch.with(last, "mine");
    scratch.fails("keyframes a.mp4 --out .", 1, "a-sheet.jpg exists");
    fs::remove_file(scratch.path().join("a-sheet.jpg")).unwrap();
    scratch.fails("keyframes a.mp4 --out .", 1, "--force");
    assert_eq!(fs::read(scratch.path().join(last)).unwrap(), b"mine");
    scratch.stdout("keyframes a.mp4 --out . --force");
    assert_eq!(scratch.size_of(last), "160 120");
}

#[cfg(unix)]
#[test]
fn odd_names_are_only_names() {
    let scratch = Scratch::new().with_clip("", "a.mp4");
    for name in ["-i 'my' \"clip\" $x %d;.mp4", "concat:a.mp4|a.mp4"] {
        fs::copy(scratch.path().join("a.mp4"), scratch.path().join(name)).unwrap();
        let arguments = ["keyframes", "--json", "-k", "4", "--out=-o %d", "--", name];
        let output = scratch.command(&arguments).output().unwrap();
        let found: Value = serde_json::from_slice(&output.stdout).expect(name);
        assert_eq!(shots_of(&found), [0, 1, 2, 3]);
        assert!(scratch.path().join(found["files"][3].as_str().unwrap()).is_file());
    }
}

#[test]
fn faults_are_named() {
    let scratch = Scratch::new().with_clip("", "-movflags faststart a.mp4").with("b.mp4", "text");
    scratch.ffmpeg("-f lavfi -i sine=d=1 sound.wav");
    scratch.fails("keyframes absent.mp4", 1, "absent.mp4");
    scratch.fails("keyframes .", 1, "not a video file");
    scratch.fails("keyframes b.mp4", 1, "FFmpeg cannot read it");
    scratch.fails("keyframes sound.wav", 1, "no video stream");
    scratch.fails("keyframes a.mp4 -k 81", 1, "k is 81");

    let output =
        scratch.command(&["keyframes", "a.mp4"]).env("PATH", scratch.path()).output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("apt install ffmpeg"));

    let whole = fs::read(scratch.path().join("a.mp4")).unwrap();
    let output = scratch.with("cut.mp4", &whole[..whole.len() * 3 / 4]).run("keyframes cut.mp4");
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("may be damaged"));
}
