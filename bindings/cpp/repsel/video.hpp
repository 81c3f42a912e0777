// Keyframes and the streaming summariser.

#ifndef REPSEL_VIDEO_HPP
#define REPSEL_VIDEO_HPP

#include "frame.hpp"
#include "options.hpp"

namespace repsel {

/// A run of consecutive frames that share a keyframe.
struct Span {
    std::size_t first;     ///< Its first frame.
    std::size_t length;    ///< Its number of frames.
    std::size_t keyframe;  ///< A position among the keyframes.
};

/// The keyframes of a video, in time order.
struct Keyframes {
    std::vector<std::size_t> indices;  ///< Each one's position among the frames pushed.
    std::vector<double> timestamps;    ///< The timestamp that each was pushed with.
    std::vector<double> scores;        ///< How much of the video's variety each stands for.
    std::vector<std::size_t> counts;   ///< The number of frames that each stands for.
    std::vector<Span> spans;           ///< The whole stream, in order.
    std::vector<std::size_t> shot_starts;  ///< The first frame of each shot.
};

namespace detail {

template <class Function, class... Arguments>
Keyframes find_keyframes(Function function, Arguments... arguments) {
    const auto handle = create(repsel_keyframes_free, function, arguments...);
    Keyframes found{read_array<std::size_t>(repsel_keyframes_indices, handle.get()),
                    read_array<double>(repsel_keyframes_timestamps, handle.get()),
                    read_array<double>(repsel_keyframes_scores, handle.get()),
                    read_array<std::size_t>(repsel_keyframes_counts, handle.get()),
                    {},
                    read_array<std::size_t>(repsel_keyframes_shot_starts, handle.get())};
    const auto lengths = read_array<std::size_t>(repsel_keyframes_span_lengths, handle.get());
    const auto owners = read_array<std::size_t>(repsel_keyframes_span_keyframes, handle.get());
    for (std::size_t span = 0, first = 0; span < lengths.size(); first += lengths[span++]) {
        found.spans.push_back({first, lengths[span], owners[span]});
    }
    return found;
}

}  // namespace detail

/// Takes a video one frame at a time, in bounded memory.
class Summarizer {
public:
    explicit Summarizer(const Options &options = {})
        : handle_(detail::create(repsel_summarizer_free, repsel_summarizer_new, options.get())) {}

    /// Takes the next frame, whose memory may be reused at once. The timestamp is by default its
    /// index. Keyframes are drawn to frames with a high weight.
    void push(const Frame &frame, std::optional<double> timestamp = std::nullopt, double weight = 1) {
        detail::check(repsel_summarizer_push_weighted(handle_.get(), frame.get(),
                                                      detail::or_null(timestamp), weight));
    }

    /// The number of frames pushed.
    std::size_t size() const {
        return detail::read<std::size_t>(repsel_summarizer_count, handle_.get());
    }

    /// The keyframes so far: exactly `k`, or as many as the video calls for. Pushing may go on.
    Keyframes keyframes(std::optional<std::size_t> k = std::nullopt,
                        const Options &options = {}) const {
        return detail::find_keyframes(repsel_summarizer_keyframes, handle_.get(),
                                      detail::or_null(k), options.get());
    }

private:
    detail::Handle<repsel_summarizer> handle_;
};

/// The keyframes of a container of frames or cv::Mat, in one call. `timestamps` is empty or has one
/// for each frame.
template <class Frames>
Keyframes keyframes(const Frames &frames, std::optional<std::size_t> k = std::nullopt,
                    const std::vector<double> &timestamps = {}, const Options &options = {}) {
    std::vector<repsel_frame> views;
    for (const auto &frame : frames) views.push_back(*Frame(frame).get());
    detail::require(timestamps.empty() || timestamps.size() == views.size(),
                    "timestamps must have one value for each frame");
    return detail::find_keyframes(repsel_summarize, views.data(), views.size(), detail::or_null(k),
                                  detail::or_null(timestamps), options.get());
}

}  // namespace repsel

#endif
