//! The C interface, as a C caller meets it.

mod header;
