// Representatives and outlier scores.

#ifndef REPSEL_SELECT_HPP
#define REPSEL_SELECT_HPP

#include "options.hpp"

namespace repsel {

/// The result of `select`.
class Selection {
public:
    std::vector<std::size_t> indices;      ///< The picked rows, best first.
    std::vector<double> scores;            ///< The score by which each pick was ranked.
    std::vector<double> explained;         ///< The share of variance that the first picks rebuild.
    std::vector<std::size_t> assignments;  ///< Each row's nearest pick, as a position in `indices`.
    std::vector<std::size_t> support;      ///< Every row that the optimum uses, best first.
    Report report{};
    double lambda1 = 0;        ///< The weight of sparsity that was used.
    bool approximate = false;  ///< Whether the graphs or the kernel were approximated.

    explicit Selection(detail::Handle<repsel_selection> handle) : handle_(std::move(handle)) {
        const repsel_selection *found = handle_.get();
        indices = detail::read_array<std::size_t>(repsel_selection_indices, found);
        scores = detail::read_array<double>(repsel_selection_scores, found);
        explained = detail::read_array<double>(repsel_selection_explained, found);
        assignments = detail::read_array<std::size_t>(repsel_selection_assignments, found);
        support = detail::read_array<std::size_t>(repsel_selection_support, found);
        report = detail::read<Report>(repsel_selection_report, found);
        detail::check(repsel_selection_problem(found, &lambda1, &approximate));
    }

    /// Entry (s, j) is how much sample `support[s]` contributes to sample j. `x` is the matrix that
    /// was selected from.
    Table coefficients(const Matrix &x, const Options &options = {}) const {
        // The caller may have moved the public vectors away, so the handle gives the sizes.
        std::size_t rows = 0, cols = 0;
        detail::check(repsel_selection_support(handle_.get(), nullptr, &rows));
        detail::check(repsel_selection_assignments(handle_.get(), nullptr, &cols));
        return detail::fill_table(rows, cols, repsel_selection_coefficients, handle_.get(), x.get(),
                                  options.get());
    }

    /// `repsel::outlier_scores` under the options of this selection, for the same `x`.
    std::vector<double> outlier_scores(const Matrix &x, const Options &options = {}) const {
        return detail::fill<double>(x.rows(), repsel_selection_outlier_scores, handle_.get(),
                                    x.get(), options.get());
    }

private:
    detail::Handle<repsel_selection> handle_;
};

/// Picks the rows of `x` that span it, rare kinds included: exactly `k`, or as many as the data
/// calls for.
inline Selection select(const Matrix &x, std::optional<std::size_t> k = std::nullopt,
                        const Options &options = {}) {
    return Selection(detail::create(repsel_selection_free, repsel_select, x.get(),
                                    detail::or_null(k), options.get()));
}

/// How far each row lies outside the rest, in robust standard deviations: near 0 if typical. The
/// options are those of `select`.
inline std::vector<double> outlier_scores(const Matrix &x, const Options &options = {}) {
    return detail::fill<double>(x.rows(), repsel_outlier_scores, x.get(), options.get());
}

}  // namespace repsel

#endif
