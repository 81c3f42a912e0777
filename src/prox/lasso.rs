//! The prox of the lasso, group lasso and exclusive lasso.
