function ranked = witnesses(model, bags, varargin)
%WITNESSES Find the instances that explain a bag's label.
%   RANKED = REPSEL.WITNESSES(MODEL, BAGS) ranks the instances of each bag,
%   whether it was used in training or is new. RANKED{b} holds the rows of bag
%   b, the best explanation first.
%
%   What they explain is the label predicted for the bag or, if only one of two
%   classes holds witnesses, that one. The option 'label' names another.
%
%   It takes the options of REPSEL.PREDICT. With 'bag_ids', RANKED follows
%   UNIQUE(IDS), and holds rows of the one matrix.
%
%   Example:
%     model = repsel.BagClassifier({[0; 1], [0; 9], [1; 2], [8; 1]}, [1 2 1 2]);
%     ranked = repsel.witnesses(model, {[2; 0; 8]}, 'label', 2);
%
%   See also REPSEL.INSTANCE_SCORES, REPSEL.PREDICT.

narginchk(2, Inf);
bytes = repsel.internal.model_bytes(model);
[options, ids] = repsel.internal.parse_bags(varargin);
[label, options] = repsel.internal.take(options, 'label', []);
if ~isempty(label)
    label = position_of(label, model.classes);
end
found = repsel_mex('witnesses', bytes, bags, ids, label, options);
sizes = accumarray(found.bag, 1);
if iscell(bags)
    ranked = reshape(mat2cell(found.instance, sizes, 1), size(bags));
else
    ranked = mat2cell(found.row, sizes, 1);
end
end

function position = position_of(label, classes)
label = repsel.internal.plain_labels(label, 'label');
classes = repsel.internal.plain_labels(classes, 'classes');
if ~(isscalar(label) && iscell(label) == iscell(classes) && ismember(label, classes))
    error('repsel:invalidOption', 'option ''label'' must be one of the model''s classes');
end
[~, position] = ismember(label, classes);
end
