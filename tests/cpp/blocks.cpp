// Views, options, exceptions and progress, through the graphs and the prox.

#include "support.hpp"

static_assert(is_move_only<repsel::Graph> && is_move_only<repsel::Options>);

namespace {

const Numbers points = {0, 1, 10, 12};

void views_read_in_place() {
    const std::vector<float> floats = {1, 2, 3, 4, 5, 6};
    const repsel::Matrix view(floats, 2, 3);
    CHECK(view.get()->data == floats.data());
    CHECK(entries(view) == Numbers{1, 2, 3, 4, 5, 6});
    CHECK(entries({floats.data() + 5, 2, 3, -1, -2}) == Numbers{6, 4, 2, 5, 3, 1});

    const std::vector<std::array<std::uint8_t, 2>> pairs = {{1, 2}, {3, 255}};
    CHECK(repsel::Matrix(pairs).get()->data == pairs.data());
    CHECK(entries(pairs) == Numbers{1, 2, 3, 255});

    CHECK(fails(REPSEL_INVALID_INPUT, "rows * cols", [&] { repsel::Matrix(floats, 4, 2); }));
}

void every_form_gives_the_same_graph() {
    const Numbers dense = {0, 2, 0, 2, 0, 1, 0, 1, 0}, weights = {2, 1};
    const int starts[] = {0, 1, 2, 2}, columns[] = {1, 2};
    const repsel::Graph graphs[] = {repsel::Graph(3, {{1, 0, 2.0}, {1, 2}}),
                                    repsel::Graph::from_matrix({dense, 3, 3}),
                                    repsel::Graph::from_sparse(3, starts, columns, weights.data())};
    for (const repsel::Graph &graph : graphs) {
        const auto edges = graph.edges();
        CHECK(graph.nodes() == 3 && edges.size() == 2);
        CHECK(edges[0].from == 0 && edges[0].to == 1 && edges[0].weight == 2);
        CHECK(near(repsel::prox_tv(Numbers{0, 10, 20}, graph), {2, 9, 19}));
    }
}

void options_reach_the_verb() {
    const repsel::Matrix x(points, 4, 1);
    const auto close = repsel::similarity_graph(x, {{"n_similar", 1}, {"bandwidth", 2.0}}).edges();
    CHECK(close.size() == 2 && near({close[1].weight}, {std::exp(-2.0)}));
    const auto far = repsel::dissimilarity_graph(x, repsel::Options().set("n_dissimilar", 1));
    CHECK(far.edges().size() == 1 && far.edges()[0].to == 3);
    CHECK(fails(REPSEL_INVALID_OPTION, "did you mean 'bandwidth'",
                [&] { repsel::similarity_graph(x, {{"bandwith", "wide"}}); }));
}

void a_handle_that_was_moved_from_throws() {
    repsel::Graph first(2, {{0, 1}});
    const repsel::Graph second = std::move(first);
    CHECK(second.nodes() == 2);
    CHECK(fails(REPSEL_INVALID_INPUT, "graph is NULL", [&] { first.nodes(); }));
}

void progress_listens_cancels_and_throws() {
    const auto run = [](auto listener) {
        repsel::Options options;
        options.progress(std::move(listener));
        const repsel::Options moved = std::move(options);
        return repsel::similarity_graph({points, 4, 1}, moved);
    };
    int calls = 0;
    CHECK(run([&](const char *, double) { ++calls; }).nodes() == 4 && calls > 0);
    CHECK(fails(REPSEL_CANCELLED, "cancelled", [&] { run([](auto, auto) { return false; }); }));
    try {
        run([](const std::string &, double) { throw 42; });
        CHECK(false);
    } catch (int thrown) {
        CHECK(thrown == 42);
    }
    CHECK(run([](auto, auto) { return true; }).nodes() == 4);
}

void copies_and_nearest_rows_are_found() {
    const std::vector<std::int16_t> values{0, 6, 12, 70}, others{30, 75};
    const repsel::Matrix x(values, 4, 1), reference(others, 2, 1);
    constexpr auto none = repsel::Deduplication::none;
    CHECK(repsel::deduplicate(x, 10).indices == Indices{0, 2, 3});
    CHECK(repsel::deduplicate(x, reference, 10).matches == Indices{none, none, none, 1});
    CHECK(repsel::assign(x, reference).distances == Numbers{30, 24, 18, 5});
    CHECK(repsel::prototypes(x, 1, {}, {{"like", repsel::Matrix(&others[1], 1, 1)}}).indices.size() == 1);
    const Indices labels{4, repsel::unlabeled, repsel::unlabeled, 9};
    CHECK(repsel::prototypes(x, 0, labels, {{"per_class", 1}}).indices == Indices{0, 3});

    const int starts[] = {0, 1, 3}, indices[] = {2, 1, 0};
    CHECK(entries(repsel::Matrix::csr(2, 3, starts, indices, &values[1])) == Numbers{0, 0, 6, 70, 12, 0});
}

}  // namespace

int main() {
    CHECK(repsel::version() == std::string(repsel_version()));
    views_read_in_place();
    every_form_gives_the_same_graph();
    options_reach_the_verb();
    copies_and_nearest_rows_are_found();
    a_handle_that_was_moved_from_throws();
    progress_listens_cancels_and_throws();
}
