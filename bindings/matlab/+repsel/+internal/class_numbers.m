function numbers = class_numbers(labels)
%CLASS_NUMBERS The position of each label among the sorted classes, or 0 if it is missing.

if ischar(labels)
    labels = cellstr(labels);
end
if isfloat(labels)
    known = ~isnan(labels);
elseif isstring(labels) || isa(labels, 'categorical')
    known = ~ismissing(labels);
else
    known = true(size(labels));
end
numbers = zeros(size(labels));
if isa(labels, 'categorical')
    numbers(known) = double(labels(known));
else
    numbers(known) = repsel.internal.group_numbers(labels(known), 'labels');
end
end
