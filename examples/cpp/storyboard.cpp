// Draws the keyframes of a video, with their times, on one picture.
//
//     storyboard VIDEO PICTURE [COUNT]

#include <algorithm>
#include <cmath>
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <repsel.hpp>

namespace {

constexpr int tile_width = 320, caption_height = 28, margin = 8, max_columns = 4;

cv::VideoCapture open(const std::string &path) {
    cv::VideoCapture video(path);
    if (!video.isOpened()) throw std::runtime_error("cannot read " + path);
    return video;
}

repsel::Keyframes summarize(cv::VideoCapture video, std::optional<std::size_t> count) {
    repsel::Summarizer summarizer;
    const double rate = video.get(cv::CAP_PROP_FPS), period = rate > 0 ? 1 / rate : 0;
    double seconds = -period;
    for (cv::Mat frame; video.read(frame);) {
        // OpenCV can report 0 for the last few frames, which the decoder held back.
        const double reported = video.get(cv::CAP_PROP_POS_MSEC) / 1000;
        seconds = reported > seconds ? reported : seconds + period;
        summarizer.push(frame, seconds);
    }
    return summarizer.keyframes(count);
}

// The summariser keeps no pictures. Seeking is inexact in many formats, so this reads through.
std::vector<cv::Mat> read_tiles(cv::VideoCapture video, const std::vector<std::size_t> &indices) {
    std::vector<cv::Mat> tiles;
    cv::Size size;
    for (std::size_t index = 0; tiles.size() < indices.size(); ++index) {
        if (!video.grab()) throw std::runtime_error("the video was shorter when read again");
        if (index != indices[tiles.size()]) continue;
        cv::Mat frame;
        video.retrieve(frame);
        if (size.empty()) size = {tile_width, std::max(1, tile_width * frame.rows / frame.cols)};
        cv::resize(frame, tiles.emplace_back(), size, 0, 0, cv::INTER_AREA);
    }
    return tiles;
}

std::string clock_time(double seconds) {
    const long tenths = std::lround(seconds * 10);
    return cv::format("%ld:%02ld.%ld", tenths / 600, tenths / 10 % 60, tenths % 10);
}

cv::Mat draw(const std::vector<cv::Mat> &tiles, const std::vector<double> &timestamps) {
    const int count = static_cast<int>(tiles.size());
    const int rows = (count + max_columns - 1) / max_columns, columns = (count + rows - 1) / rows;
    const cv::Size tile = tiles[0].size(), cell = tile + cv::Size(margin, caption_height);
    cv::Mat board(rows * cell.height + margin, columns * cell.width + margin, CV_8UC3,
                  cv::Scalar::all(24));
    for (int i = 0; i < count; ++i) {
        const cv::Point corner(margin + i % columns * cell.width, margin + i / columns * cell.height);
        tiles[i].copyTo(board(cv::Rect(corner, tile)));
        cv::putText(board, clock_time(timestamps[i]), corner + cv::Point(0, tile.height + 18),
                    cv::FONT_HERSHEY_SIMPLEX, 0.55, cv::Scalar::all(235), 1, cv::LINE_AA);
    }
    return board;
}

}  // namespace

int main(int argc, char **argv) try {
    if (argc != 3 && argc != 4) throw std::runtime_error("usage: storyboard VIDEO PICTURE [COUNT]");
    std::optional<std::size_t> count;
    if (argc == 4) count = std::strtoul(argv[3], nullptr, 10);

    const repsel::Keyframes found = summarize(open(argv[1]), count);
    if (!cv::imwrite(argv[2], draw(read_tiles(open(argv[1]), found.indices), found.timestamps))) {
        throw std::runtime_error(std::string("cannot write ") + argv[2]);
    }
    for (std::size_t i = 0; i < found.indices.size(); ++i) {
        std::cout << clock_time(found.timestamps[i]) << "  frame " << found.indices[i] << '\n';
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
