function scores = instance_scores(model, bags, varargin)
%INSTANCE_SCORES Each instance's log-odds of each class.
%   SCORES = REPSEL.INSTANCE_SCORES(MODEL, BAGS) gives the log-odds of each
%   instance. SCORES{b} has one row for each instance of bag b, and one column
%   for each of MODEL.classes.
%
%   It takes the options of REPSEL.PREDICT. With 'bag_ids', SCORES is one
%   matrix, in the order of the rows.
%
%   Example:
%     model = repsel.BagClassifier({[0; 1], [0; 9], [1; 2], [8; 1]}, [1 2 1 2]);
%     scores = repsel.instance_scores(model, {[2; 0; 8]});
%     [~, witness] = max(scores{1}(:, 2));
%
%   See also REPSEL.WITNESSES, REPSEL.PREDICT_INSTANCE_PROBA, REPSEL.PREDICT.

narginchk(2, Inf);
scores = repsel.internal.evaluate('instance_scores', model, bags, varargin);
end
