//! The C interface, as C and C++ callers meet it.
//!
//! After a change to the interface, refresh the header, the snapshots and the fixture with
//! `REPSEL_UPDATE=1 INSTA_UPDATE=always cargo test --release --test abi`.

mod header;
#[cfg(unix)]
mod programs;
