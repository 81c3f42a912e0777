//! `prototypes` with `exclude`, `per_class`, `like` and rows that have no label.

use repsel::run::{Result, Run};
use repsel::select::prototypes::{Examples, PrototypeOptions, UNLABELED, prototypes};

use crate::Data;

fn picks(
    data: &Data,
    k: usize,
    labels: Option<&[usize]>,
    options: PrototypeOptions,
) -> Result<Vec<usize>> {
    let found = prototypes(data.matrix(), k, labels, &options, &Run::new())?;
    assert!((found.cost - data.cost(&found.indices)).abs() <= 1e-9 * found.cost);
    Ok(found.indices)
}

/// How many picks each of the eight clusters has.
fn counts(picks: &[usize]) -> [usize; 8] {
    std::array::from_fn(|cluster| picks.iter().filter(|&pick| pick % 8 == cluster).count())
}

#[test]
fn excluded_rows_are_served_but_never_picked() {
    for (count, k, kept) in [(400, 8, 3), (6000, 8, 3), (6000, 8, 301), (6000, 200, 3), (40, 14, 3)]
    {
        let data = Data::clusters(count, 6, 0);
        let exclude = (0..count).filter(|row| row % kept != 0).collect();
        let found =
            picks(&data, k, None, PrototypeOptions { exclude, ..Default::default() }).unwrap();
        assert!(found.len() == k && found.iter().all(|pick| pick % kept == 0));
        assert!(!counts(&found).contains(&0));
    }
}

#[test]
fn an_allowed_copy_stands_in_for_an_excluded_one() {
    let data = Data::from_fn(9, 1, |i, _| [0.0, 5.0, 9.0][i % 3]);
    let options = PrototypeOptions { exclude: vec![0, 1, 3], ..Default::default() };
    assert_eq!(picks(&data, 4, None, options).unwrap(), [2, 4, 6, 5]);
}

#[test]
fn each_class_gets_its_number_of_its_own_medoids() {
    let data = Data::clusters(400, 5, 1);
    let labels = Vec::from_iter(
        (0..400).map(|row| if row == 7 { 7 } else { [row % 8, UNLABELED][row % 8 / 7] }),
    );
    let with = |per_class: &[f64]| PrototypeOptions {
        per_class: Some(per_class.into()),
        ..Default::default()
    };
    let three = picks(&data, 0, Some(&labels), with(&[3.0])).unwrap();
    assert_eq!(counts(&three), [3, 3, 3, 3, 3, 3, 3, 1]);

    let options =
        PrototypeOptions { include: vec![9], ..with(&[1.0, 2.0, 0.0, 0.0, 0.0, 0.0, 4.0, 0.0]) };
    let listed = picks(&data, 7, Some(&labels), options).unwrap();
    assert_eq!((listed[0], counts(&listed)), (9, [1, 2, 0, 0, 0, 0, 4, 0]));
    let spread =
        |&row: &usize| (0..400).step_by(8).map(|other| data.distance(row, other)).sum::<f64>();
    let medoid = (0..400).step_by(8).min_by(|a, b| spread(a).total_cmp(&spread(b))).unwrap();
    assert!(listed.contains(&medoid));

    let error =
        |k, labels, per_class| picks(&data, k, labels, with(per_class)).unwrap_err().to_string();
    assert!(error(0, None, &[1.0]).contains("needs labels"));
    assert!(error(5, Some(&labels), &[1.0]).contains("comes to 8"));
    assert!(error(0, Some(&labels), &[1.0, 2.0]).contains("8 classes"));
    assert!(error(0, Some(&labels), &[1.5]).contains("whole"));
}

#[test]
fn a_second_round_of_labelling_covers_what_the_first_missed() {
    let data = Data::clusters(400, 5, 2);
    let labels = Vec::from_iter((0..400).map(|row| if row < 3 { row } else { UNLABELED }));
    let options = PrototypeOptions { include: vec![0, 1, 2], ..Default::default() };
    assert_eq!(counts(&picks(&data, 8, Some(&labels), options).unwrap()), [1; 8]);
}

#[test]
fn picks_resemble_the_examples_and_differ_from_each_other() {
    let data = Data::clusters(800, 5, 3);
    let like = |examples| PrototypeOptions { like: Some(examples), ..Default::default() };
    let found = picks(&data, 12, None, like(Examples::Indices(vec![2, 5]))).unwrap();
    assert!(counts(&found)[2] + counts(&found)[5] == 12 && counts(&found)[2].abs_diff(6) < 5);
    assert!(!found.contains(&2) && !found.contains(&5));
    let rows = Examples::Rows { values: data.rows(&[2, 5]).values, cols: 5 };
    assert_eq!(picks(&data, 12, None, like(rows)).unwrap(), found);

    let mut nearest = Vec::from_iter(0..800);
    let reach = |&row: &usize| data.distance(row, 2).min(data.distance(row, 5));
    nearest.sort_by(|a, b| reach(a).total_cmp(&reach(b)));
    let spacing = |rows: &[usize]| {
        let others = |a| rows.iter().filter(move |&&b| b != a);
        let gap = |&a: &usize| others(a).map(|&b| data.distance(a, b)).fold(f64::MAX, f64::min);
        rows.iter().map(gap).sum::<f64>()
    };
    assert!(spacing(&found) > 1.1 * spacing(&nearest[2..14]));
    assert_eq!(picks(&data, 800, None, like(Examples::Indices(vec![0]))).unwrap().len(), 800);
}
