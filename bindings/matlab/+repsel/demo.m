function handle = demo()
%DEMO Draw what repsel finds in made-up data.
%   REPSEL.DEMO draws representatives, prototypes, keyframes and the instances
%   that explain bags' labels. HANDLE = REPSEL.DEMO also gives the figure.
%
%   See also REPSEL.SELECT, REPSEL.PROTOTYPES, REPSEL.KEYFRAMES,
%   REPSEL.BAGCLASSIFIER.

window = figure('Name', 'repsel', 'Color', 'white', 'Position', [100, 100, 1000, 750]);
X = [cloud(300, [0, 0], 1); cloud(200, [5, 1], 0.8); cloud(150, [2, 5], 0.7); cloud(4, [7, 6], 0.2)];

subplot(2, 2, 1);
s = repsel.select(X, 6, 'kernel', 'rbf', 'prune', true);
draw_picks(X, s.indices, 'select: rare kinds too');

subplot(2, 2, 2);
p = repsel.prototypes(X, 6);
draw_picks(X, p.indices, 'prototypes: typical');

subplot(2, 2, 3);
draw_keyframes();

subplot(2, 2, 4);
draw_witnesses();

if nargout > 0
    handle = window;
end
end

function X = cloud(count, centre, spread)
% A sunflower spiral with Gaussian density, which leaves the random generator alone.
turn = (1:count).';
radius = spread * sqrt(-2 * log(1 - (turn - 0.5) / count));
X = centre + radius .* [cos(2.4 * turn), sin(2.4 * turn)];
end

function draw_picks(X, picks, caption)
plot(X(:, 1), X(:, 2), '.', 'Color', [0.6, 0.65, 0.7], 'MarkerSize', 8);
hold on;
plot(X(picks, 1), X(picks, 2), 'o', 'Color', [0.85, 0.2, 0.1], 'MarkerSize', 9, 'LineWidth', 2);
hold off;
set(gca, 'XTick', [], 'YTick', []);
title(caption);
end

function draw_keyframes()
% Four shots of drifting stripes. The third lasts only 8 frames.
shot = repelem(1:4, [70, 50, 8, 72]);
tints = [0.9, 0.4, 0.2; 0.2, 0.5, 0.9; 0.9, 0.8, 0.2; 0.3, 0.8, 0.5];
[x, y] = meshgrid(1:64, 1:48);
video = zeros(48, 64, 3, numel(shot));
for t = 1:numel(shot)
    stripes = 0.7 + 0.3 * sin((x * cos(shot(t)) + y * sin(shot(t))) / 4 + t / 200);
    video(:, :, :, t) = stripes .* reshape(tints(shot(t), :), 1, 1, 3);
end

found = repsel.keyframes(video);
stills = num2cell(video(:, :, :, found.indices), 1:3);
image([stills{:}]);
axis image;
set(gca, 'XTick', 64 * (1:numel(stills)) - 32, 'XTickLabel', num2str(found.indices), 'YTick', []);
xlabel('frame');
title(sprintf('keyframes: %d of %d', numel(stills), numel(shot)));
end

function draw_witnesses()
% Each of 30 bags has 10 instances. In half of them, one instance comes from elsewhere.
X = [cloud(15, [3.5, 2], 0.4); cloud(285, [0, 0], 1)];
bag = mod(0:299, 30).' + 1;
labels = (1:30) <= 15;

model = repsel.BagClassifier(X, labels, 'bag_ids', bag);
scores = repsel.instance_scores(model, X, 'bag_ids', bag);
[~, place] = max(reshape(scores(:, 2), 30, 10), [], 2);
witnesses = find(labels).' + 30 * (place(labels) - 1);
draw_picks(X, witnesses, 'bags: top instances');
end
