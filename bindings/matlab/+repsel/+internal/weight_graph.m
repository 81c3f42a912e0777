function W = weight_graph(command, X, count_name, args)
%WEIGHT_GRAPH Either graph, as a symmetric sparse matrix.

[options, count] = repsel.internal.parse(args);
if ~isempty(count)
    options.(count_name) = count;
end
W = repsel_mex(command, X, options);
W = W + W.';
end
