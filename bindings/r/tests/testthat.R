library(testthat)
library(repsel)

test_check("repsel")
