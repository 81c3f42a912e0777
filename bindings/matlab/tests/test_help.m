function tests = test_help
tests = localfunctions;
end

function test_each_function_is_listed_and_its_example_runs
folder = fileparts(which('repsel.select'));
contents = fileread(fullfile(folder, 'Contents.m'));
files = dir(fullfile(folder, '*.m'));
names = setdiff(strrep({files.name}, '.m', ''), {'Contents', 'demo'});
assert(numel(names) > 10);
for name = names
    assert(~isempty(strfind(contents, ['%   ' name{1} ' '])), '%s is not in Contents.m', name{1});
    example = regexp(help(['repsel.' name{1}]), 'Example:\n(.*?)(\n *\n|$)', 'tokens', 'once');
    run_example(example{1});
end
end

function run_example(code)
eval(code);
end
