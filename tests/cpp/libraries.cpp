// Eigen and OpenCV types are read in place. tests/cmake/check builds this where both are installed.

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <opencv2/core.hpp>

#include "support.hpp"

namespace {

const void *start(const repsel::Matrix &view) { return view.get()->data; }

void eigen() {
    Eigen::MatrixXd by_columns(2, 3);
    by_columns << 1, 2, 3, 4, 5, 6;
    const Eigen::Matrix<float, 2, 3, Eigen::RowMajor> by_rows = by_columns.cast<float>();
    CHECK(start(by_columns) == by_columns.data() && start(by_rows) == by_rows.data());
    CHECK(entries(by_columns) == Numbers{1, 2, 3, 4, 5, 6});
    CHECK(entries(by_rows) == Numbers{1, 2, 3, 4, 5, 6});
    CHECK(entries(by_columns.transpose()) == Numbers{1, 4, 2, 5, 3, 6});
    CHECK(entries(by_columns.row(1)) == Numbers{4, 5, 6});
    CHECK(entries(by_rows.col(1)) == Numbers{2, 5});
    CHECK(entries(by_rows.rightCols(2)) == Numbers{2, 3, 5, 6});
    CHECK(start(by_columns.rightCols(2)) == &by_columns(0, 1));
    CHECK(entries((2 * by_columns).eval()) == Numbers{2, 4, 6, 8, 10, 12});

    Eigen::SparseMatrix<double> weights(3, 3);
    weights.insert(0, 2) = 7;
    weights.makeCompressed();
    const auto edges = repsel::Graph::from_sparse(3, weights.outerIndexPtr(),
                                                  weights.innerIndexPtr(), weights.valuePtr())
                           .edges();
    CHECK(edges.size() == 1 && edges[0].to == 2 && edges[0].weight == 7);
}

void opencv() {
    const cv::Mat_<double> values = (cv::Mat_<double>(2, 4) << 1, 2, 3, 4, 5, 6, 7, 8);
    CHECK(entries(values) == Numbers{1, 2, 3, 4, 5, 6, 7, 8});
    for (const int depth : {CV_8U, CV_32F, CV_64F}) {
        cv::Mat whole;
        values.convertTo(whole, depth);
        const cv::Mat region = whole(cv::Rect(1, 0, 2, 2));
        CHECK(start(region) == region.data);
        CHECK(entries(region) == Numbers{2, 3, 6, 7});
        CHECK(entries(whole.reshape(2).col(1)) == Numbers{3, 4, 7, 8});
    }
    CHECK(fails(REPSEL_INVALID_INPUT, "CV_8U", [] { entries(cv::Mat(2, 2, CV_16S)); }));
    CHECK(fails(REPSEL_INVALID_INPUT, "no rows", [] { repsel::similarity_graph(cv::Mat()); }));
}

}  // namespace

int main() {
    eigen();
    opencv();
}
