function p = prototypes(X, k, varargin)
%PROTOTYPES Pick typical samples, to label or to train on.
%   P = REPSEL.PROTOTYPES(X, K) picks exactly K rows of X. P has:
%
%     indices      the picks: those included, then the rest by falling weight
%     assignments  each sample's nearest pick, as a position in indices
%     weights      the total weight, or the number, of each pick's samples
%     cost         the weighted sum of the distances to the nearest picks
%     approximate  whether only some samples were tried as picks
%     means, deviations
%                  what 'standardize' subtracted and divided by
%
%   P = REPSEL.PROTOTYPES(X, K, LABELS) takes each row's class, as numbers,
%   logicals or texts. The picks then suit a classifier, and every class gets
%   one if K allows. NaN or a missing value is a row with no label.
%
%   REPSEL.PROTOTYPES(..., NAME, VALUE) sets options:
%
%     'labels'          the same as LABELS
%     'weights'         how much each sample counts
%     'include'         rows that must be picked: indices or a mask
%     'exclude'         rows that must not
%     'per_class'       how many of each class, with K = []: one number, or one
%                       for each class in the order of UNIQUE(LABELS)
%     'like'            examples to resemble: indices, a mask, or a matrix of two
%                       or more rows
%     'neighbor_graph'  false for plain k-medoids
%     'search'          'exact' tries every sample as a pick, however many
%     'metric', 'standardize', 'threads', 'progress'
%                       as for REPSEL.SELECT
%
%   Example:
%     X = [randn(100, 2); randn(100, 2) + 6];
%     p = repsel.prototypes(X, 2);
%     centres = X(p.indices, :);
%
%   See also REPSEL.SELECT, REPSEL.ASSIGN.

narginchk(2, Inf);
[options, labels] = repsel.internal.parse(varargin);
[labels, options] = repsel.internal.take(options, 'labels', labels);
p = repsel_mex('prototypes', X, k, repsel.internal.class_numbers(labels), options);
end
