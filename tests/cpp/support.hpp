// What the C++ tests share.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <repsel.hpp>

#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)

using Indices = std::vector<std::size_t>;
using Numbers = std::vector<double>;

inline void check(bool holds, const char *text, const char *file, int line) {
    if (holds) return;
    std::cerr << file << ':' << line << ": not so: " << text << '\n';
    std::exit(1);
}

inline bool near(const Numbers &a, const Numbers &b, double tolerance = 1e-12) {
    const auto close = [&](double u, double v) { return std::abs(u - v) <= tolerance; };
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), close);
}

/// Whether `action` throws an Error with this status and these words.
template <class Action> bool fails(repsel_status status, const std::string &words, Action action) {
    try {
        action();
    } catch (const repsel::Error &error) {
        if (error.status() == status && std::string(error.what()).find(words) != words.npos) {
            return true;
        }
        std::cerr << "status " << error.status() << ": " << error.what() << '\n';
    }
    return false;
}

template <class T>
constexpr bool is_move_only = std::is_nothrow_move_constructible_v<T> &&
                              std::is_move_assignable_v<T> && !std::is_copy_constructible_v<T>;

/// The entries that the library sees in a view, row after row: a prox with no edges is the identity.
inline Numbers entries(const repsel::Matrix &view) {
    return repsel::prox_tv(view, repsel::Graph(view.cols(), {})).values;
}
