// Checked calls to the C interface, and ownership of its handles.

#ifndef REPSEL_CALL_HPP
#define REPSEL_CALL_HPP

#include <repsel.h>

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace repsel {

/// How a solve ended: objective, gap, iterations and converged.
using Report = repsel_report;

/// The library's version, as "major.minor.patch".
inline const char *version() noexcept { return repsel_version(); }

/// A failure. `what()` names the argument, the place and the cause.
class Error : public std::runtime_error {
public:
    Error(repsel_status status, const std::string &message)
        : std::runtime_error(message), status_(status) {}

    repsel_status status() const noexcept { return status_; }

private:
    repsel_status status_;
};

namespace detail {

/// What a progress function threw. It waits here until the library has returned.
inline std::exception_ptr &pending_exception() {
    thread_local std::exception_ptr exception;
    return exception;
}

inline void check(repsel_status status) {
    if (pending_exception()) std::rethrow_exception(std::exchange(pending_exception(), nullptr));
    if (status != REPSEL_OK) throw Error(status, repsel_error_message(0));
}

inline void require(bool condition, const char *message) {
    if (!condition) throw Error(REPSEL_INVALID_INPUT, message);
}

/// An argument that the caller may leave out.
template <class T> const T *or_null(const std::optional<T> &value) {
    return value ? &*value : nullptr;
}

template <class T> const T *or_null(const std::vector<T> &values) {
    return values.empty() ? nullptr : values.data();
}

template <class T> using Handle = std::unique_ptr<T, void (*)(T *)>;

/// Calls a function whose last argument receives a handle that `release` frees.
template <class T, class Function, class... Arguments>
Handle<T> create(void (*release)(T *), Function function, Arguments... arguments) {
    T *made = nullptr;
    const repsel_status status = function(arguments..., &made);
    Handle<T> handle(made, release);
    check(status);
    return handle;
}

/// Calls a function whose last argument receives one value.
template <class T, class Function, class... Arguments>
T read(Function function, Arguments... arguments) {
    T value{};
    check(function(arguments..., &value));
    return value;
}

/// Copies the array that a function lends through its last two arguments.
template <class T, class Function, class... Arguments>
std::vector<T> read_array(Function function, Arguments... arguments) {
    const T *values = nullptr;
    std::size_t count = 0;
    check(function(arguments..., &values, &count));
    return std::vector<T>(values, values + count);
}

/// Calls a function that fills the array of `count` values given by its last two arguments.
template <class T, class Function, class... Arguments>
std::vector<T> fill(std::size_t count, Function function, Arguments... arguments) {
    std::vector<T> values(count);
    check(function(arguments..., values.data(), count));
    return values;
}

}  // namespace detail
}  // namespace repsel

#endif
