//! The committed header is the one that the source gives.

use std::fs;

use crate::is_update;

const HEADER: &str = "include/repsel.h";

#[test]
fn header_matches_the_source() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs");
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    if is_update() {
        fs::write(HEADER, &generated).unwrap();
    }
    let is_current = fs::read(HEADER).unwrap() == generated;
    assert!(is_current, "{HEADER} is stale; run this test with REPSEL_UPDATE=1");
}
