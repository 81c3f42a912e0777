# Packs the Rust library and every crate that it needs into the package, so that a tarball made by
# `R CMD build` installs anywhere, offline. pkgbuild runs this by itself, and so does `cleanup`.
#
#     Rscript bindings/r/bootstrap.R [COPY OF THE PACKAGE]

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
package <- normalizePath(dirname(gsub("~+~", " ", script, fixed = TRUE)))
destination <- normalizePath(c(commandArgs(trailingOnly = TRUE), package)[1])
source(file.path(package, "tools", "cargo.R"))

without_tables <- function(manifest, names) {
  is_heading <- startsWith(manifest, "[")
  table <- c("", gsub("[][]", "", manifest[is_heading]))[cumsum(is_heading) + 1]
  manifest[!table %in% names]
}

credit <- function(folder) {
  manifest <- paste(readLines(file.path(folder, "Cargo.toml"), encoding = "UTF-8"), collapse = "\n")
  field <- function(name) {
    entry <- regmatches(manifest, regexpr(paste0("\n", name, ' = ("[^"]*"|\\[[^]]*\\])'), manifest))
    toString(gsub('"| ?<.*>', "", unlist(regmatches(entry, gregexpr('"[^"]*"', entry)))))
  }
  authors <- if (nzchar(field("authors"))) field("authors") else "its contributors"
  borrowed <- list.files(folder, "^COPYING\\.")
  paste0(
    field("name"), " ", field("version"), ": ", field("license"), "; by ", authors,
    if (length(borrowed)) paste("; parts under", toString(borrowed))
  )
}

checkout <- file.path(package, "..", "..")
if (is_checkout(checkout)) {
  crate <- file.path(tempdir(), "crate")
  dir.create(file.path(crate, ".cargo"), recursive = TRUE)
  sources <- c("Cargo.lock", "include", "src", "LICENSE-APACHE", "LICENSE-MIT")
  stopifnot(file.copy(file.path(checkout, sources), crate, recursive = TRUE))
  manifest <- readLines(file.path(checkout, "Cargo.toml"))
  setwd(crate)
  for_tests <- c("bench", "dev-dependencies", "profile.release.package")
  writeLines(without_tables(manifest, for_tests), "Cargo.toml")
  cargo("vendor", "--quiet", "--respect-source-config", "--versioned-dirs")
  settings <- c('source.crates-io.replace-with = "vendor"', 'source.vendor.directory = "vendor"')
  writeLines(settings, file.path(".cargo", "config.toml"))

  dir.create(file.path(destination, "inst"), showWarnings = FALSE)
  heading <- "tools/crate.tar.xz holds these Rust crates, unchanged, with any licence files of theirs.\n"
  credits <- vapply(list.files("vendor", full.names = TRUE), credit, "")
  writeLines(c(heading, credits), file.path(destination, "inst", "COPYRIGHTS"), useBytes = TRUE)
  setwd("..")
  archive <- file.path(destination, "tools", "crate.tar.xz")
  stopifnot(system2("tar", c("-cJf", "crate.tar.xz", "crate")) == 0)
  stopifnot(file.copy("crate.tar.xz", archive, overwrite = TRUE))
}
