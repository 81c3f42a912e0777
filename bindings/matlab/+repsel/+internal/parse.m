function [options, varargout] = parse(args)
%PARSE Split arguments into name-value options and the optional values before them.
%   [OPTIONS, A, B] = PARSE(ARGS) gives a struct and two leading values, [] if
%   absent. Names are lowered, and an empty value leaves the default. A struct
%   may stand for its fields.

varargout = cell(1, nargout - 1);
next = 1;
while next <= min(nargout - 1, numel(args)) && ~is_name(args{next}) && ~isstruct(args{next})
    varargout{next} = args{next};
    next = next + 1;
end

options = struct();
while next <= numel(args)
    name = args{next};
    if isstruct(name) && isscalar(name)
        pairs = [fieldnames(name), struct2cell(name)].';
        args = [args(1:next - 1), pairs(:).', args(next + 1:end)];
    elseif ~is_name(name)
        error('repsel:invalidOption', 'expected the name of an option, not a value of class %s', class(name));
    elseif ~isvarname(char(name))
        error('repsel:invalidOption', 'unknown option ''%s''', name);
    elseif next == numel(args)
        error('repsel:invalidOption', 'option ''%s'' has no value', name);
    else
        options = with_option(options, lower(char(name)), args{next + 1});
        next = next + 2;
    end
end
end

function answer = is_name(value)
answer = (ischar(value) && isrow(value)) || (isstring(value) && isscalar(value));
end

function options = with_option(options, name, value)
if is_name(value)
    value = char(value);
elseif islogical(value) && isvector(value) && any(strcmp(name, {'include', 'exclude', 'like'}))
    value = find(value);
end
options.(name) = value;
if isempty(value)
    options = rmfield(options, name);
end
end
