function W = similarity_graph(X, varargin)
%SIMILARITY_GRAPH Join the samples that are each among the other's nearest.
%   W = REPSEL.SIMILARITY_GRAPH(X) gives a symmetric sparse matrix, with a node
%   for each row of X and weights that fall with distance.
%
%   W = REPSEL.SIMILARITY_GRAPH(X, N_SIMILAR) looks among that many nearest.
%
%   REPSEL.SIMILARITY_GRAPH(..., NAME, VALUE) sets options:
%
%     'n_similar'  the same as N_SIMILAR
%     'bandwidth'  the squared distance at which similarity falls to 1/e
%     'neighbors'  'auto', 'exact' or 'approximate'
%     'metric', 'standardize', 'threads', 'progress'
%                  as for REPSEL.SELECT
%
%   Example:
%     X = randn(100, 2);
%     W = repsel.similarity_graph(X, 5);
%     s = repsel.select(X, 10, 'similarity', W);
%
%   See also REPSEL.DISSIMILARITY_GRAPH, REPSEL.PROX_TV, GPLOT.

narginchk(1, Inf);
W = repsel.internal.weight_graph('similarity_graph', X, 'n_similar', varargin);
end
