function W = dissimilarity_graph(X, varargin)
%DISSIMILARITY_GRAPH Join the samples that are each among the other's farthest.
%   W = REPSEL.DISSIMILARITY_GRAPH(X) gives a symmetric sparse matrix of
%   weights, with a node for each row of X.
%
%   W = REPSEL.DISSIMILARITY_GRAPH(X, N_DISSIMILAR) looks among that many
%   farthest.
%
%   REPSEL.DISSIMILARITY_GRAPH(..., NAME, VALUE) takes 'n_dissimilar' and the
%   options of REPSEL.SIMILARITY_GRAPH.
%
%   Example:
%     W = repsel.dissimilarity_graph(randn(100, 2), 5);
%     [i, j] = find(triu(W));
%
%   See also REPSEL.SIMILARITY_GRAPH, REPSEL.SELECT.

narginchk(1, Inf);
W = repsel.internal.weight_graph('dissimilarity_graph', X, 'n_dissimilar', varargin);
end
