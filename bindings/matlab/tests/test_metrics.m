function tests = test_metrics
tests = localfunctions;
end

function test_metrics_match_rescaling_by_hand
X = randn(80, 5) .* [1, 10, 100, 1, 1] + 3;
D = sqrt(sum((permute(X, [1, 3, 2]) - permute(X, [3, 1, 2])).^2, 3));
for verb = {@repsel.select, @repsel.prototypes}
    choose = @(data, varargin) picks(verb{1}(data, 4, varargin{:}));
    assert(isequal(choose(X, 'standardize', true), choose((X - mean(X)) ./ std(X))));
    assert(isequal(choose(X, 'metric', 'cosine'), choose(X ./ sqrt(sum(X.^2, 2)))));
    assert(isequal(choose(D, 'metric', 'precomputed'), choose(X)));
end
D(7, 2) = -1;
assert_error(@() repsel.prototypes(D, 2, 'metric', 'precomputed'), 'invalidInput', 'row 7, column 2');
end

function test_sparse_and_narrow_arrays_give_the_answers_of_doubles
S = sprand(150, 800, 0.01);
assert_near(full(repsel.similarity_graph(S)), full(repsel.similarity_graph(full(S))), 1e-8);
assert(isequal(repsel.deduplicate([S; S] ~= 0), repsel.deduplicate(full([S; S] ~= 0))));
X = randi(100, 60, 4);
for type = {'int8', 'int16', 'uint16', 'int32'}
    assert(isequal(repsel.prototypes(cast(X, type{1}), 5), repsel.prototypes(X, 5)));
end
end

function test_a_table_keeps_its_values_and_names_a_bad_column
T = struct('Properties', struct('VariableNames', {{'a', 'b'}}), 'a', int8([1; 2]), 'b', [0.5; 900]);
assert(isequal(repsel.internal.table_numbers(T), [1, 0.5; 2, 900]));
T.b = {'x'; 'y'};
assert_error(@() repsel.internal.table_numbers(T), 'invalidInput', 'column ''b''');
end

function test_assign
[nearest, distances] = repsel.assign([0; 4; 9], [10; 1]);
assert(isequal(nearest, [2; 2; 1]) && isequal(distances, [1; 3; 1]));
X = randn(50, 2) .* [1, 1000];
p = repsel.prototypes(X, 4, 'standardize', true);
nearest = repsel.assign(X(1:9, :), X(p.indices, :), 'means', p.means, 'deviations', p.deviations);
assert(isequal(nearest, p.assignments(1:9)));
end

function test_deduplicate
d = repsel.deduplicate([0; 0.6; 1.2; 7], 1, 'reference', [3; 7.5]);
assert(isequal(d.indices, [1; 3]) && isequal([d.assignments, d.matches], [1, 0; 1, 0; 2, 0; 0, 2]));
end

function test_prototypes_for_curation
groups = repmat((1:3).', 20, 1);
X = 30 * groups + randn(60, 2);
counts = @(varargin) sum(groups(picks(repsel.prototypes(X, varargin{:}))) == 1:3, 1);
assert(isequal(counts([], groups, 'per_class', [2, 0, 3]), [2, 0, 3]));
assert(isequal(counts(4, 'exclude', groups > 1), [4, 0, 0]));
assert(isequal(counts(4, 'like', [2, 5]), [0, 4, 0]));
assert(isequal(counts(4, 'like', X([3, 6], :)), [0, 0, 4]));
assert(isequal(counts(3, [7; NaN(59, 1)], 'include', 1), [1, 1, 1]));
end
