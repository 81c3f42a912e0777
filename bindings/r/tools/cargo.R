# Finds and runs cargo, for bootstrap.R and build-crate.R.

is_checkout <- function(folder) all(file.exists(file.path(folder, c("Cargo.toml", "include/repsel.h"))))

# Gives what cargo prints. A session started from the desktop often lacks its folder in PATH.
cargo <- function(..., advice = NULL) {
  homes <- c(Sys.getenv("CARGO_HOME"), file.path(Sys.getenv(c("USERPROFILE", "HOME")), ".cargo"))
  folders <- c(Sys.getenv("PATH"), file.path(homes[dir.exists(homes)], "bin"))
  Sys.setenv(PATH = paste(folders, collapse = .Platform$path.sep))
  if (!nzchar(Sys.which("cargo"))) {
    stop("building repsel needs cargo; install Rust from https://rustup.rs", call. = FALSE)
  }
  printed <- suppressWarnings(system2("cargo", c(...), stdout = TRUE))
  if (!is.null(attr(printed, "status"))) stop("cargo failed", advice, call. = FALSE)
  printed
}

# The target whose static library links into this R, where Rust builds for `host` by default.
rust_target <- function(host, platform = R.version$platform, compiler = Sys.getenv("R_COMPILED_BY")) {
  processors <- c(aarch64 = "aarch64", arm64 = "aarch64", x86_64 = "x86_64")
  processor <- processors[sub("-.*", "", platform)]
  if (grepl("mingw", platform)) {
    if (is.na(processor)) stop("on Windows repsel needs a 64-bit R", call. = FALSE)
    # Rtools is MinGW, with GCC or, on ARM, with LLVM. Rust's default there is MSVC.
    is_llvm <- processor == "aarch64" || grepl("clang", compiler)
    return(paste0(processor, "-pc-windows-", if (is_llvm) "gnullvm" else "gnu"))
  }
  if (is.na(processor)) host else sub("^[^-]*", processor, host)
}

# Builds the crate in the working directory, and gives the path of its static library.
build_crate <- function(target, host) {
  # Naming the host as the target would only move the build, and so repeat it. For another target,
  # a static library alone spares cargo the need for that target's linker.
  is_native <- target == host && !nzchar(Sys.getenv("CARGO_BUILD_TARGET"))
  messages <- cargo(
    if (is_native) "build" else c("rustc", "--lib", "--crate-type=staticlib", "--target", target),
    "--release", "--locked", "--message-format=json-render-diagnostics",
    advice = if (!is_native) paste("; this R needs: rustup target add", target)
  )
  paths <- regmatches(messages, regexpr('[^"]*librepsel\\.a(?=")', messages, perl = TRUE))
  gsub("\\\\", "/", paths[length(paths)], fixed = TRUE)
}
