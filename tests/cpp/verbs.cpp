// Every verb, on the cross-language fixture; see tests/fixture/README.md.

#include <cstdio>
#include <numeric>
#include <thread>

#include "support.hpp"

static_assert(is_move_only<repsel::Selection> && is_move_only<repsel::Summarizer> &&
              is_move_only<repsel::BagClassifier<int>>);

namespace {

template <class T> std::vector<T> read(const std::string &name) {
    std::ifstream file("tests/fixture/" + name + ".txt");
    return {std::istream_iterator<T>(file), {}};
}

template <class T> T sum(const std::vector<T> &values) {
    return std::accumulate(values.begin(), values.end(), T{});
}

constexpr std::size_t side = 48;
const auto samples = read<float>("samples");
const std::vector<std::uint8_t> pixels(samples.begin(), samples.end());
const repsel::Matrix x(samples, side, side);
const auto ids = read<int>("bags");
const auto labels = read<std::string>("labels");
const repsel::Bags bags(x, ids);

void representatives() {
    const repsel::Selection found = repsel::select(x, 6);
    CHECK(found.indices == read<std::size_t>("select"));
    CHECK(found.explained.size() == 6 && found.explained.front() < found.explained.back());
    CHECK(found.scores.size() == 6 && found.assignments[found.indices[2]] == 2);
    CHECK(found.report.converged && found.lambda1 > 0 && !found.approximate);
    const repsel::Table v = found.coefficients(x);
    CHECK(v.rows == found.support.size() && v.cols == side && v(0, found.support[0]) > 0);
    CHECK(found.outlier_scores(x) == repsel::outlier_scores(x));

    const Indices exclude = {8, 9, 10, 11, 12, 13, 14, 15};
    CHECK(repsel::select(x, 6, {{"method", "sds"}, {"include", {0}}, {"exclude", exclude}}).indices ==
          read<std::size_t>("select_options"));

    const auto own = repsel::select(x, {}, {{"similarity", repsel::similarity_graph(x, {{"n_similar", 5}})}});
    CHECK(own.indices == repsel::select(x, {}, {{"n_similar", 5}, {"center", true}}).indices);
    CHECK(fails(REPSEL_INVALID_INPUT, "k is 49", [] { repsel::select(x, 49); }));
}

void prototypes() {
    const repsel::Prototypes found = repsel::prototypes(x, 6);
    CHECK(found.indices == read<std::size_t>("prototypes"));
    CHECK(found.assignments.size() == side && sum(found.weights) == side);
    CHECK(found.cost > 0 && !found.approximate);

    std::vector<int> classes(side, -1);
    classes[5] = 7;
    const Indices picks = repsel::prototypes(x, 2, classes).indices;
    CHECK(picks[0] == 5 || picks[1] == 5);
}

void prox() {
    const repsel::Matrix first_column(samples.data(), 1, side, 0, side);
    const auto q = repsel::prox_tv(first_column, repsel::similarity_graph(x), 3);
    CHECK(near(q.values, read<double>("prox"), 1e-6));
}

void keyframes() {
    std::vector<repsel::Frame> frames;
    for (std::size_t t = 0; t < side; ++t) frames.emplace_back(&pixels[t * side], 6, 8, REPSEL_GRAY);
    const repsel::Keyframes found = repsel::keyframes(frames);
    CHECK(found.indices == read<std::size_t>("keyframes"));
    CHECK(sum(found.counts) == side && found.spans.back().first + found.spans.back().length == side);
    CHECK(fails(REPSEL_INVALID_INPUT, "timestamps", [&] { repsel::keyframes(frames, 2, {0.5}); }));
}

// Whatever the layout, two keyframes come one from each of the fixture's first two shots.
template <class View> void two_shots(View view) {
    repsel::Summarizer summarizer({{"threads", 1}});
    for (std::size_t t = 0; t < 16; ++t) {
        const std::vector<std::uint8_t> values(&pixels[t * side], &pixels[(t + 1) * side]);
        summarizer.push(view(values), 100 + static_cast<double>(t));
    }
    const repsel::Keyframes found = summarizer.keyframes(2);
    CHECK(summarizer.size() == 16 && found.indices[0] < 8 && found.indices[1] >= 8);
    CHECK(found.timestamps[1] == 100 + static_cast<double>(found.indices[1]));
    CHECK(found.shot_starts == std::vector<std::size_t>{0, 8});
    const std::vector<std::uint8_t> heavy(&pixels[0], &pixels[side]);
    summarizer.push(view(heavy), std::nullopt, 1000);
    CHECK(summarizer.keyframes(1).indices[0] == 16);
}

void frame_layouts() {
    using repsel::Frame;
    two_shots([](const auto &values) { return Frame(values, 4, 4, REPSEL_RGB); });
    two_shots([](const auto &values) { return Frame(values.data(), 3, 3, REPSEL_BGRA, 16); });
    two_shots([](const auto &values) { return Frame::features(values); });
    two_shots([](const auto &values) {
        return Frame::yuv420({&values[0], 4, 8}, {&values[32], 2, 4}, {&values[40], 2, 4});
    });
    two_shots([](const auto &values) { return Frame::nv12(&values[0], &values[32], 4, 8, 8); });
    CHECK(fails(REPSEL_INVALID_INPUT, "channels", [] { Frame(pixels, side, side, REPSEL_RGB); }));
    CHECK(fails(REPSEL_INVALID_INPUT, "half", [] { Frame::yuv420(x, x, x); }));
}

void saved_models(const std::string &scratch_file) {
    using Classifier = repsel::BagClassifier<std::string>;
    const repsel::BagClassifier fitted(bags, labels, {{"regularization", 1}, {"tol", 1e-9}});
    if (const char *folder = std::getenv("REPSEL_MODELS")) fitted.save(folder + std::string("/cpp.bin"));
    fitted.save(scratch_file);
    const Classifier reloaded = Classifier::load(scratch_file);
    std::remove(scratch_file.c_str());
    const Classifier stored = Classifier::load("tests/fixture/model.bin");

    std::vector<std::thread> threads;
    for (const Classifier *model : {&fitted, &reloaded, &stored, &stored}) {
        threads.emplace_back([model] {
            CHECK(near(model->predict_proba(bags).values, read<double>("probabilities"), 1e-4));
            CHECK(model->predict(bags) == labels);
        });
    }
    for (std::thread &thread : threads) thread.join();

    std::ifstream file("tests/fixture/model.bin", std::ios::binary);
    std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    CHECK(stored.to_bytes() == bytes);
    CHECK(fails(REPSEL_INVALID_INPUT, "texts", [&] { repsel::BagClassifier<int>::from_bytes(bytes); }));
    bytes.pop_back();
    CHECK(fails(REPSEL_INVALID_MODEL, "", [&] { Classifier::from_bytes(bytes); }));
    CHECK(fails(REPSEL_INVALID_INPUT, "cannot read", [&] { Classifier::load(scratch_file); }));
}

// A bag is positive if it holds a value near 9, which is always its second instance.
void instances_and_studies() {
    std::vector<std::vector<std::array<double, 1>>> list;
    std::vector<int> signs;
    for (int g = 0; g < 12; ++g) {
        list.push_back({{0.1 * g}, {g % 2 ? 9 + 0.1 * g : 1 - 0.1 * g}});
        signs.push_back(g % 2 ? 1 : -1);
    }
    const repsel::BagClassifier model(list, signs, {{"penalty", "l21"}});
    CHECK(model.classes() == std::vector<int>{-1, 1} && model.predict(list) == signs);
    CHECK(model.features() == 1 && model.report().converged && model.bag_scores(list)(1, 1) > 0);
    const repsel::Table scores = model.instance_scores(list);
    CHECK(scores.rows == 24 && scores(3, 1) > scores(2, 1));
    CHECK(model.predict_instance_proba(list)(3, 1) > 0.5);
    CHECK(!model.selected().at("bag").empty() && !model.weights().at("weight").empty());
    CHECK(fails(REPSEL_INVALID_INPUT, "do not fit",
                [&] { repsel::BagClassifier<unsigned>::from_bytes(model.to_bytes()); }));

    repsel::Options grid{{"gamma", 1}, {"mu", 0.5}, {"regularization", {0.1, 0.01}}, {"folds", 2}};
    const repsel::BagClassifierCV tuned(list, signs, grid.set("pooling", "softmax"));
    CHECK(tuned.pooling() == "softmax" && tuned.exact() && tuned.feature_names().empty());
    CHECK(tuned.witnesses(list)[1][0] == 1 && tuned.witnesses_of(1, list)[3][0] == 1);
    const auto named = tuned.with_feature_names({"depth"}).to_bytes();
    CHECK(repsel::BagClassifier<int>::from_bytes(named).feature_names().at(0) == "depth");
    CHECK(tuned.predict(list) == signs && tuned.settings().at("accuracy") == Numbers{1, 1});
    CHECK(sum(repsel::cross_validate_bags(list, signs, grid.set("outer_folds", 2)).at("correct")) == 12);

    const repsel::BagPath path = repsel::bag_path(list, signs, {{"steps", 3}});
    CHECK(path.steps.at("converged") == Numbers{1, 1, 1} && path.ranking.at("step")[0] == 0);
    CHECK(path.weights.at("step").back() == 2);
}

}  // namespace

int main(int, char **argv) {
    representatives();
    prototypes();
    prox();
    keyframes();
    frame_layouts();
    saved_models(argv[0] + std::string(".bin"));
    instances_and_studies();
}
