function values = evaluate(what, model, bags, args)
%EVALUATE One column a class. The instances of a cell array of bags come in such an array.

[options, ids] = repsel.internal.parse_bags(args);
values = repsel_mex('evaluate', repsel.internal.model_bytes(model), bags, ids, what, options).';
if iscell(bags) && strncmp(what, 'instance', 8)
    rows = cellfun(@(bag) size(bag, 1), bags(:));
    values = reshape(mat2cell(values, rows, size(values, 2)), size(bags));
end
end
