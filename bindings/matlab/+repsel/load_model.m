function model = load_model(filename)
%LOAD_MODEL Read a bag classifier that any repsel language saved.
%   MODEL = REPSEL.LOAD_MODEL(FILENAME) gives a model as REPSEL.BAGCLASSIFIER
%   does. Its classes are doubles or a cell array of texts.
%
%   Example:
%     model = repsel.BagClassifier({[0; 1], [0; 9], [1; 2], [8; 1]}, [1 2 1 2]);
%     filename = [tempname '.repsel'];
%     repsel.save_model(model, filename);
%     loaded = repsel.load_model(filename);
%     delete(filename);
%
%   See also REPSEL.SAVE_MODEL, REPSEL.PREDICT.

narginchk(1, 1);
[file, reason] = fopen(filename, 'r');
if file < 0
    error('repsel:file', 'cannot read %s: %s', filename, reason);
end
closer = onCleanup(@() fclose(file));
model = repsel_mex('load', fread(file, Inf, '*uint8'));
end
