function d = deduplicate(X, varargin)
%DEDUPLICATE Find the samples that are copies of another.
%   D = REPSEL.DEDUPLICATE(X, RADIUS) keeps each row of X unless an earlier kept
%   row is within RADIUS, which is 0 if omitted. D has:
%
%     indices      the rows to keep, rising
%     assignments  each row's keeper, as a position in indices; 0 if it has a match
%     matches      with 'reference', its first row within RADIUS of each row, or 0
%     approximate  whether some copies may have been missed
%
%   REPSEL.DEDUPLICATE(..., NAME, VALUE) sets options:
%
%     'reference'  other samples; rows of X within RADIUS of one are dropped too
%     'weights'    of two copies, the heavier is kept
%     'search'     'exact' compares every pair, however many
%     'metric', 'standardize', 'threads', 'progress'
%                  as for REPSEL.SELECT
%
%   Example:
%     X = repmat(randn(20, 8), 3, 1) + 1e-3 * randn(60, 8);
%     d = repsel.deduplicate(X, 0.1);
%     distinct = X(d.indices, :);
%
%   See also REPSEL.PROTOTYPES.

narginchk(1, Inf);
[options, radius] = repsel.internal.parse(varargin);
[radius, options] = repsel.internal.take(options, 'radius', radius);
[reference, options] = repsel.internal.take(options, 'reference', []);
d = repsel_mex('deduplicate', X, radius, reference, options);
end
