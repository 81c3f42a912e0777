function [labels, probabilities, scores] = predict(model, bags, varargin)
%PREDICT Classify bags.
%   LABELS = REPSEL.PREDICT(MODEL, BAGS) gives each bag's most probable label,
%   as a column. BAGS is a cell array of matrices, each with one instance a row.
%
%   [LABELS, PROBABILITIES, SCORES] = REPSEL.PREDICT(...) also gives the
%   probabilities and the log-odds, with one row a bag and one column for each
%   of MODEL.classes.
%
%   REPSEL.PREDICT(MODEL, X, 'bag_ids', IDS) takes all the instances in one
%   matrix. The results follow UNIQUE(IDS). The other options are 'threads' and
%   'progress'.
%
%   Example:
%     model = repsel.BagClassifier({[0; 1], [0; 9], [1; 2], [8; 1]}, [1 2 1 2]);
%     [label, probabilities] = repsel.predict(model, {[2; 0; 8]});
%
%   See also REPSEL.BAGCLASSIFIER, REPSEL.WITNESSES.

narginchk(2, Inf);
[options, ids] = repsel.internal.parse_bags(varargin);
positions = repsel_mex('predict', repsel.internal.model_bytes(model), bags, ids, options);
labels = model.classes(positions);
if nargout > 1
    probabilities = repsel.internal.evaluate('bag_probabilities', model, bags, varargin);
end
if nargout > 2
    scores = repsel.internal.evaluate('bag_scores', model, bags, varargin);
end
end
