// Samples that are copies of another.

#ifndef REPSEL_DEDUPLICATE_HPP
#define REPSEL_DEDUPLICATE_HPP

#include "options.hpp"

namespace repsel {

/// The result of `deduplicate`.
struct Deduplication {
    static constexpr std::size_t none = SIZE_MAX;

    std::vector<std::size_t> indices;      ///< The rows to keep, rising.
    std::vector<std::size_t> assignments;  ///< Each row's keeper in `indices`; `none` if matched.
    std::vector<std::size_t> matches;      ///< With a reference, each row's copy in it, or `none`.
    bool approximate;                      ///< Whether some copies may have been missed.
};

namespace detail {

inline Deduplication deduplicate(const Matrix &x, double radius, const repsel_matrix *reference,
                                 const Options &options) {
    const auto handle = create(repsel_deduplication_free, repsel_deduplicate, x.get(), radius,
                               reference, options.get());
    return {read_array<std::size_t>(repsel_deduplication_indices, handle.get()),
            read_array<std::size_t>(repsel_deduplication_assignments, handle.get()),
            read_array<std::size_t>(repsel_deduplication_matches, handle.get()),
            read<bool>(repsel_deduplication_approximate, handle.get())};
}

}  // namespace detail

/// Keeps each row of `x` unless an earlier kept row is within `radius`; 0 finds exact copies.
inline Deduplication deduplicate(const Matrix &x, double radius = 0, const Options &options = {}) {
    return detail::deduplicate(x, radius, nullptr, options);
}

/// The same, also dropping the rows within `radius` of a row of `reference`.
inline Deduplication deduplicate(const Matrix &x, const Matrix &reference, double radius,
                                 const Options &options = {}) {
    return detail::deduplicate(x, radius, reference.get(), options);
}

}  // namespace repsel

#endif
