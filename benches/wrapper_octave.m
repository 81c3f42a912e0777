% Times each feature through Octave. benches/wrappers.py describes the arguments and the output.

args = argv();
folder = args{end - 4};
sizes = str2double(args(end - 3:end)).';

function values = read_all(path, precision)
    file = fopen(path, 'r', 'ieee-le');
    values = fread(file, Inf, precision);
    fclose(file);
end

% Prints the median time of the calls after the first, whose result it returns.
function result = timed(name, call)
    result = call();
    times = [];
    while numel(times) < 51 && sum(times) < 0.15
        start = tic;
        [~] = call();
        times(end + 1) = toc(start);
    end
    fprintf('%s %g\n', name, median(times));
end

X = reshape(read_all(fullfile(folder, 'samples'), 'double'), sizes(1:2));
timed('select', @() repsel.select(X, 10));
timed('prototypes', @() repsel.prototypes(X, 10));
timed('deduplicate', @() repsel.deduplicate(X));
picks = X(1:10, :);
timed('assign', @() repsel.assign(X, picks));
graph = timed('similarity_graph', @() repsel.similarity_graph(X));
signal = X(:, 1);
timed('prox_tv', @() repsel.prox_tv(signal, graph));

ids = floor((0:sizes(1) - 1).' * 50 / sizes(1));
labels = mod((0:49).', 2);
model = timed('fit', @() repsel.BagClassifier(X, labels, 'bag_ids', ids));
timed('predict', @() repsel.predict(model, X, 'bag_ids', ids));

frames = reshape(read_all(fullfile(folder, 'frames'), '*uint8'), 3, sizes(4), sizes(3), []);
frames = permute(frames, [3, 2, 1, 4]);
timed('keyframes', @() repsel.keyframes(frames));
