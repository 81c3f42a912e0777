function save_model(model, filename)
%SAVE_MODEL Write a bag classifier to a file that every repsel language loads.
%   REPSEL.SAVE_MODEL(MODEL, FILENAME) writes MODEL.bytes. Within MATLAB and
%   Octave, plain SAVE and LOAD work too, and keep the class of the labels.
%
%   Example:
%     model = repsel.BagClassifier({[0; 1], [0; 9], [1; 2], [8; 1]}, [1 2 1 2]);
%     filename = [tempname '.repsel'];
%     repsel.save_model(model, filename);
%     delete(filename);
%
%   See also REPSEL.LOAD_MODEL, SAVE.

narginchk(2, 2);
bytes = repsel.internal.model_bytes(model);
[file, reason] = fopen(filename, 'w');
if file < 0
    error('repsel:file', 'cannot write %s: %s', filename, reason);
end
written = fwrite(file, bytes);
if fclose(file) ~= 0 || written ~= numel(bytes)
    error('repsel:file', 'could not write all of %s', filename);
end
end
