function X = table_numbers(T)
%TABLE_NUMBERS A table's variables side by side, as doubles.
%   TABLE2ARRAY would round them all to the type of any integer one.

names = T.Properties.VariableNames;
columns = cell(size(names));
for j = 1:numel(names)
    column = T.(names{j});
    if ~isnumeric(column) && ~islogical(column)
        error('repsel:invalidInput', 'column ''%s'' is of class %s, not numeric', names{j}, class(column));
    end
    columns{j} = double(column);
end
X = [columns{:}];
end
