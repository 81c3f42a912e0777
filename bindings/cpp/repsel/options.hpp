// Options by name. Their defaults and their checks are the library's.

#ifndef REPSEL_OPTIONS_HPP
#define REPSEL_OPTIONS_HPP

#include <functional>
#include <initializer_list>

#include "graph.hpp"

namespace repsel {

/// Options for any verb, as in `{{"method", "sds"}, {"alpha", 5}, {"include", {3, 8}}}` or
/// `Options().set("alpha", 5).progress(...)`. The verb checks the names and the values.
class Options {
public:
    /// One entry of a list in braces.
    class Entry {
    public:
        template <class Value>
        Entry(const std::string &name, const Value &value)
            : apply_([name, kept = keep(value)](Options &to) { to.set(name, kept); }) {}

        Entry(const std::string &name, std::initializer_list<double> list)
            : Entry(name, std::vector<double>(list)) {}

    private:
        friend Options;
        template <class Value> static std::decay_t<const Value> keep(const Value &value) {
            return value;
        }
        static std::reference_wrapper<const Graph> keep(const Graph &graph) { return graph; }

        std::function<void(Options &)> apply_;
    };

    Options() : handle_(detail::create(repsel_options_free, repsel_options_new)) {}

    Options(std::initializer_list<Entry> entries) : Options() {
        for (const Entry &entry : entries) entry.apply_(*this);
    }

    /// A number, a count or a switch.
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    Options &set(const std::string &name, Number value) {
        return store(repsel_options_set_number, name.c_str(), static_cast<double>(value));
    }

    /// A choice.
    Options &set(const std::string &name, const std::string &value) {
        return store(repsel_options_set_text, name.c_str(), value.c_str());
    }

    /// A list of numbers or of indices.
    template <class Number>
    Options &set(const std::string &name, const std::vector<Number> &list) {
        const std::vector<double> values(list.begin(), list.end());
        return store(repsel_options_set_list, name.c_str(), values.data(), values.size());
    }

    Options &set(const std::string &name, std::initializer_list<double> list) {
        return store(repsel_options_set_list, name.c_str(), list.begin(), list.size());
    }

    /// A matrix, whose values are copied.
    Options &set(const std::string &name, const Matrix &matrix) {
        return store(repsel_options_set_matrix, name.c_str(), matrix.get());
    }

    /// A graph, which these options then keep alive.
    Options &set(const std::string &name, const Graph &graph) {
        return store(repsel_options_set_graph, name.c_str(), graph.get());
    }

    /// Calls `listener(const char *stage, double fraction)` on the calling thread, about 20 times a
    /// second. It cancels the call by returning false, which throws Error with REPSEL_CANCELLED, or
    /// by throwing, and then its own exception reaches the caller.
    template <class Function> Options &progress(Function listener) {
        auto kept = std::make_shared<Function>(std::move(listener));
        store(repsel_options_set_progress, hear<Function>, static_cast<void *>(kept.get()));
        listener_ = std::move(kept);
        return *this;
    }

    const repsel_options *get() const noexcept { return handle_.get(); }

private:
    template <class Setter, class... Arguments>
    Options &store(Setter setter, Arguments... arguments) {
        detail::check(setter(handle_.get(), arguments...));
        return *this;
    }

    template <class Function>
    static int hear(void *context, const char *stage, double fraction) noexcept {
        Function &listener = *static_cast<Function *>(context);
        try {
            if constexpr (std::is_void_v<decltype(listener(stage, fraction))>) {
                listener(stage, fraction);
                return 0;
            } else {
                return listener(stage, fraction) ? 0 : 1;
            }
        } catch (...) {
            detail::pending_exception() = std::current_exception();
            return 1;
        }
    }

    detail::Handle<repsel_options> handle_;
    std::shared_ptr<void> listener_;
};

}  // namespace repsel

#endif
