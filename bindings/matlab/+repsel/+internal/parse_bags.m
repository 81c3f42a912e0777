function [options, ids] = parse_bags(args)
%PARSE_BAGS The options, and each row's bag number if 'bag_ids' is among them.

[ids, options] = repsel.internal.take(repsel.internal.parse(args), 'bag_ids', []);
if ~isempty(ids)
    ids = repsel.internal.group_numbers(ids, 'bag_ids');
end
end
