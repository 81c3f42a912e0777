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

    CHECK(entries(by_columns.cast<Eigen::half>().eval()) == Numbers{1, 2, 3, 4, 5, 6});
    const Eigen::SparseMatrix<double> sparse_columns = by_columns.sparseView();
    Eigen::SparseMatrix<float, Eigen::RowMajor> sparse_rows = by_rows.sparseView();
    CHECK(entries(sparse_columns) == entries(by_columns) && entries(sparse_rows) == entries(by_rows));
    sparse_rows.reserve(Eigen::VectorXi::Constant(2, 9));
    CHECK(!sparse_rows.isCompressed() && entries(sparse_rows) == entries(by_rows));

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
    for (const int depth : {CV_8U, CV_8S, CV_16U, CV_16S, CV_16F, CV_32F, CV_64F}) {
        cv::Mat whole;
        values.convertTo(whole, depth);
        const cv::Mat region = whole(cv::Rect(1, 0, 2, 2));
        CHECK(start(region) == region.data);
        CHECK(entries(region) == Numbers{2, 3, 6, 7});
        CHECK(entries(whole.reshape(2).col(1)) == Numbers{3, 4, 7, 8});
    }
    CHECK(fails(REPSEL_INVALID_INPUT, "16 bits", [] { entries(cv::Mat(2, 2, CV_32S)); }));
    CHECK(fails(REPSEL_INVALID_INPUT, "no rows", [] { repsel::similarity_graph(cv::Mat()); }));
}

// Only a region of the picture changes: from blue to red, after six frames.
void opencv_frames() {
    std::vector<cv::Mat> regions;
    for (int t = 0; t < 12; ++t) {
        regions.push_back(cv::Mat(40, 60, CV_8UC3, cv::Scalar::all(255))(cv::Rect(5, 5, 32, 24)));
        regions.back() = t < 6 ? cv::Scalar(220, 60, 60) : cv::Scalar(60, 60, 220);
    }
    const repsel_frame view = *repsel::Frame(regions[0]).get();
    CHECK(view.data == regions[0].data && view.format == REPSEL_BGR);
    CHECK(view.width == 32 && view.row_stride == 180 && view.col_stride == 3);
    CHECK(repsel::keyframes(regions, 2).counts == Indices{6, 6});
    CHECK(fails(REPSEL_INVALID_INPUT, "channels", [] { repsel::Frame(cv::Mat(2, 2, CV_8UC2)); }));
}

void bags_of_either() {
    const std::vector<Eigen::MatrixXf> training = {Eigen::MatrixXf::Zero(3, 2),
                                                   Eigen::MatrixXf::Constant(2, 2, 9)};
    const repsel::BagClassifier model(training, std::vector{false, true});
    const std::vector<cv::Mat> unseen = {cv::Mat(4, 2, CV_8U, cv::Scalar(8))};
    CHECK(model.predict(unseen) == std::vector{true});
}

}  // namespace

int main() {
    eigen();
    opencv();
    opencv_frames();
    bags_of_either();
}
