function probabilities = predict_instance_proba(model, bags, varargin)
%PREDICT_INSTANCE_PROBA Each instance's probability of each class.
%   P = REPSEL.PREDICT_INSTANCE_PROBA(MODEL, BAGS) is laid out as the result of
%   REPSEL.INSTANCE_SCORES. Probabilities saturate, so rank by those scores.
%
%   Example:
%     model = repsel.BagClassifier({[0; 1], [0; 9], [1; 2], [8; 1]}, [1 2 1 2]);
%     p = repsel.predict_instance_proba(model, {[2; 0; 8]});
%
%   See also REPSEL.INSTANCE_SCORES, REPSEL.PREDICT.

narginchk(2, Inf);
probabilities = repsel.internal.evaluate('instance_probabilities', model, bags, varargin);
end
