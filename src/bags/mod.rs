//! Classifies bags of instances, and finds the instances that explain each label.
//!
//! With n instances in m bags and C classes, the weights α and the intercepts b solve
//!
//! ```text
//! minimise   penalty(α) + (1/λ) Σ_g u_g [ log Σ_c exp(z_gc) − z_g,y_g ]
//! z_gc = b_c + pool over i in g of f_c(x_i),      f_c(x) = Σ_j k(x_j, x) α_jc
//! ```
//!
//! where u_g is the weight of the bag's class, and j runs over a basis of the training instances.
//! See [`Pooling`] and [`Penalty`]. A linear pooling is w_g times the sum, so that z = Bα + b, where
//! B is the pooled kernel, and the problem is convex.
//!
//! ```
//! use repsel::bags::{BagOptions, Bags, Classifier, Labels};
//! use repsel::{data::Matrix, run::Run};
//!
//! let x = vec![0.1, 5.0, 0.3, 0.2, 4.8, 0.0, 0.4, 0.1];
//! let bags = Bags::from_ids(Matrix::from_rows(&x, 8, 1)?, &[0, 0, 1, 1, 2, 2, 3, 3], 4)?;
//! let labels = Labels::Numbers(vec![1.0, 0.0, 1.0, 0.0]);
//! let model = Classifier::fit(&bags, &labels, &BagOptions::default(), &Run::new())?;
//! assert_eq!(model.predict(&bags, &Run::new())?, [1, 0, 1, 0]);
//! # Ok::<(), repsel::run::Error>(())
//! ```

mod input;
mod model;
mod options;
mod solver;
mod stage;
mod training;
mod tuning;

pub use input::bags::{Bags, Position};
pub use input::labels::{ClassWeight, Labels};
pub use model::classifier::{Classifier, Output, Selected, Setting, Weight};
pub use options::{BagOptions, BasisSize, Penalty, Pooling, With};
pub use tuning::grid::{Search, TuneOptions};
pub use tuning::path::{Entry, Path, PathOptions, PathStep, Steps, path};
pub use tuning::validation::{HeldOut, Nesting, ValidationOptions, cross_validate};
