function tests = test_blocks
tests = localfunctions;
end

function test_graphs_join_mutual_neighbours
X = randn(30, 3);
[~, order] = sort(sum(X.^2, 2).' - 2 * (X * X.'), 2);
[~, place] = sort(order, 2);
near = place > 1 & place <= 5;
far = place > 25;
W = repsel.similarity_graph(X, 4);
assert(issparse(W) && isequal(W, W.') && isequal(full(W > 0), near & near.'));
assert(isequal(full(repsel.dissimilarity_graph(X, 'n_dissimilar', 5) > 0), far & far.'));
assert(isequal(repsel.similarity_graph([1, 2]), sparse(1, 1)));
end

function test_prox_keeps_the_shape
W = [0, 2; 2, 0];
assert_near(repsel.prox_tv([0; 10], W), [2; 8], 1e-12);
assert_near(repsel.prox_tv(uint8([0, 10]), W, 0.5), [1, 9], 1e-12);
assert_near(repsel.prox_tv([0, 10, 1; 10, 0, 2], W, 'weight', 2), [4, 6, 1.5; 6, 4, 1.5], 1e-12);
assert_near(repsel.prox_tv([3, 4], 0), [3, 4], 0);
end

function test_graph_forms_agree
z = randn(20, 1);
chain = sparse(1:19, 2:20, 1, 20, 20);
expected = repsel.prox_tv(z, chain);
for W = {chain.', chain + chain.', chain > 0, full(chain), single(full(chain)), chain + speye(20)}
    assert_near(repsel.prox_tv(z, W{1}), expected, 1e-12);
end
assert_near(repsel.prox_tv(z, sparse(20, 20)), z, 0);
end

function test_bad_input
chain = sparse(1:2, 2:3, 1, 3, 3);
assert_error(@() repsel.prox_tv([1; 2; NaN], chain), 'invalidInput', 'row 3, column 1');
assert_error(@() repsel.prox_tv([1, 2, NaN], chain), 'invalidInput', 'row 1, column 3');
assert_error(@() repsel.prox_tv([1, 1; 2, 2; 3, Inf], chain), 'invalidInput', 'row 3, column 2');
assert_error(@() repsel.prox_tv([1; 2], chain), 'invalidInput', '3 nodes');
assert_error(@() repsel.prox_tv(1:3, sparse(2, 3, -1, 3, 3)), 'invalidInput', 'weight -1');
assert_error(@() repsel.prox_tv(1:3, chain(1:2, :)), 'invalidInput', 'square');
assert_error(@() repsel.prox_tv(1:3, chain * 1i), 'invalidInput', 'complex');
assert_error(@() repsel.prox_tv(1:3, chain, -1), 'invalidInput', 'weight is -1');
end
