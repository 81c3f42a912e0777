//! Every real type of `.npy` file, in either order, reads as the same numbers do from CSV.

use repsel::f16;

use crate::{COLS, ROWS, Scratch, values};

fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

#[test]
fn types_and_orders_agree() {
    type Encode = fn(f64) -> Vec<u8>;
    // Unsigned values are shifted, which changes no distance.
    let types: [(&str, Encode); 11] = [
        ("<f8", |x| x.to_le_bytes().into()),
        (">f8", |x| x.to_be_bytes().into()),
        ("<f4", |x| (x as f32).to_le_bytes().into()),
        ("<f2", |x| f16::from_f64(x).to_le_bytes().into()),
        (">f2", |x| f16::from_f64(x).to_be_bytes().into()),
        ("<i8", |x| (x as i64).to_le_bytes().into()),
        (">i4", |x| (x as i32).to_be_bytes().into()),
        ("<i2", |x| (x as i16).to_le_bytes().into()),
        ("|i1", |x| (x as i8).to_le_bytes().into()),
        ("<u2", |x| ((x + 40_000.0) as u16).to_le_bytes().into()),
        ("|u1", |x| vec![(x + 100.0) as u8]),
    ];
    let whole: Vec<f64> = values().iter().map(|value| 8.0 * value).collect();
    let csv: String = whole.chunks(COLS).map(|x| format!("{},{},{}\n", x[0], x[1], x[2])).collect();
    let expected = Scratch::new().with("x", csv).json("prototypes x -k 5");
    for (descr, encode) in types {
        for is_fortran in [false, true] {
            let entry =
                |at: usize| whole[if is_fortran { at % ROWS * COLS + at / ROWS } else { at }];
            let data: Vec<u8> = (0..ROWS * COLS).map(entry).flat_map(encode).collect();
            let shape = if is_fortran { "(30, 3)" } else { "(30, 1, 3)" };
            let found = Scratch::new()
                .with("x", npy(descr, is_fortran, shape, &data))
                .json("prototypes x -k 5");
            assert_eq!(found["indices"], expected["indices"], "{descr}");
            let [cost, expected] = [&found, &expected].map(|json| json["cost"].as_f64().unwrap());
            assert!((cost / expected - 1.0).abs() < 1e-9, "{descr}");
        }
    }
}

#[test]
fn images_match_across_orders() {
    let scratch = Scratch::new()
        .with("c", npy("|u1", false, "(2, 2, 2)", &[1, 2, 3, 4, 5, 6, 7, 8]))
        .with("f", npy("|u1", true, "(2, 2, 2)", &[1, 5, 3, 7, 2, 6, 4, 8]));
    assert_eq!(scratch.json("deduplicate c --reference f")["matches"], serde_json::json!([0, 1]));
}

#[test]
fn labels_and_weights_may_be_arrays() {
    let array = |data: &[u8]| npy("|u1", false, "(4,)", data);
    let scratch = Scratch::new()
        .with("x", array(&[1, 1, 5, 6]))
        .with("w", array(&[1, 2, 1, 1]))
        .with("y", array(&[0, 0, 0, 1]));
    assert_eq!(scratch.stdout("deduplicate x --weights w"), "index\n1\n2\n3\n");
    assert_eq!(scratch.stdout("prototypes x --labels y --per-class 0,1"), "index,weight\n3,4\n");
}

#[test]
fn faults_are_named() {
    let cases = [
        (npy("<f8", false, "(2, 2)", &[0; 31]), "cut short: 31 of 32 bytes"),
        (npy("<f8", false, "(0, 2)", &[]), "holds no samples"),
        (npy("<c8", false, "(1,)", &[0; 8]), "save real numbers"),
        (npy("|O", false, "(1,)", &[0; 8]), "save real numbers"),
        (npy("<f8", false, "(1, 1)", &f64::NAN.to_le_bytes()), "at row 0, column 0"),
        (b"\x93NUMPY\x01\x00\x76\x00{".to_vec(), "header is damaged"),
    ];
    for (content, message) in cases {
        Scratch::new().with("x.npy", content).fails("deduplicate x.npy", 1, message);
    }
}
