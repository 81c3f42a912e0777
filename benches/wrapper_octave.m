% Prints the median seconds of repsel.select with its defaults.
%
%     OCTAVE_PATH=bindings/matlab octave --no-gui --quiet benches/wrapper_octave.m PATH ROWS COLS
%
% The file holds the matrix as little-endian doubles, column after column.

args = argv();
file = fopen(args{end - 2}, 'r', 'ieee-le');
X = fread(file, str2double(args(end - 1:end)).', 'double');
fclose(file);

repsel.select(X);  % Loads the package.
seconds = [];
while numel(seconds) < 3 || (numel(seconds) < 15 && sum(seconds) < 2)
    start = tic;
    repsel.select(X);
    seconds(end + 1) = toc(start);
end
fprintf('%.6f\n', median(seconds));
