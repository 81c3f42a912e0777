function result = learn(command, bags, labels, args)
%LEARN Run a command on labelled bags. Labels come back in the caller's own class.

[options, ids] = repsel.internal.parse_bags(args);
[plain, labels] = repsel.internal.plain_labels(labels, 'labels');
if isinteger(labels) && numel(unique(plain)) < numel(unique(labels))
    error('repsel:invalidInput', 'labels are too large to tell apart as doubles; give them as text');
end
if isa(labels, 'categorical') && isfield(options, 'class_weight')
    options.class_weight = in_text_order(options.class_weight, plain, labels);
end
result = repsel_mex(command, bags, ids, plain, options);
if ~strcmp(class(plain), class(labels))
    result = relabel(result, plain, labels);
end
end

function weights = in_text_order(weights, plain, labels)
% Categories have an order of their own, and the library sorts their names.
[~, members] = unique(double(labels));
if isnumeric(weights) && numel(weights) == numel(members)
    [~, order] = sort(plain(members));
    weights = weights(order);
end
end

function result = relabel(result, plain, labels)
for field = fieldnames(result).'
    name = field{1};
    if isstruct(result.(name))
        result.(name) = relabel(result.(name), plain, labels);
    elseif any(strcmp(name, {'classes', 'label', 'predicted'}))
        [~, position] = ismember(result.(name), plain);
        result.(name) = labels(position(:));
    end
end
end
