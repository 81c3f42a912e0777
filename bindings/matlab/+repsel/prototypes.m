function p = prototypes(X, k, varargin)
%PROTOTYPES Pick typical samples, to label or to train on.
%   P = REPSEL.PROTOTYPES(X, K) picks exactly K rows of X. P has:
%
%     indices      the picks: those included, then the rest by falling weight
%     assignments  each sample's nearest pick, as a position in indices
%     weights      the total weight, or the number, of each pick's samples
%     cost         the weighted sum of the distances to the nearest picks
%     approximate  whether only some samples were tried as picks
%
%   P = REPSEL.PROTOTYPES(X, K, LABELS) takes each row's class, as numbers,
%   logicals or texts. The picks then suit a classifier, and every class gets
%   one if K allows.
%
%   REPSEL.PROTOTYPES(..., NAME, VALUE) sets options:
%
%     'labels'          the same as LABELS
%     'weights'         how much each sample counts
%     'include'         rows that must be picked: indices or a mask
%     'neighbor_graph'  false for plain k-medoids
%     'search'          'exact' tries every sample as a pick, however many
%     'threads', 'progress'
%                       as for REPSEL.SELECT
%
%   Example:
%     X = [randn(100, 2); randn(100, 2) + 6];
%     p = repsel.prototypes(X, 2);
%     centres = X(p.indices, :);
%
%   See also REPSEL.SELECT.

narginchk(2, Inf);
[options, labels] = repsel.internal.parse(varargin);
[labels, options] = repsel.internal.take(options, 'labels', labels);
p = repsel_mex('prototypes', X, k, repsel.internal.group_numbers(labels, 'labels'), options);
end
