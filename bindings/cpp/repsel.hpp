// repsel: which of these samples matter? The C++17 interface. Licence: MIT OR Apache-2.0.
//
// A header-only wrapper of repsel.h. Samples are rows and indices start at 0. Input is read in
// place and never kept. Handles are move-only, and threads may share one in its const methods.
// A failure throws repsel::Error.

#ifndef REPSEL_HPP
#define REPSEL_HPP

#include "repsel/blocks.hpp"
#include "repsel/classifier.hpp"
#include "repsel/deduplicate.hpp"
#include "repsel/prototypes.hpp"
#include "repsel/select.hpp"
#include "repsel/video.hpp"

#endif
