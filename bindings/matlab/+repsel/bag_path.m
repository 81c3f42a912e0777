function result = bag_path(bags, labels, varargin)
%BAG_PATH Follow the bag classifier as regularization falls, and rank the instances.
%   P = REPSEL.BAG_PATH(BAGS, LABELS) gives three structs of columns:
%
%     steps    regularization, selected (a count), objective, gap, iterations
%              and converged
%     ranking  the instances in their order of entry: bag, instance, row, label,
%              weight, step and regularization
%     weights  every non-zero weight at every step
%
%   REPSEL.BAG_PATH(..., NAME, VALUE) takes the options of REPSEL.BAGCLASSIFIER.
%   Give 'regularization' as a vector, or the number of 'steps'.
%
%   Example:
%     bags = arrayfun(@(b) [randn(5, 2); randn(1, 2) + 5 * (b > 10)], 1:20, ...
%         'UniformOutput', false);
%     labels = (1:20) > 10;
%     p = repsel.bag_path(bags, labels, 'penalty', 'l1', 'steps', 10);
%     first = [p.ranking.bag(1), p.ranking.instance(1)];
%
%   See also REPSEL.BAGCLASSIFIER.

narginchk(2, Inf);
result = repsel.internal.learn('path', bags, labels, varargin);
repsel.internal.warn_unless_converged(result.steps);
end
