function tests = test_select
tests = localfunctions;
end

function test_result
X = [randn(60, 5); randn(2, 5) + 10];
s = repsel.select(X, 6);
assert(isequal(size(s.indices), size(s.scores), [6, 1]) && any(s.indices > 60));
centred = X - mean(X, 1);
assert_near(s.explained(2), norm(centred * orth(centred(s.indices(1:2), :).'), 'fro')^2 / norm(centred, 'fro')^2, 1e-9);
assert(s.converged && islogical(s.converged) && s.gap <= 1e-4 && ~s.approximate);
assert(isequal(s.assignments, nearest(X, s.indices)));
end

function test_coefficients_give_the_objective
X = randn(40, 6);
[s, V] = repsel.select(X, 'method', 'sds', 'center', false, 'alpha', 4);
assert(isequal(size(V), [numel(s.support), 40]));
objective = norm(X - V.' * X(s.support, :), 'fro')^2 / 2 + s.lambda1 * sum(sqrt(sum(V.^2, 2)));
assert_near(objective / s.objective, 1, 1e-6);
end

function test_outlier_scores
X = randn(80, 4);
X(17, :) = 30;
[~, ~, scores] = repsel.select(X, 3, 'threads', 1);
assert(isequal(scores, repsel.outlier_scores(X)) && find(scores == max(scores)) == 17);
end

function test_classes_and_storage_agree
X = randi(255, 50, 6);
expected = picks(repsel.select(X, 5));
for convert = {@single, @uint8, @int16, @uint64, @sparse, @(X) 1e-8 * X, @(X) X + 1e6}
    assert(isequal(picks(repsel.select(convert{1}(X), int8(5))), expected));
end
assert(isequal(repsel.select(X > 99, 5), repsel.select(double(X > 99), 5)));
% Octave stores these without their entries.
assert(isequal(repsel.select(diag(1:6), 2), repsel.select(full(diag(1:6)), 2)));
assert(isequal(picks(repsel.select(1:4)), 1));
end

function test_option_forms
X = randn(50, 4);
expected = repsel.select(X, 'alpha', 5, 'prune', true);
assert(~isequal(expected, repsel.select(X)));
assert(isequal(expected, repsel.select(X, [], 'Alpha', single(5), 'PRUNE', 1, 'tol', [])));
assert(isequal(expected, repsel.select(X, struct('alpha', 2, 'prune', true), 'alpha', 5)));
end

function test_include_and_exclude
X = randn(30, 4);
s = repsel.select(X, 5, 'include', [30, 1], 'exclude', 2:20);
assert(isequal(s.indices(1:2), [30; 1]) && all(s.indices(3:5) > 20));
assert(isequal(s, repsel.select(X, 5, 'include', [30; 1], 'exclude', ismember(1:30, 2:20))));
end

function test_own_graphs_and_kernel
X = randn(40, 3);
graphs = {'similarity', repsel.similarity_graph(X, 4), 'dissimilarity', full(repsel.dissimilarity_graph(X, 5))};
assert(isequal(picks(repsel.select(X, 5, graphs{:})), picks(repsel.select(X, 5, 'n_similar', 4, 'n_dissimilar', 5))));
assert(isequal(picks(repsel.select(X * X.', 3, 'kernel', 'precomputed')), picks(repsel.select(X, 3))));
end

function test_a_limit_warns
state = warning('error', 'repsel:notConverged');
restore = onCleanup(@() warning(state));
assert_error(@() repsel.select(randn(60, 8), 'max_iter', 1, 'tol', 1e-12), 'notConverged', 'max_iter');
end

function test_bad_input
X = randn(9, 3);
holed = X;
holed(7, 2) = NaN;
assert_error(@() repsel.select(holed), 'invalidInput', 'row 7, column 2');
assert_error(@() repsel.select([]), 'invalidInput', 'no rows');
assert_error(@() repsel.select(zeros(3, 0)), 'invalidInput', 'no columns');
assert_error(@() repsel.select(X + 1i), 'invalidInput', 'complex');
assert_error(@() repsel.select({X}), 'invalidInput', 'class cell');
assert_error(@() repsel.select('text'), 'invalidInput', 'class char');
assert_error(@() repsel.select(ones(2, 2, 2)), 'invalidInput', '3-D');
for k = [0, 10, -1, 2.5, NaN, Inf]
    assert_error(@() repsel.select(X, k), 'invalidInput', 'k is');
end
assert_error(@() repsel.select(X, [1, 2]), 'invalidInput', 'k must be a scalar');
assert_error(@() repsel.similarity_graph((1:4e5).', 3e5), 'tooLarge', 'more memory than is free');
end

function test_bad_options
X = randn(9, 3);
assert_error(@() repsel.select(X, 'alhpa', 2), 'invalidOption', 'did you mean ''alpha''');
assert_error(@() repsel.select(X, 'no such', 2), 'invalidOption', 'no such');
assert_error(@() repsel.select(X, 'method', '%s%d'), 'invalidOption', '%s%d');
assert_error(@() repsel.select(X, 'alpha'), 'invalidOption', 'no value');
assert_error(@() repsel.select(X, 2, 3, 4), 'invalidOption', 'name of an option');
assert_error(@() repsel.select(X, 'alpha', {2}), 'invalidOption', 'class cell');
assert_error(@() repsel.select(X, 'progress', @disp), 'invalidOption', 'true or false');
assert_error(@() repsel.select(X, 'include', 0), 'invalidOption', 'start at 1');
assert_error(@() repsel.select(X, 'exclude', 10), 'invalidOption', 'index 10');
end

function test_prototypes
X = [randn(30, 2); randn(20, 2) + 20];
p = repsel.prototypes(X, 2);
assert(isequal(p.weights, [30; 20]) && isequal(p.assignments, nearest(X, p.indices)));
assert_near(p.cost, sum(sqrt(sum((X - X(p.indices(p.assignments), :)).^2, 2))), 1e-4);
assert(ismember(44, picks(repsel.prototypes(X, 2, 'include', 44))));
assert_error(@() repsel.prototypes(X, []), 'invalidInput', 'needs k');
end

function test_prototypes_with_labels
X = randn(40, 2);
labels = [-1 * ones(38, 1); 0.5; 7];
names = cellstr(num2str(labels));
assert(all(ismember([39, 40], picks(repsel.prototypes(X, 3, labels)))));
assert(all(ismember([39, 40], picks(repsel.prototypes(X, 3, names)))));
assert(isequal(repsel.prototypes(X, 3, 'labels', labels), repsel.prototypes(X, 3, labels)));
assert_error(@() repsel.prototypes(X, 3, 1:5), 'invalidInput', 'labels');
end

function positions = nearest(X, rows)
[~, positions] = min(sum(X(rows, :).^2, 2).' - 2 * X * X(rows, :).', [], 2);
end
