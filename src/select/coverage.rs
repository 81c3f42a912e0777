//! Picks that best cover what is left.
