// Views of the caller's numbers. Eigen and OpenCV types are known by their members, so neither
// library is needed.

#ifndef REPSEL_MATRIX_HPP
#define REPSEL_MATRIX_HPP

#include <array>
#include <cstdint>
#include <type_traits>

#include "call.hpp"

namespace Eigen {
struct half;
}

namespace repsel {

/// The bits of an IEEE 754 half-precision number.
struct Half {
    std::uint16_t bits;
};

namespace detail {

template <class T> constexpr repsel_element element_of() {
    if constexpr (std::is_same_v<T, double>) return REPSEL_F64;
    else if constexpr (std::is_same_v<T, float>) return REPSEL_F32;
    else if constexpr (std::is_same_v<T, Half> || std::is_same_v<T, Eigen::half>) return REPSEL_F16;
    else if constexpr (std::is_same_v<T, std::uint8_t>) return REPSEL_U8;
    else if constexpr (std::is_same_v<T, std::int8_t>) return REPSEL_I8;
    else if constexpr (std::is_same_v<T, std::uint16_t>) return REPSEL_U16;
    else if constexpr (std::is_same_v<T, std::int16_t>) return REPSEL_I16;
    else static_assert(sizeof(T) == 0, "repsel reads floats, and integers of 8 or 16 bits");
}

/// Whether `size` is `rows * cols`, which might overflow.
inline bool is_product(std::size_t size, std::size_t rows, std::size_t cols) {
    return cols == 0 ? size == 0 : size % cols == 0 && size / cols == rows;
}

template <class M>
using IfEigen = decltype(std::declval<const M &>().data() + std::declval<const M &>().rowStride());

template <class M> using IfEigenSparse = decltype(std::declval<const M &>().outerIndexPtr());

template <class M>
using IfOpenCv = decltype(std::declval<const M &>().data + std::declval<const M &>().elemSize1());

/// An Eigen::SparseMatrix with the option Eigen::RowMajor.
template <class M> struct RowMajor;
template <template <class, int, class> class Sparse, class T, int Options, class Index>
struct RowMajor<Sparse<T, Options, Index>> {
    using type = Sparse<T, 1, Index>;
};

template <class M> repsel_element opencv_element(const M &image) {
    require(image.dims <= 2, "a cv::Mat must have 2 dimensions");
    constexpr int by_depth[] = {REPSEL_U8, REPSEL_I8,  REPSEL_U16, REPSEL_I16,
                                -1,        REPSEL_F32, REPSEL_F64, REPSEL_F16};
    require(image.depth() < 8 && by_depth[image.depth()] >= 0,
            "a cv::Mat must hold floats, or integers of 8 or 16 bits");
    return static_cast<repsel_element>(by_depth[image.depth()]);
}

}  // namespace detail

/// A view of floats, or of integers of 8 or 16 bits, one sample a row. It must not outlive them.
class Matrix {
public:
    /// Entry (i, j) is `data[i * row_stride + j * col_stride]`.
    template <class T>
    Matrix(const T *data, std::size_t rows, std::size_t cols, std::ptrdiff_t row_stride,
           std::ptrdiff_t col_stride)
        : view_{data, detail::element_of<T>(), rows, cols, row_stride, col_stride} {}

    /// Values stored row after row.
    template <class T>
    Matrix(const T *data, std::size_t rows, std::size_t cols)
        : Matrix(data, rows, cols, static_cast<std::ptrdiff_t>(cols), 1) {}

    /// Values stored row after row.
    template <class T, class Allocator>
    Matrix(const std::vector<T, Allocator> &values, std::size_t rows, std::size_t cols)
        : Matrix(values.data(), rows, cols) {
        detail::require(detail::is_product(values.size(), rows, cols),
                        "a matrix's vector must hold rows * cols values");
    }

