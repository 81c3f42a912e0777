# Builds the Rust library and leaves it in src/, the working directory, as librepsel.a.
set -e

if [ -z "$REPSEL_STATIC_LIBRARY" ]; then
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    if ! command -v cargo >/dev/null; then
        echo "Building repsel needs cargo; install Rust from https://rustup.rs" >&2
        exit 1
    fi
    rustc --version
    # In a checkout, crate/ holds links, and this leads to its root. A tarball holds real files.
    root=$(cd -P crate/src/.. && pwd)
    # Under its own name, the link would be a second repsel to those who depend on the repository.
    [ -f "$root/Cargo.toml" ] || cp -p crate/manifest.toml "$root/Cargo.toml"
    (cd "$root" && cargo build --release --locked)
    built=$(cd "$root" && cd "${CARGO_TARGET_DIR:-target}" && pwd)
    REPSEL_STATIC_LIBRARY=$built/$CARGO_BUILD_TARGET/release/librepsel.a
fi
cp "$REPSEL_STATIC_LIBRARY" librepsel.a
rm -rf crate/target
