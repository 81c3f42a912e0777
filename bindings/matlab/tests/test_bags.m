function tests = test_bags
tests = localfunctions;
end

function test_predictions_and_witnesses
[bags, y] = sample();
model = repsel.BagClassifier(bags, y, 'gamma', 0.5);
assert(model.converged && model.n_features == 3 && isequal(model.classes, [-1; 1]));
[fresh, truth] = sample();
[labels, probabilities, scores] = repsel.predict(model, fresh);
assert(isequal(labels, truth) && isequal(probabilities, repsel.predict_proba(model, fresh)));
assert_near(1 ./ (1 + exp(-scores)), probabilities, 1e-9);

scores = repsel.instance_scores(model, fresh);
ranked = repsel.witnesses(model, fresh);
assert(isequal(size(scores), size(ranked), size(fresh)));
for b = find(truth == 1).'
    [~, witness] = max(scores{b}(:, 2));
    assert(witness == size(fresh{b}, 1) && ranked{b}(1) == witness);
end
model = repsel.BagClassifier(bags, y, 'pooling', 'softmax', 'calibrate', false);
alone = repsel.predict_proba(model, num2cell(fresh{2}, 2));
assert_near(cell2mat(repsel.predict_instance_proba(model, fresh(2))), alone, 1e-6);
assert(strcmp(model.pooling, 'softmax') && model.exact);
ranked = repsel.witnesses(model, vertcat(fresh{1:2}), 'bag_ids', [1 1 1 1 2 2 2 2 2], 'label', 1);
assert(isequal(size(ranked), [2, 1]) && ranked{2}(1) == 9);
assert_error(@() repsel.witnesses(model, fresh, 'label', 'one'), 'invalidOption', 'classes');
end

function test_class_weights_follow_the_categories
if ~exist('categorical')
    stand_ins = fullfile(fileparts(which('test_bags')), 'stand_ins');
    addpath(stand_ins);
    remover = onCleanup(@() rmpath(stand_ins));
end
texts = repmat({'low'; 'mid'; 'high'}, 2, 1);
labels = categorical(texts, {'low', 'mid', 'high'});
model = repsel.BagClassifier(num2cell(ones(6, 1)), labels, 'class_weight', [5, 3, 2]);
assert(isequal(cellstr(model.classes), {'high'; 'low'; 'mid'}));
assert_near(repsel.predict_proba(model, {1}), [0.2, 0.5, 0.3], 1e-6);
end

function test_labels_of_single_rows_belong_to_the_rows
x = [-20:-1, 1:20].';
model = repsel.BagClassifier(x, x > 0, 'bag_ids', 40:-1:1);
assert(isequal(repsel.predict(model, {-9, 9}), [false; true]));
end

function test_a_model_that_version_0_1_0_stored_predicts_the_same
stored = load(fullfile(fileparts(which('test_bags')), 'stored', 'classifier-0.1.0.mat'));
[labels, probabilities] = repsel.predict(stored.model, stored.bags);
assert(isequal(labels, repmat({'sound'; 'faulty'}, 4, 1)));
assert_near(probabilities, stored.probabilities, 1e-12);
end

