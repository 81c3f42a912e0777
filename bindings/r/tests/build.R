# Rust's target for each kind of R. The argument is the package's folder.

source(file.path(commandArgs(trailingOnly = TRUE), "tools", "cargo.R"))

hosts <- read.table(header = TRUE, text = "
  r                           compiler rust                          target
  x86_64-pc-linux-gnu         gcc      x86_64-unknown-linux-gnu      x86_64-unknown-linux-gnu
  x86_64-conda-linux-gnu      gcc      x86_64-unknown-linux-gnu      x86_64-unknown-linux-gnu
  x86_64-pc-linux-musl        gcc      x86_64-alpine-linux-musl      x86_64-alpine-linux-musl
  aarch64-unknown-linux-gnu   gcc      aarch64-unknown-linux-gnu     aarch64-unknown-linux-gnu
  arm-unknown-linux-gnueabihf gcc      armv7-unknown-linux-gnueabihf armv7-unknown-linux-gnueabihf
  aarch64-apple-darwin20      clang    aarch64-apple-darwin          aarch64-apple-darwin
  aarch64-apple-darwin20      clang    x86_64-apple-darwin           aarch64-apple-darwin
  x86_64-apple-darwin17.0     clang    aarch64-apple-darwin          x86_64-apple-darwin
  x86_64-w64-mingw32          gcc      x86_64-pc-windows-msvc        x86_64-pc-windows-gnu
  x86_64-w64-mingw32          gcc      x86_64-pc-windows-gnu         x86_64-pc-windows-gnu
  x86_64-w64-mingw32          clang    x86_64-pc-windows-msvc        x86_64-pc-windows-gnullvm
  aarch64-w64-mingw32         clang    aarch64-pc-windows-msvc       aarch64-pc-windows-gnullvm
")
stopifnot(mapply(rust_target, hosts$rust, hosts$r, hosts$compiler) == hosts$target)

# On Windows, cargo's messages double each backslash.
cargo <- function(..., advice) {
  stopifnot(c("--crate-type=staticlib", "x86_64-pc-windows-gnu") %in% c(...))
  c('{"filenames":["C:\\\\my work\\\\target\\\\librepsel.a"],"fresh":true}', '{"success":true}')
}
found <- build_crate("x86_64-pc-windows-gnu", "x86_64-pc-windows-msvc")
stopifnot(identical(found, "C:/my work/target/librepsel.a"))
cat("Each host gets its target.\n")
