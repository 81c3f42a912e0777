//! Proximal operators, and the one FISTA loop.

pub mod fista;
pub mod lasso;
pub mod tv;
