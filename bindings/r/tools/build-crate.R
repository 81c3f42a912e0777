# Builds the Rust library, and leaves librepsel.a and repsel.h in src/, the working directory.

source("../tools/cargo.R")

destination <- getwd()
if (is_checkout("../../..")) {
  setwd("../../..")
} else if (file.exists("../tools/crate.tar.xz")) {
  utils::untar("../tools/crate.tar.xz", exdir = tempdir(), tar = "internal")
  setwd(file.path(tempdir(), "crate"))
} else {
  stop(
    "this tarball lacks the Rust library; in the checkout, run `Rscript bindings/r/bootstrap.R` ",
    "before `R CMD build bindings/r`", call. = FALSE
  )
}

archive <- Sys.getenv("REPSEL_STATIC_LIBRARY")
if (!nzchar(archive)) {
  about <- cargo("-vV")
  writeLines(about[1])
  host <- sub("host: ", "", about[startsWith(about, "host: ")])
  archive <- build_crate(rust_target(host), host)
}
copies <- file.path(destination, c("librepsel.a", "repsel.h"))
stopifnot(file.copy(c(archive, "include/repsel.h"), copies, overwrite = TRUE))
