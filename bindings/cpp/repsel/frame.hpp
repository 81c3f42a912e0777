// Views of the caller's video frames.

#ifndef REPSEL_FRAME_HPP
#define REPSEL_FRAME_HPP

#include "matrix.hpp"

namespace repsel {

/// A view of one frame. It copies and owns nothing, so it must not outlive the values.
class Frame {
public:
    /// Packed pixels in REPSEL_GRAY, RGB, BGR, RGBA or BGRA. `row_stride` counts elements; 0 means
    /// that the rows have no padding.
    template <class T>
    Frame(const T *data, std::size_t height, std::size_t width, repsel_format format,
          std::ptrdiff_t row_stride = 0) {
        detail::require(format != REPSEL_YUV420, "a YUV frame comes from Frame::yuv420");
        const std::ptrdiff_t step = channels(format);
        if (row_stride == 0) row_stride = static_cast<std::ptrdiff_t>(width) * step;
        describe({data, detail::element_of<T>(), height, width, row_stride, step}, format);
    }

    /// Packed pixels with no padding.
    template <class T, class Allocator>
    Frame(const std::vector<T, Allocator> &pixels, std::size_t height, std::size_t width,
          repsel_format format)
        : Frame(pixels.data(), height, width, format) {
        detail::require(detail::is_product(pixels.size(), height,
                                           static_cast<std::size_t>(view_.row_stride)),
                        "a frame's vector must hold height * width * channels values");
    }

    /// A cv::Mat or a region of one, in OpenCV's own order: grey, BGR or BGRA.
    template <class M, class = detail::IfOpenCv<M>>
    Frame(const M &image)
        : Frame(image, image.channels() == 1   ? REPSEL_GRAY
                       : image.channels() == 4 ? REPSEL_BGRA
                                               : REPSEL_BGR) {}

    /// A cv::Mat whose channels are in another order.
    template <class M, class = detail::IfOpenCv<M>> Frame(const M &image, repsel_format format) {
        detail::require(format != REPSEL_YUV420, "a YUV frame comes from Frame::yuv420");
        detail::require(image.channels() == channels(format),
                        "a cv::Mat must have the channels of its format: 1, 3 or 4");
        repsel_matrix plane = *Matrix(image).get();
        plane.cols = static_cast<std::size_t>(image.cols);
        plane.col_stride = image.channels();
        describe(plane, format);
    }

    /// Any other layout, as the C interface describes it.
    Frame(const repsel_frame &view) : view_(view) {}

    /// Three planes. U and V have half the height and width of Y, rounded up, and equal strides.
    static Frame yuv420(const Matrix &y, const Matrix &u, const Matrix &v) {
        Frame frame;
        detail::check(repsel_frame_of_planes(y.get(), u.get(), v.get(), &frame.view_));
        return frame;
    }

    /// Y, and a plane in which U and V come by turns. The rows of both are `row_stride` apart.
    template <class T>
    static Frame nv12(const T *y, const T *uv, std::size_t height, std::size_t width,
                      std::ptrdiff_t row_stride) {
        const std::size_t rows = (height + 1) / 2, cols = (width + 1) / 2;
        return yuv420({y, height, width, row_stride, 1}, {uv, rows, cols, row_stride, 2},
                      {uv + 1, rows, cols, row_stride, 2});
    }

    /// The caller's own features of a frame, such as a network's embedding, in any shape.
    static Frame features(const Matrix &values) {
        Frame frame;
        frame.describe(*values.get(), REPSEL_FEATURES);
        return frame;
    }

    template <class T, class Allocator>
    static Frame features(const std::vector<T, Allocator> &values) {
        return features(Matrix(values, 1, values.size()));
    }

    /// The view as the C interface takes it.
    const repsel_frame *get() const noexcept { return &view_; }

private:
    Frame() = default;

    static std::ptrdiff_t channels(repsel_format format) {
        if (format == REPSEL_RGBA || format == REPSEL_BGRA) return 4;
        return format == REPSEL_RGB || format == REPSEL_BGR ? 3 : 1;
    }

    /// `plane` is the first channel; any others follow it at once.
    void describe(const repsel_matrix &plane, repsel_format format) {
        view_.data = plane.data;
        view_.element = plane.element;
        view_.format = format;
        view_.height = plane.rows;
        view_.width = plane.cols;
        view_.row_stride = plane.row_stride;
        view_.col_stride = plane.col_stride;
        view_.channel_stride = 1;
    }

    repsel_frame view_{};
};

}  // namespace repsel

#endif
