function probabilities = predict_proba(model, bags, varargin)
%PREDICT_PROBA Each bag's probability of each class.
%   P = REPSEL.PREDICT_PROBA(MODEL, BAGS) has one row a bag and one column for
%   each of MODEL.classes. It takes the options of REPSEL.PREDICT.
%
%   Example:
%     model = repsel.BagClassifier({[0; 1], [0; 9], [1; 2], [8; 1]}, [1 2 1 2]);
%     p = repsel.predict_proba(model, {[2; 0; 8]});
%
%   See also REPSEL.PREDICT, REPSEL.PREDICT_INSTANCE_PROBA.

narginchk(2, Inf);
probabilities = repsel.internal.evaluate('bag_probabilities', model, bags, varargin);
end
