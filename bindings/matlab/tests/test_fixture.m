function tests = test_fixture
% The cross-language fixture; see tests/fixture/README.md.
tests = localfunctions;
end

function test_picks
X = read('samples');
assert(isequal(picks(repsel.select(X, 6)), read('select') + 1));
s = repsel.select(X, 6, 'method', 'sds', 'include', 1, 'exclude', 9:16);
assert(isequal(s.indices, read('select_options') + 1));
assert(isequal(picks(repsel.prototypes(X, 6)), read('prototypes') + 1));
video = permute(reshape(uint8(X), [], 8, 6), [3, 2, 1]);
assert(isequal(picks(repsel.keyframes(video)), read('keyframes') + 1));
assert_near(repsel.prox_tv(X(:, 1), repsel.similarity_graph(X), 3), read('prox'), 1e-6);
end

function test_fitted_model
[X, ids, labels] = bags();
model = repsel.BagClassifier(X, labels, 'bag_ids', ids, 'regularization', 1, 'tol', 1e-9);
assert_near(repsel.predict_proba(model, X, 'bag_ids', ids), read('probabilities'), 1e-4);
if ~isempty(getenv('REPSEL_MODELS'))
    repsel.save_model(model, fullfile(getenv('REPSEL_MODELS'), 'matlab.bin'));
end
end

function test_model_from_rust
[X, ids, labels] = bags();
model = repsel.load_model(fixture('model.bin'));
[predicted, probabilities] = repsel.predict(model, X, 'bag_ids', ids);
assert(isequal(predicted, labels));
assert_near(probabilities, read('probabilities'), 1e-4);
copy = tempname;
remover = onCleanup(@() delete(copy));
repsel.save_model(model, copy);
assert(isequal(fileread(copy), fileread(fixture('model.bin'))));
end

function [X, ids, labels] = bags
X = read('samples');
ids = read('bags');
labels = strsplit(strtrim(fileread(fixture('labels.txt')))).';
end

function values = read(name)
values = load(fixture([name '.txt']));
end

function file = fixture(name)
file = fullfile(fileparts(mfilename('fullpath')), '..', '..', '..', 'tests', 'fixture', name);
end
