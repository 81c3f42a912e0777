//! Proximal operators, and the one FISTA loop.

pub(crate) mod fista;
pub(crate) mod lasso;
pub mod tv;
