// Bags and their labels as the library takes them, and the tables that it gives back.

#ifndef REPSEL_BAGS_HPP
#define REPSEL_BAGS_HPP

#include <algorithm>
#include <limits>
#include <map>

#include "matrix.hpp"

namespace repsel {

/// A view of bags, one instance a row. It must not outlive their values.
class Bags {
public:
    /// One matrix for each bag, of any type that a Matrix can view.
    template <class M, class Allocator>
    Bags(const std::vector<M, Allocator> &bags) : parts_(bags.begin(), bags.end()) {
        for (const Matrix &bag : parts_) {
            matrices_.push_back(*bag.get());
            rows_ += bag.rows();
        }
        size_ = bags.size();
    }

    /// Row i of `x` is in bag `ids[i]`. The ids run from 0 with no gap, in any order.
    template <class Id>
    Bags(const Matrix &x, const std::vector<Id> &ids)
        : parts_(1, x), matrices_{*x.get()}, ids_(ids.begin(), ids.end()), rows_(x.rows()) {
        static_assert(std::is_integral_v<Id>, "bag ids are integers");
        detail::require(ids_.size() == rows_, "ids must have one value for each row");
        for (const std::size_t id : ids_) {
            detail::require(id < rows_, "bag ids must run from 0 with no gap");
            size_ = std::max(size_, id + 1);
        }
    }

    /// The number of bags.
    std::size_t size() const noexcept { return size_; }
    /// The number of instances in all.
    std::size_t rows() const noexcept { return rows_; }

    /// The view as the C interface takes it.
    repsel_bags view() const noexcept { return {matrices_.data(), size_, detail::or_null(ids_)}; }

private:
    // A sparse Matrix owns what its view points to.
    std::vector<Matrix> parts_;
    std::vector<repsel_matrix> matrices_;
    std::vector<std::size_t> ids_;
    std::size_t size_ = 0;
    std::size_t rows_ = 0;
};

/// A table's columns by name; repsel.h lists them. A column of labels holds positions among the
/// sorted distinct labels.
using Columns = std::map<std::string, std::vector<double>>;

namespace detail {

/// Calls `use(const repsel_bags *, const repsel_labels *)`.
template <class Label, class Use>
auto with_training_set(const Bags &bags, const std::vector<Label> &labels, Use use) {
    static_assert(std::is_arithmetic_v<Label> || std::is_same_v<Label, std::string>,
                  "labels are numbers or std::string");
    std::vector<double> numbers;
    std::vector<const char *> texts;
    if constexpr (std::is_arithmetic_v<Label>) {
        numbers.assign(labels.begin(), labels.end());
        const auto is_exact = [](double number) { return -0x1p53 < number && number < 0x1p53; };
        require(std::is_floating_point_v<Label> ||
                    std::all_of(numbers.begin(), numbers.end(), is_exact),
                "integer labels must be below 2^53 in size");
    } else {
        for (const std::string &label : labels) {
            require(label.find('\0') == label.npos, "a label must not hold a NUL");
            texts.push_back(label.c_str());
        }
    }
    const repsel_bags bags_view = bags.view();
    const repsel_labels labels_view{or_null(numbers), or_null(texts), labels.size()};
    return use(&bags_view, &labels_view);
}

template <class Label> std::vector<Label> to_labels(const repsel_labels &view) {
    if constexpr (std::is_arithmetic_v<Label>) {
        require(view.numbers, "the model's labels are texts, so load it with std::string labels");
        using Limits = std::numeric_limits<Label>;
        std::vector<Label> labels;
        for (const double number : std::vector<double>(view.numbers, view.numbers + view.count)) {
            const bool in_range = number >= static_cast<double>(Limits::lowest()) &&
                                  number <= static_cast<double>(Limits::max());
            require(in_range && static_cast<double>(static_cast<Label>(number)) == number,
                    "the model's labels do not fit this type, so load it with double labels");
            labels.push_back(static_cast<Label>(number));
        }
        return labels;
    } else {
        require(view.texts, "the model's labels are numbers, so load it with numeric labels");
        return {view.texts, view.texts + view.count};
    }
}

inline Columns to_columns(const Handle<repsel_table> &table) {
    std::size_t rows = 0, count = 0;
    check(repsel_table_size(table.get(), &rows, &count));
    Columns columns;
    for (std::size_t index = 0; index < count; ++index) {
        const auto column = read<repsel_column>(repsel_table_column, table.get(), index);
        columns[column.name].assign(column.values, column.values + rows);
    }
    return columns;
}

}  // namespace detail
}  // namespace repsel

#endif
