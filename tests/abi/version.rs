//! The version is set in Cargo.toml. These files cannot read it there, so they repeat it.

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[test]
fn every_package_has_the_version_of_the_crate() {
    for (file, text) in [
        ("cli/Cargo.toml", format!("version = \"{VERSION}\"")),
        ("bindings/r/DESCRIPTION", format!("Version: {VERSION}")),
    ] {
        let is_there = std::fs::read_to_string(file).unwrap().lines().any(|line| line == text);
        assert!(is_there, "{file} must have the line `{text}`");
    }
}
