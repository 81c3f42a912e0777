function [options, ids] = parse_bags(args)
%PARSE_BAGS The options, and each row's bag number if the ids come first or as 'bag_ids'.

[options, ids] = repsel.internal.parse(args);
[ids, options] = repsel.internal.take(options, 'bag_ids', ids);
if ~isempty(ids)
    ids = repsel.internal.group_numbers(ids, 'bag_ids');
end
end
