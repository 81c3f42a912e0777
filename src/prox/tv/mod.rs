//! The total-variation prox.
