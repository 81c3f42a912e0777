function run_tests(pattern)
%RUN_TESTS Run the local functions named test_* of each file test_*.m, or of those that match PATTERN.

if nargin < 1
    pattern = 'test_*';
end
files = dir(fullfile(fileparts(mfilename('fullpath')), [pattern '.m']));
passed = 0;
failed = 0;
for file = {files.name}
    for test = feval(file{1}(1:end - 2)).'
        name = func2str(test{1});
        if ~strncmp(name, 'test_', 5)
            continue
        end
        rand('state', 1);
        randn('state', 1);
        try
            test{1}();
            passed = passed + 1;
        catch failure
            lines = [failure.stack(strcmp({failure.stack.file}, which(file{1}(1:end - 2)))).line];
            fprintf('FAILED %s, %s, line %d: %s\n', file{1}, name, lines(1), failure.message);
            failed = failed + 1;
        end
    end
end
fprintf('%d passed, %d failed\n', passed, failed);
assert(passed > 0 && failed == 0, 'the tests did not pass');
end
