//! Neighbours, the weight graphs, `assign` and the median, against brute force.

mod approximate;
mod data;
mod distances;
mod exact;
mod inputs;