function test_selected_instances_count_from_one
[bags, y] = sample();
kept = getfield(repsel.BagClassifier(bags, y, 'penalty', 'l21'), 'selected');
before = cumsum([0, cellfun('size', bags, 1)]).';
assert(isequal(unique(kept.bag), (1:12).') && isequal(kept.row, before(kept.bag) + kept.instance));
assert(min(kept.instance) >= 1 && all(ismember(kept.label, y)));
end

function test_labels_keep_their_class
[bags, y] = sample();
words = {'nothing'; 'été'};
for labels = {y > 0, int8(y), single(y / 3), words(1 + (y > 0))}
    model = repsel.BagClassifier(bags, labels{1}.');
    predicted = repsel.predict(model, bags);
    assert(isequal(predicted, labels{1}) && isa(predicted, class(labels{1})));
    assert(isa(model.selected.label, class(labels{1})));
end
letters = char('b' + y);
assert(isequal(repsel.predict(repsel.BagClassifier(bags, letters), bags), cellstr(letters)));
end

function test_three_classes
y = repmat([7; 3; 5], 4, 1);
bags = arrayfun(@(label) randn(4, 2) + 5 * label, y, 'UniformOutput', false);
[labels, probabilities] = repsel.predict(repsel.BagClassifier(bags, y, 'class_weight', [1, 2, 1]), bags);
assert(isequal(labels, y) && isequal(size(probabilities), [12, 3]));
end

function test_interleaved_text_ids
[bags, y] = sample();
X = vertcat(bags{:});
ids = cellstr(char('a' + repelem(0:11, cellfun('size', bags, 1)).'));
order = randperm(numel(ids));
tidy = repsel.BagClassifier(bags, y, 'tol', 1e-9);
model = repsel.BagClassifier(X(order, :), y, 'bag_ids', ids(order), 'tol', 1e-9);
assert_near(repsel.predict_proba(model, X(order, :), 'bag_ids', ids(order)), repsel.predict_proba(tidy, bags), 1e-4);
of_rows = repelem(y, cellfun('size', bags, 1));
assert(isequaln(repsel.BagClassifier(X(order, :), of_rows(order), ids(order), 'tol', 1e-9), model));
assert_near(repsel.instance_scores(tidy, X, 'bag_ids', ids), cell2mat(repsel.instance_scores(tidy, bags.')), 1e-6);
end

function test_tuning
[bags, y] = sample();
model = repsel.BagClassifierCV(bags, y, 'gamma', [0.1, 0.3], 'mu', 0.5, 'regularization', [1, 0.1], 'folds', 3);
tried = unique([model.settings.gamma, model.settings.regularization], 'rows');
assert(isequal(tried, [0.1, 0.1; 0.1, 1; 0.3, 0.1; 0.3, 1]));
assert(isequal(repsel.predict(model, bags), y));
end

function test_path
[bags, y] = sample();
p = repsel.bag_path(bags, y > 0, 'penalty', 'l1', 'steps', 6);
assert(numel(p.steps.gap) == 6 && islogical(p.steps.converged) && islogical(p.ranking.label));
assert(isequal(p.ranking.regularization, p.steps.regularization(p.ranking.step)));
assert(numel(unique(p.weights.row(p.weights.step == 6))) == p.steps.selected(6));
end

function test_nested_cross_validation
[bags, y] = sample();
labels = cellstr(num2str(y));
r = repsel.cross_validate_bags(bags, labels, 'outer_folds', 3, 'folds', 2);
assert(isequal(sort(r.bag), (1:12).') && isequal(unique(r.fold), (1:3).') && isequal(r.label, labels(r.bag)));
assert(isequal(r.correct, strcmp(r.label, r.predicted)) && mean(r.correct) > 0.8);
end

function test_bad_input
[bags, y] = sample();
assert_error(@() repsel.BagClassifier([bags(1:11), {[]}], y), 'invalidInput', 'bag 12');
assert_error(@() repsel.BagClassifier([bags(1:11), {'x'}], y), 'invalidInput', 'bag 12');
assert_error(@() repsel.BagClassifier(bags, ones(12, 1)), 'invalidInput', 'one class');
assert_error(@() repsel.BagClassifier(bags, y(1:5)), 'invalidInput', '5');
assert_error(@() repsel.BagClassifier(bags, [y(1:11); NaN]), 'invalidInput', 'position 12');
assert_error(@() repsel.BagClassifier(bags, num2cell(y)), 'invalidInput', 'one kind');
assert_error(@() repsel.BagClassifier(bags, intmax('int64') - int64(y > 0)), 'invalidInput', 'too large');
assert_error(@() repsel.BagClassifier(bags{1}, y), 'invalidInput', 'bag_ids');
assert_error(@() repsel.BagClassifier(bags{1}, y, 'bag_ids', 1:12), 'invalidInput', '12 bag_ids');
assert_error(@() repsel.predict(repsel.BagClassifier(bags, y), {ones(2)}), 'invalidInput', 'features');
end

function test_bad_models
[bags, y] = sample();
model = repsel.BagClassifier(bags, y);
assert_error(@() repsel.predict(bags, model), 'invalidModel', 'BagClassifier');
assert_error(@() repsel.predict(setfield(model, 'bytes', model.bytes(1:10)), bags), 'invalidModel', 'truncated');
model.bytes(99) = bitxor(model.bytes(99), 1);
assert_error(@() repsel.predict(model, bags), 'invalidModel', 'model');
assert_error(@() repsel.load_model(tempname), 'file', 'cannot read');
assert_error(@() repsel.save_model(model, fullfile(tempname, 'model')), 'file', 'cannot write');
end

function [bags, y] = sample
% The last instance of a positive bag explains its label.
y = repmat([-1; 1], 6, 1);
bags = arrayfun(@(b) [rand(2 + mod(b, 3), 3); randn(1, 3) / 4 + 12 * (y(b) > 0)], 1:12, 'UniformOutput', false);
end
