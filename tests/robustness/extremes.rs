//! Values at the ends of the range of f64, among them those that random calls once tripped on.

use repsel::data::Matrix;
use repsel::run::Run;
use repsel::select::select;
use repsel::video::{Frame, KeyframeOptions, keyframes};

#[test]
fn values_too_small_to_scale_are_refused() {
    for values in [vec![1e-320, 0.0, 0.0, 7e-320], vec![1.0, 3e-320, 1.0, 7e-320]] {
        let x = Matrix::from_rows(&values, 2, 2).unwrap();
        let error = select(x, None, &Default::default(), &Run::new()).unwrap_err();
        assert!(error.to_string().contains("differ by less than 1e-300"));
    }
}

#[test]
fn a_slice_of_columns_ignores_the_infinite_values_beside_it() {
    let mut rng = fastrand::Rng::with_seed(0);
    let clean: Vec<f64> = (0..90).map(|_| rng.f64()).collect();
    let wide: Vec<f64> = clean.chunks(3).flat_map(|row| [&[f64::INFINITY], row].concat()).collect();
    let picks = |x| select(x, Some(5), &Default::default(), &Run::new()).map(|found| found.indices);
    let columns = |first| Matrix::strided(&wide, first, [30, 3], [4, 1]).unwrap();
    assert_eq!(
        picks(columns(1)).unwrap(),
        picks(Matrix::from_rows(&clean, 30, 3).unwrap()).unwrap()
    );
    assert!(
        picks(columns(0)).unwrap_err().to_string().contains("infinite value at row 0, column 0")
    );
}

#[test]
fn a_still_stream_has_one_keyframe_at_any_radius() {
    let values = vec![1.0, 2.0];
    let frames: Vec<_> = (0..20).map(|_| Frame::features(&values).unwrap()).collect();
    for radius in [5e-324, 1e308] {
        let options = KeyframeOptions { radius, ..Default::default() };
        assert_eq!(keyframes(&frames, None, None, &options, &Run::new()).unwrap().indices.len(), 1);
    }
}
