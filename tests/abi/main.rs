//! The C interface, as C and C++ callers meet it.
//!
//! After a change to the interface, refresh the header, the snapshots and the fixture with
//! `REPSEL_UPDATE=1 INSTA_UPDATE=always cargo test --release --test abi -- --test-threads=1`.

mod fixture;
mod header;
#[cfg(unix)]
mod programs;
mod version;

/// Whether the tests are to rewrite the generated files that they check.
fn is_update() -> bool {
    std::env::var_os("REPSEL_UPDATE").is_some()
}
