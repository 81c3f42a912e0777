function model = BagClassifier(bags, labels, varargin)
%BAGCLASSIFIER Train a classifier of bags, which also finds their witnesses.
%   MODEL = REPSEL.BAGCLASSIFIER(BAGS, LABELS) takes a cell array of matrices,
%   each with one instance a row, and a label for each bag: numbers, logicals or
%   texts. MODEL is a plain struct, which SAVE and LOAD keep. It has:
%
%     classes     the distinct labels, in the order of the probabilities' columns
%     n_features  the number of features
%     feature_names
%                 their names, if the model's file came from a data frame
%     pooling     the pooling that it uses
%     exact       whether every training instance could have a weight
%     selected    its basis, the training instances that are kept, heaviest
%                 first: the columns bag, instance, row, label and weight
%     weights     every non-zero weight, with the same columns
%     settings    gamma, mu and regularization, as they were used
%     objective, gap, iterations, converged
%                 how the solve ended; gap is the relative duality gap
%     bytes       the model itself
%
%   REPSEL.BAGCLASSIFIER(X, LABELS, 'bag_ids', IDS) takes all the instances in
%   one matrix, with a bag's id for each row. As many LABELS as rows belong to
%   the rows. Otherwise there is one for each of UNIQUE(IDS).
%   The name 'bag_ids' may be left out if IDS comes before the other options.
%
%   REPSEL.BAGCLASSIFIER(..., NAME, VALUE) sets options:
%
%     'penalty'         'l2_l21', 'l21', 'l2', 'l1' or 'group'
%     'mu'              the share of l21 in l2_l21
%     'regularization'  lambda, which divides the loss
%     'kernel', 'gamma' 'rbf', 'chi2', 'linear' or 'precomputed'; its scale
%     'pooling'         'auto', 'softmax', 'normalized', 'sum' or 'mean'
%     'basis'           'auto', 'all', or the most instances that may have a weight
%     'fit_intercept', 'standardize', 'calibrate'
%                       true or false
%     'pca'             the share of the variance to keep
%     'class_weight'    'balanced', or a weight for each of UNIQUE(LABELS)
%     'solver', 'tol', 'max_iter', 'threads', 'progress'
%                       as for REPSEL.SELECT
%
%   Example:
%     bags = arrayfun(@(b) [randn(5, 2); randn(1, 2) + 5 * (b > 10)], 1:20, ...
%         'UniformOutput', false);
%     labels = (1:20) > 10;
%     model = repsel.BagClassifier(bags, labels);
%     predicted = repsel.predict(model, bags);
%
%   See also REPSEL.PREDICT, REPSEL.WITNESSES, REPSEL.BAGCLASSIFIERCV,
%   REPSEL.BAG_PATH, REPSEL.SAVE_MODEL.

narginchk(2, Inf);
model = repsel.internal.learn('fit', bags, labels, varargin);
repsel.internal.warn_unless_converged(model);
end
