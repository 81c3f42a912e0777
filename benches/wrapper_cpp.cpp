// Times each feature through C++. benches/wrappers.py describes the arguments and the output.

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <repsel.hpp>

template <class T> std::vector<T> read(const std::filesystem::path &path) {
    std::vector<T> values(std::filesystem::file_size(path) / sizeof(T));
    std::ifstream file(path, std::ios::binary);
    file.read(reinterpret_cast<char *>(values.data()), values.size() * sizeof(T));
    return values;
}

// Prints the median time of the calls after the first, whose result it returns.
template <class Call> auto time(const char *name, Call call) {
    auto result = call();
    std::vector<double> times;
    while (times.size() < 51 && std::accumulate(times.begin(), times.end(), 0.0) < 0.15) {
        const auto start = std::chrono::steady_clock::now();
        call();
        times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    std::cout << name << ' ' << times[times.size() / 2] << '\n';
    return result;
}

int main(int count, char **arguments) {
    if (count != 6) return 2;
    const std::filesystem::path folder = arguments[1];
    const std::size_t rows = std::stoul(arguments[2]), cols = std::stoul(arguments[3]);
    const std::size_t height = std::stoul(arguments[4]), width = std::stoul(arguments[5]);
    const auto values = read<double>(folder / "samples");
    const repsel::Matrix x(values.data(), rows, cols, 1, static_cast<std::ptrdiff_t>(rows));

    time("select", [&] { return repsel::select(x, 10); });
    time("prototypes", [&] { return repsel::prototypes(x, 10); });
    time("deduplicate", [&] { return repsel::deduplicate(x); });
    const repsel::Matrix picks(values.data(), 10, cols, 1, static_cast<std::ptrdiff_t>(rows));
    time("assign", [&] { return repsel::assign(x, picks); });
    const auto graph = time("similarity_graph", [&] { return repsel::similarity_graph(x); });
    time("prox_tv", [&] { return repsel::prox_tv(repsel::Matrix(values.data(), 1, rows), graph); });

    std::vector<std::size_t> ids(rows);
    std::vector<int> labels(50);
    for (std::size_t row = 0; row < rows; ++row) ids[row] = row * 50 / rows;
    for (int bag = 0; bag < 50; ++bag) labels[bag] = bag % 2;
    const repsel::Bags bags(x, ids);
    const auto model = time("fit", [&] { return repsel::BagClassifier(bags, labels); });
    time("predict", [&] { return model.predict(bags); });

    const auto pixels = read<std::uint8_t>(folder / "frames");
    std::vector<repsel::Frame> frames;
    for (std::size_t at = 0; at < pixels.size(); at += 3 * height * width) {
        frames.emplace_back(&pixels[at], height, width, REPSEL_RGB);
    }
    time("keyframes", [&] { return repsel::keyframes(frames); });
}