    /// One array a sample.
    template <class T, std::size_t Cols, class Allocator>
    Matrix(const std::vector<std::array<T, Cols>, Allocator> &rows)
        : Matrix(rows.empty() ? nullptr : rows[0].data(), rows.size(), Cols,
                 sizeof(rows[0]) / sizeof(T), 1) {}

    /// Each inner vector has memory of its own, which no strides describe.
    template <class T> Matrix(const std::vector<std::vector<T>> &) {
        static_assert(sizeof(T) == 0, "flatten the rows, and pass {values, rows, cols}");
    }

    /// An Eigen matrix, map, block or transpose. Other expressions need `.eval()`.
    template <class M, detail::IfEigen<M> = nullptr>
    Matrix(const M &matrix)
        : Matrix(matrix.data(), static_cast<std::size_t>(matrix.rows()),
                 static_cast<std::size_t>(matrix.cols()), matrix.rowStride(), matrix.colStride()) {}

    /// A cv::Mat or a region of one. Each channel of a column is a feature.
    template <class M, class = detail::IfOpenCv<M>>
    Matrix(const M &image)
        : view_{image.data,
                detail::opencv_element(image),
                static_cast<std::size_t>(image.rows),
                static_cast<std::size_t>(image.cols) * static_cast<std::size_t>(image.channels()),
                static_cast<std::ptrdiff_t>(image.step[0] / image.elemSize1()),
                1} {}

    /// An Eigen sparse matrix. Unless it is in compressed rows, its nonzeros are copied.
    template <class M, detail::IfEigenSparse<M> = nullptr, class = void>
    Matrix(const M &matrix) : view_{} {
        const auto rows = static_cast<std::size_t>(matrix.rows());
        const auto cols = static_cast<std::size_t>(matrix.cols());
        if (M::IsRowMajor && matrix.isCompressed()) {
            *this = csr(rows, cols, matrix.outerIndexPtr(), matrix.innerIndexPtr(), matrix.valuePtr());
            return;
        }
        using Rows = typename detail::RowMajor<typename M::PlainObject>::type;
        const auto copy = std::make_shared<Rows>(matrix);
        copy->makeCompressed();
        *this = csr(rows, cols, copy->outerIndexPtr(), copy->innerIndexPtr(), copy->valuePtr());
        copy_ = copy;
    }

    /// Compressed sparse rows: `starts` holds `rows + 1` offsets into `indices` and `values`.
    template <class Index, class T>
    static Matrix csr(std::size_t rows, std::size_t cols, const Index *starts, const Index *indices,
                      const T *values) {
        static_assert(std::is_integral_v<Index>, "offsets and indices are integers");
        Matrix matrix(values, rows, cols);
        matrix.csr_ = std::make_shared<repsel_csr>(
            repsel_csr{values, matrix.view_.element, starts, indices, sizeof(Index)});
        matrix.view_ = {matrix.csr_.get(), REPSEL_CSR, rows, cols, 0, 0};
        return matrix;
    }

    std::size_t rows() const noexcept { return view_.rows; }
    std::size_t cols() const noexcept { return view_.cols; }

    /// The view as the C interface takes it.
    const repsel_matrix *get() const noexcept { return &view_; }

private:
    repsel_matrix view_;
    std::shared_ptr<const repsel_csr> csr_;
    std::shared_ptr<const void> copy_;
};

/// A matrix of results, stored row after row.
struct Table {
    std::size_t rows = 0;
    std::size_t cols = 0;
    std::vector<double> values;

    double operator()(std::size_t row, std::size_t col) const { return values[row * cols + col]; }
    operator Matrix() const { return {values, rows, cols}; }
};

namespace detail {

/// Calls a function that fills the table given by its last two arguments.
template <class Function, class... Arguments>
Table fill_table(std::size_t rows, std::size_t cols, Function function, Arguments... arguments) {
    require(cols == 0 || rows <= SIZE_MAX / cols, "the size of the result overflows");
    return {rows, cols, fill<double>(rows * cols, function, arguments...)};
}

}  // namespace detail
}  // namespace repsel

#endif
