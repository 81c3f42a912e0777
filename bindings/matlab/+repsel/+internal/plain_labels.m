function [plain, labels] = plain_labels(labels, name)
%PLAIN_LABELS Labels as a column of doubles or of texts, and as a column of their own class.

if ischar(labels)
    labels = cellstr(labels);
end
if ~isvector(labels) && ~isempty(labels)
    error('repsel:invalidInput', '%s must be a vector', name);
end
labels = labels(:);

if iscellstr(labels)
    plain = labels;
    missing = false;
elseif isstring(labels) || isa(labels, 'categorical')
    plain = cellstr(labels);
    missing = ismissing(labels);
elseif (isnumeric(labels) && isreal(labels)) || islogical(labels)
    plain = full(double(labels));
    missing = isnan(plain);
else
    error('repsel:invalidInput', '%s must be numbers, logicals or texts, all of one kind', name);
end
if any(missing)
    error('repsel:invalidInput', '%s has NaN or a missing value at position %d', name, find(missing, 1));
end
end
