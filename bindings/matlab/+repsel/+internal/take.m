function [value, options] = take(options, name, value)
%TAKE Remove an option that is not the library's. VALUE stands in if it is absent.

if isfield(options, name)
    value = options.(name);
    options = rmfield(options, name);
end
end
