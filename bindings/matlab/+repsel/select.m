function [s, coefficients, outlier_scores] = select(X, varargin)
%SELECT Pick the samples that span a collection, rare kinds included.
%   S = REPSEL.SELECT(X, K) picks exactly K rows of X, which has one sample a
%   row. S = REPSEL.SELECT(X) picks as many as the data calls for. S has:
%
%     indices      the picked rows, best first
%     scores       the score by which each pick was ranked
%     explained    the share of the variance that the first j picks rebuild
%     assignments  each sample's nearest pick, as a position in indices
%     support      every row that the optimum uses, best first
%     objective, gap, iterations, converged
%                  how the solve ended; gap is the relative duality gap
%     lambda1      the weight of sparsity that was used
%     approximate  whether the graphs or the kernel were approximated
%
%   [S, COEFFICIENTS, OUTLIER_SCORES] = REPSEL.SELECT(...) also computes how
%   much sample S.support(i) contributes to sample j, in COEFFICIENTS(i, j), and
%   how far each sample lies outside the rest.
%
%   REPSEL.SELECT(..., NAME, VALUE) sets options:
%
%     'method'           'ssds', 'sds' (sparsity alone) or 'smrs' (affine)
%     'alpha'            larger gives a larger support
%     'lambda1', 'lambda2', 'lambda3'
%                        the weights of sparsity, diversity and locality
%     'metric'           'euclidean', 'cosine' or 'precomputed' (X is the distances)
%     'standardize'      give each column a mean of 0 and a variance of 1 first
%     'center'           subtract the mean sample first
%     'n_similar', 'n_dissimilar', 'bandwidth', 'neighbors'
%                        shape the two weight graphs
%     'similarity', 'dissimilarity'
%                        your own graphs, as square matrices of weights
%     'kernel'           'linear', 'rbf', 'chi2' or 'precomputed' (X is the kernel)
%     'gamma', 'landmarks'
%                        a kernel's scale; how many samples span its space
%     'weights'          how many samples each one counts for
%     'ranking'          'coverage' (every group, little junk), the paper's
%                        'norm' and 'ratio', or 'residual'
%     'prune', 'prune_radius'
%                        pass over near-duplicates of better picks
%     'reject_outliers'  leave outliers out altogether
%     'outlier_rule'     'auto', or 'strict': a distant cluster is outliers too
%     'include', 'exclude'
%                        rows that must, or must not, be picked: indices or a mask
%     'solver', 'tol', 'max_iter'
%                        'auto' or 'fista'; the gap to stop at; the most steps
%     'threads'          the most to use; by default one a core, or OMP_NUM_THREADS
%     'progress'         true or false; by default long interactive calls show a bar
%
%   Example:
%     X = [randn(200, 5); randn(4, 5) + 8];
%     s = repsel.select(X, 10);
%     picks = X(s.indices, :);
%
%   See also REPSEL.PROTOTYPES, REPSEL.OUTLIER_SCORES, REPSEL.KEYFRAMES.

narginchk(1, Inf);
[options, k] = repsel.internal.parse(varargin);
outputs = repsel_mex('select', X, k, options, nargout);
[s, coefficients, outlier_scores] = outputs{:};
coefficients = coefficients.';
repsel.internal.warn_unless_converged(s);
end
