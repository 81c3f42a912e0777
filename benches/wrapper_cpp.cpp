// Prints the median seconds of repsel::select with its defaults, for benches/wrappers.py.
// Its arguments are a file of column-major f64, and the numbers of rows and columns.

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <repsel.hpp>

int main(int count, char **arguments) {
    if (count != 4) return 2;
    const std::size_t rows = std::stoul(arguments[2]), cols = std::stoul(arguments[3]);
    std::vector<double> values(rows * cols);
    std::ifstream file(arguments[1], std::ios::binary);
    if (!file.read(reinterpret_cast<char *>(values.data()), values.size() * sizeof(double))) return 1;
    const repsel::Matrix x(values.data(), rows, cols, 1, static_cast<std::ptrdiff_t>(rows));

    std::vector<double> times(15);
    for (double &time : times) {
        const auto start = std::chrono::steady_clock::now();
        repsel::select(x);
        time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(times.begin(), times.end());
    std::cout << times[times.size() / 2] << '\n';
}
