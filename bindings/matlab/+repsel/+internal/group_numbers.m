function numbers = group_numbers(values, name)
%GROUP_NUMBERS The position of each value in UNIQUE(VALUES).

[~, values] = repsel.internal.plain_labels(values, name);
[~, ~, numbers] = unique(values);
end
