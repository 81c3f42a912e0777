function model = BagClassifierCV(bags, labels, varargin)
%BAGCLASSIFIERCV Train a classifier of bags that tunes itself by cross-validation.
%   MODEL = REPSEL.BAGCLASSIFIERCV(BAGS, LABELS) is like REPSEL.BAGCLASSIFIER,
%   but chooses gamma, mu and regularization. MODEL.settings lists those that
%   were tried, best first, with their share in the model and their held-out
%   accuracy and log_loss.
%
%   REPSEL.BAGCLASSIFIERCV(..., NAME, VALUE) takes the options of
%   REPSEL.BAGCLASSIFIER, and:
%
%     'gamma', 'mu', 'regularization'
%                the values to try, or one value to keep
%     'folds'    the number of stratified folds
%     'seed'     seeds the shuffle that makes them
%     'average'  the model is the mean of this many of the best settings
%
%   Example:
%     bags = arrayfun(@(b) [randn(5, 2); randn(1, 2) + 5 * (b > 10)], 1:20, ...
%         'UniformOutput', false);
%     labels = (1:20) > 10;
%     model = repsel.BagClassifierCV(bags, labels, 'folds', 3);
%     best_gamma = model.settings.gamma(1);
%
%   See also REPSEL.BAGCLASSIFIER, REPSEL.CROSS_VALIDATE_BAGS, REPSEL.PREDICT.

narginchk(2, Inf);
model = repsel.internal.learn('tune', bags, labels, varargin);
repsel.internal.warn_unless_converged(model);
end
