function results = cross_validate_bags(bags, labels, varargin)
%CROSS_VALIDATE_BAGS Estimate a tuned classifier's accuracy by nested cross-validation.
%   R = REPSEL.CROSS_VALIDATE_BAGS(BAGS, LABELS) predicts each fold by a model
%   that is tuned and trained on the others. R is a struct of the columns bag,
%   fold, label, predicted, correct, probability (of the true label) and
%   converged. A bag that is alone in its class is left out.
%
%   REPSEL.CROSS_VALIDATE_BAGS(..., NAME, VALUE) takes 'outer_folds' and the
%   options of REPSEL.BAGCLASSIFIERCV.
%
%   Example:
%     bags = arrayfun(@(b) [randn(5, 2); randn(1, 2) + 5 * (b > 10)], 1:20, ...
%         'UniformOutput', false);
%     labels = (1:20) > 10;
%     r = repsel.cross_validate_bags(bags, labels, 'outer_folds', 2);
%     accuracy = mean(r.correct);
%
%   See also REPSEL.BAGCLASSIFIERCV.

narginchk(2, Inf);
results = repsel.internal.learn('cross_validate', bags, labels, varargin);
repsel.internal.warn_unless_converged(results);
end
