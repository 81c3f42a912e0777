function scores = outlier_scores(X, varargin)
%OUTLIER_SCORES How far each sample lies outside the rest.
%   SCORES = REPSEL.OUTLIER_SCORES(X) scores each row of X, in robust standard
%   deviations. A typical sample scores near 0.
%
%   REPSEL.OUTLIER_SCORES(X, NAME, VALUE) takes the options of REPSEL.SELECT.
%
%   Example:
%     X = [randn(200, 5); 20 * ones(1, 5)];
%     [~, oddest] = max(repsel.outlier_scores(X));
%
%   See also REPSEL.SELECT.

narginchk(1, Inf);
scores = repsel_mex('outlier_scores', X, repsel.internal.parse(varargin));
end
