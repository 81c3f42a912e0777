function [assignments, distances] = assign(X, picks, varargin)
%ASSIGN Find the nearest of some given rows.
%   [A, D] = REPSEL.ASSIGN(X, PICKS) gives, for each row of X, the nearest row of
%   the matrix PICKS and the distance to it. Either may be sparse.
%
%   REPSEL.ASSIGN(..., NAME, VALUE) takes 'metric', 'standardize', 'threads' and
%   'progress'. To standardise new rows as REPSEL.PROTOTYPES did its own, pass
%   its 'means' and 'deviations'.
%
%   Example:
%     X = randn(200, 3);
%     p = repsel.prototypes(X, 5);
%     nearest = repsel.assign(randn(10, 3), X(p.indices, :));
%
%   See also REPSEL.PROTOTYPES.

narginchk(2, Inf);
found = repsel_mex('assign', X, picks, repsel.internal.parse(varargin));
assignments = found.assignments;
distances = found.distances;
end
