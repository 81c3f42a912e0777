function q = prox_tv(z, W, varargin)
%PROX_TV Total-variation denoising on a graph, solved exactly.
%   Q = REPSEL.PROX_TV(Z, W, WEIGHT) minimises
%
%     norm(Q - Z)^2 / 2 + WEIGHT * (sum of W(i, j) * abs(Q(i) - Q(j)) over edges)
%
%   with each edge counted once. WEIGHT is 1 if omitted. Z has one value a node;
%   if it is a matrix, each column is solved for. Q is double, of the size of Z.
%   W is a square matrix of weights: sparse or full, symmetric or triangular.
%
%   REPSEL.PROX_TV(..., NAME, VALUE) takes 'weight', 'threads' and 'progress'.
%
%   Example:
%     z = [zeros(50, 1); ones(50, 1)] + 0.1 * randn(100, 1);
%     chain = sparse(1:99, 2:100, 1, 100, 100);
%     q = repsel.prox_tv(z, chain, 0.5);
%
%   See also REPSEL.SIMILARITY_GRAPH.

narginchk(2, Inf);
[options, weight] = repsel.internal.parse(varargin);
[weight, options] = repsel.internal.take(options, 'weight', weight);
if isempty(weight)
    weight = 1;
end

q = repsel_mex('prox_tv', z, W, weight, options);
end
