// Typical samples, to label or to train on.

#ifndef REPSEL_PROTOTYPES_HPP
#define REPSEL_PROTOTYPES_HPP

#include "options.hpp"

namespace repsel {

/// The label of a row that has none.
inline const std::size_t unlabeled = repsel_unlabeled();

/// The result of `prototypes`.
struct Prototypes {
    std::vector<std::size_t> indices;      ///< The picks: any included, then by falling weight.
    std::vector<std::size_t> assignments;  ///< Each row's nearest pick, as a position in `indices`.
    std::vector<double> weights;           ///< The weight of the rows that each pick stands for.
    double cost;                           ///< The weighted sum of distances to the nearest pick.
    bool approximate;                      ///< Whether the search was the approximate one.
    std::vector<double> means;             ///< What `standardize` subtracted from each feature.
    std::vector<double> deviations;        ///< What it then divided each feature by.
};

/// Picks `k` typical rows of `x`. `labels` is empty or has a class for each row; then every class
/// gets a pick if `k` allows. A `std::size_t` label may be `unlabeled`. With `per_class`, `k` may be 0.
template <class Label = int>
Prototypes prototypes(const Matrix &x, std::size_t k, const std::vector<Label> &labels = {},
                      const Options &options = {}) {
    static_assert(std::is_integral_v<Label>, "labels are integers");
    const std::vector<std::size_t> classes(labels.begin(), labels.end());
    const auto handle = detail::create(repsel_prototypes_free, repsel_prototypes_new, x.get(), k,
                                       detail::or_null(classes), classes.size(), options.get());
    return {detail::read_array<std::size_t>(repsel_prototypes_indices, handle.get()),
            detail::read_array<std::size_t>(repsel_prototypes_assignments, handle.get()),
            detail::read_array<double>(repsel_prototypes_weights, handle.get()),
            detail::read<double>(repsel_prototypes_cost, handle.get()),
            detail::read<bool>(repsel_prototypes_approximate, handle.get()),
            detail::read_array<double>(repsel_prototypes_means, handle.get()),
            detail::read_array<double>(repsel_prototypes_deviations, handle.get())};
}

/// The result of `assign`.
struct Assignment {
    std::vector<std::size_t> assignments;  ///< Each row's nearest row of the picks.
    std::vector<double> distances;         ///< The distance to it.
};

/// Finds the nearest row of `picks` to each row of `x`.
inline Assignment assign(const Matrix &x, const Matrix &picks, const Options &options = {}) {
    std::vector<std::size_t> nearest(x.rows());
    auto distances = detail::fill<double>(x.rows(), repsel_assign, x.get(), picks.get(),
                                          options.get(), nearest.data());
    return {std::move(nearest), std::move(distances)};
}

}  // namespace repsel

#endif
