// The bag classifier, its regularisation path and its nested cross-validation.

#ifndef REPSEL_CLASSIFIER_HPP
#define REPSEL_CLASSIFIER_HPP

#include <fstream>
#include <iterator>

#include "bags.hpp"
#include "options.hpp"

namespace repsel {

/// A trained classifier of bags. `Label` is a number type or std::string. Each Table has a column
/// for each of `classes()`, and a row for each bag or each instance in the order given.
template <class Label> class BagClassifier {
public:
    /// Trains on bags with one label each.
    BagClassifier(const Bags &bags, const std::vector<Label> &labels, const Options &options = {})
        : BagClassifier(train(repsel_classifier_fit, bags, labels, options)) {}

    /// Loads a model that any of repsel's languages saved.
    static BagClassifier from_bytes(const std::vector<std::uint8_t> &bytes) {
        return BagClassifier(detail::create(repsel_classifier_free, repsel_classifier_load,
                                            bytes.data(), bytes.size()));
    }

    static BagClassifier load(const std::string &path) {
        std::ifstream file(path, std::ios::binary);
        if (!file) throw Error(REPSEL_INVALID_INPUT, "cannot read " + path);
        return from_bytes({std::istreambuf_iterator<char>(file), {}});
    }

    /// The whole model, labels included.
    std::vector<std::uint8_t> to_bytes() const {
        return detail::read_array<std::uint8_t>(repsel_classifier_save, get());
    }

    void save(const std::string &path) const {
        const auto bytes = to_bytes();
        std::ofstream file(path, std::ios::binary);
        file.write(reinterpret_cast<const char *>(bytes.data()),
                   static_cast<std::streamsize>(bytes.size()));
        if (!file.flush()) throw Error(REPSEL_INVALID_INPUT, "cannot write " + path);
    }

    /// Each bag's most probable label.
    std::vector<Label> predict(const Bags &bags, const Options &options = {}) const {
        const repsel_bags view = bags.view();
        const auto positions = detail::fill<std::size_t>(bags.size(), repsel_classifier_predict,
                                                         get(), &view, options.get());
        std::vector<Label> labels;
        for (const std::size_t position : positions) labels.push_back(classes_[position]);
        return labels;
    }

    Table predict_proba(const Bags &bags, const Options &options = {}) const {
        return evaluate(bags, bags.size(), REPSEL_BAG_PROBABILITIES, options);
    }

    /// Each bag's log-odds.
    Table bag_scores(const Bags &bags, const Options &options = {}) const {
        return evaluate(bags, bags.size(), REPSEL_BAG_SCORES, options);
    }

    /// Each instance's probabilities.
    Table predict_instance_proba(const Bags &bags, const Options &options = {}) const {
        return evaluate(bags, bags.rows(), REPSEL_INSTANCE_PROBABILITIES, options);
    }

    /// Each instance's log-odds. They do not saturate, so rank by them.
    Table instance_scores(const Bags &bags, const Options &options = {}) const {
        return evaluate(bags, bags.rows(), REPSEL_INSTANCE_SCORES, options);
    }

    /// For each bag, its instances, the best explanation of its predicted label first. They are
    /// positions in the bag or, for bags given by ids, rows.
    std::vector<std::vector<std::size_t>> witnesses(const Bags &bags,
                                                    const Options &options = {}) const {
        return ranked(bags, nullptr, options);
    }

    /// The same for one label, whatever is predicted.
    std::vector<std::vector<std::size_t>> witnesses_of(const Label &label, const Bags &bags,
                                                       const Options &options = {}) const {
        const auto found = std::find(classes_.begin(), classes_.end(), label);
        detail::require(found != classes_.end(), "the label is not among the model's classes");
        const auto position = static_cast<std::size_t>(found - classes_.begin());
        return ranked(bags, &position, options);
    }

    /// The pooling that training chose, or "softmax+normalized" for the mean of the two.
    std::string pooling() const {
        const char *name = nullptr;
        detail::check(repsel_classifier_method(get(), &name, nullptr));
        return name;
    }

    /// Whether every training instance could have a weight, and not only a bounded basis.
    bool exact() const {
        int is_exact = 0;
        detail::check(repsel_classifier_method(get(), nullptr, &is_exact));
        return is_exact != 0;
    }

    /// The names of the features, which are saved with the model. It may have none.
    std::vector<std::string> feature_names() const {
        const auto names = detail::read<repsel_labels>(repsel_classifier_feature_names, get());
        return {names.texts, names.texts + names.count};
    }

    /// A copy with a name for each feature, by which Python and R match a data frame's columns.
    BagClassifier with_feature_names(const std::vector<std::string> &names) const {
        std::vector<const char *> texts;
        for (const std::string &name : names) texts.push_back(name.c_str());
        const repsel_labels view{nullptr, detail::or_null(texts), texts.size()};
        return BagClassifier(detail::create(repsel_classifier_free,
                                            repsel_classifier_with_feature_names, get(), &view));
    }

    /// The distinct training labels, sorted.
    const std::vector<Label> &classes() const noexcept { return classes_; }
    std::size_t features() const {
        return detail::read<std::size_t>(repsel_classifier_features, get());
    }
    Report report() const { return detail::read<Report>(repsel_classifier_report, get()); }

    /// The model's basis: the training instances that it keeps, heaviest first.
    Columns selected() const { return table("selected"); }
    /// Every non-zero weight.
    Columns weights() const { return table("weights"); }
    /// The settings that were tried, best first.
    Columns settings() const { return table("settings"); }

    const repsel_classifier *get() const noexcept { return handle_.get(); }

protected:
    explicit BagClassifier(detail::Handle<repsel_classifier> handle)
        : handle_(std::move(handle)),
          classes_(detail::to_labels<Label>(
              detail::read<repsel_labels>(repsel_classifier_classes, get()))) {}

    static detail::Handle<repsel_classifier> train(decltype(repsel_classifier_fit) *verb,
                                                   const Bags &bags,
                                                   const std::vector<Label> &labels,
                                                   const Options &options) {
        return detail::with_training_set(bags, labels, [&](auto... views) {
            return detail::create(repsel_classifier_free, verb, views..., options.get());
        });
    }

private:
    Table evaluate(const Bags &bags, std::size_t rows, repsel_output what,
                   const Options &options) const {
        const repsel_bags view = bags.view();
        return detail::fill_table(rows, classes_.size(), repsel_classifier_evaluate, get(), &view,
                                  what, options.get());
    }

    std::vector<std::vector<std::size_t>> ranked(const Bags &bags, const std::size_t *label,
                                                 const Options &options) const {
        const repsel_bags view = bags.view();
        const Columns columns = detail::to_columns(detail::create(
            repsel_table_free, repsel_classifier_witnesses, get(), &view, label, options.get()));
        const auto &owners = columns.at("bag"), &places = columns.at(view.ids ? "row" : "instance");
        std::vector<std::vector<std::size_t>> lists(bags.size());
        for (std::size_t i = 0; i < places.size(); ++i) {
            lists[static_cast<std::size_t>(owners[i])].push_back(static_cast<std::size_t>(places[i]));
        }
        return lists;
    }

    Columns table(const char *name) const {
        return detail::to_columns(
            detail::create(repsel_table_free, repsel_classifier_table, get(), name));
    }

    detail::Handle<repsel_classifier> handle_;
    std::vector<Label> classes_;
};

/// A BagClassifier that tunes `gamma`, `mu` and `regularization` by cross-validation. Each of those
/// options may be a list of values to try.
template <class Label> class BagClassifierCV : public BagClassifier<Label> {
public:
    BagClassifierCV(const Bags &bags, const std::vector<Label> &labels, const Options &options = {})
        : BagClassifier<Label>(
              BagClassifier<Label>::train(repsel_classifier_tune, bags, labels, options)) {}
};

/// The result of `bag_path`.
struct BagPath {
    Columns steps;    ///< One row for each value of `regularization`.
    Columns ranking;  ///< The instances in their order of entry.
    Columns weights;  ///< Every non-zero weight at every step.
};

/// Solves for a falling sequence of `regularization`: a list, or `steps` values from the data.
template <class Label>
BagPath bag_path(const Bags &bags, const std::vector<Label> &labels, const Options &options = {}) {
    repsel_table *made[3] = {};
    const repsel_status status = detail::with_training_set(bags, labels, [&](auto... views) {
        return repsel_bags_path(views..., options.get(), &made[0], &made[1], &made[2]);
    });
    const detail::Handle<repsel_table> steps(made[0], repsel_table_free),
        ranking(made[1], repsel_table_free), weights(made[2], repsel_table_free);
    detail::check(status);
    return {detail::to_columns(steps), detail::to_columns(ranking), detail::to_columns(weights)};
}

/// Predicts each of `outer_folds` folds by a model tuned on the others. The mean of the column
/// "correct" is an honest estimate of the accuracy.
template <class Label>
Columns cross_validate_bags(const Bags &bags, const std::vector<Label> &labels,
                            const Options &options = {}) {
    return detail::to_columns(detail::with_training_set(bags, labels, [&](auto... views) {
        return detail::create(repsel_table_free, repsel_bags_cross_validate, views..., options.get());
    }));
}

}  // namespace repsel

#endif
