function tests = test_video
tests = localfunctions;
end

function test_one_keyframe_a_shot
[video, shot] = clip();
[found, assignments] = repsel.keyframes(video);
assert(isequal(shot(found.indices), (1:3).') && isequal(assignments, shot));
assert(isequal(found.timestamps, found.indices) && isequal(found.counts, [20; 10; 15]));
assert(isequal(found.shot_starts, [1; 21; 31]));
assert(numel(picks(repsel.keyframes(video, 5))) == 5);
[~, assignments] = repsel.keyframes(video, 1);
assert(isequal(assignments, ones(45, 1)));
end

function test_timestamps_come_back
times = cumsum(rand(45, 1));
found = repsel.keyframes(clip(), [], times);
assert(isequal(found.timestamps, times(found.indices)));
end

function test_forms_agree
video = clip();
expected = picks(repsel.keyframes(video));
cells = squeeze(num2cell(video, 1:3));
forms = {{single(video) / 255}, {uint16(video) * 257}, {int16(video) * 3 - 900}, {cells}, {struct('cdata', cells, 'colormap', [])}, ...
    {cat(3, video, video(:, :, 1, :))}, {flip(video, 3), 'format', 'bgr'}};
for form = forms
    assert(isequal(picks(repsel.keyframes(form{1}{:})), expected));
end
end

function test_grey_features_and_yuv
[video, shot] = clip();
grey = squeeze(video(:, :, 2, :));
planes = arrayfun(@(t) {grey(:, :, t), grey(1:2:end, 1:2:end, t), grey(2:2:end, 2:2:end, t)}, 1:45, ...
    'UniformOutput', false);
for form = {{grey}, {video(:, :, 2, :)}, {reshape(grey, [], 45).'}, {planes, 'format', 'yuv420'}}
    assert(isequal(shot(picks(repsel.keyframes(form{1}{:}))), (1:3).'));
end
assert(sum(getfield(repsel.keyframes(grey(:, :, 1:3)), 'counts')) == 1);
assert(sum(getfield(repsel.keyframes(grey(:, :, 1:3), 'format', 'gray'), 'counts')) == 3);
end

function test_nv12_as_fread_fills_it
[video, shot] = clip();
written = permute(squeeze(video([1:24, 1:12], :, 2, :)), [2, 1, 3]);
assert(isequal(shot(picks(repsel.keyframes(written, 'format', 'nv12'))), (1:3).'));
end

function test_weights_steer_the_picks
video = clip();
weights = 1 + 999 * ((1:45) == 27);
assert(picks(repsel.keyframes(video, 1, 'weights', weights)) == 27);
summarizer = repsel.Summarizer();
for t = 1:45
    push(summarizer, video(:, :, :, t), [], weights(t));
end
assert(picks(keyframes(summarizer, 1)) == 27);
assert_error(@() push(summarizer, video(:, :, :, 1), [], -1), 'invalidInput', 'weight of frame 46');
end

function test_reader
[video, shot] = clip();
folder = fullfile(fileparts(mfilename('fullpath')), 'stand_ins');
addpath(folder);
restore = onCleanup(@() rmpath(folder));
found = repsel.keyframes(VideoReader(video, 25), 3, 'radius', 1);
assert(isequal(shot(found.indices), (1:3).') && isequal(found.timestamps, (found.indices - 1) / 25));
assert(picks(repsel.keyframes(VideoReader(video, 25), 1, 'weights', double((1:45) == 27))) == 27);
end

function test_summarizer
video = clip();
summarizer = repsel.Summarizer();
other = repsel.Summarizer('format', 'features');
for t = 1:45
    push(summarizer, video(:, :, :, t));
    other.push([t > 30, 1; 0, 0], t / 10);
    if t == 30
        assert(numel(keyframes(summarizer).indices) == 2);
    end
end
assert(summarizer.count == 45 && isequal(summarizer.keyframes(), repsel.keyframes(video)));
[found, assignments] = other.keyframes(2);
assert(isequal(found.timestamps, found.indices / 10) && isequal(assignments, 1 + ((1:45).' > 30)));
end

function test_a_refused_frame_leaves_no_trace
summarizer = repsel.Summarizer();
summarizer.push(rand(20, 30));
assert_error(@() summarizer.push(NaN(20, 30)), 'invalidInput', 'NaN');
assert_error(@() summarizer.push(clip()), 'invalidInput', '24 x 32 x 3 x 45');
summarizer.push(rand(40, 10, 3));
assert(summarizer.count == 2);
end

function test_a_deleted_summarizer
summarizer = repsel.Summarizer();
delete(summarizer);
assert_error(@() summarizer.push(rand(9)), 'invalidInput', 'deleted');
end

function test_bad_input
video = clip();
assert_error(@() repsel.keyframes('clip.mp4'), 'invalidInput', 'name of a file');
assert_error(@() repsel.keyframes({}), 'invalidInput', 'no frames');
assert_error(@() repsel.keyframes([]), 'invalidInput', 'no frames');
assert_error(@() repsel.keyframes(cell(1, 2)), 'invalidInput', 'frame');
assert_error(@() repsel.keyframes(video(:, :, [1:3, 1:2], :)), 'invalidInput', '24 x 32 x 5');
assert_error(@() repsel.keyframes(video, 'format', 'rgba'), 'invalidInput', 'x 4');
assert_error(@() repsel.keyframes(video, 'format', 'yuv420'), 'invalidInput', '1.5 height x width');
assert_error(@() repsel.keyframes({{ones(4), ones(2), 1}}, 'format', 'yuv420'), 'invalidInput', '2 x 2');
assert_error(@() repsel.keyframes(video, [], 1:3), 'invalidInput', '45 frames, but 3 timestamps');
assert_error(@() repsel.keyframes(video, [], [1:44, NaN]), 'invalidInput', 'frame 45');
assert_error(@() repsel.Summarizer('format', 'cmyk'), 'invalidOption', 'gray');
assert_error(@() repsel.Summarizer('radios', 2), 'invalidOption', 'radius');
end

function [video, shot] = clip
shot = repelem(1:3, [20, 10, 15]).';
stills = randi(255, 6, 8, 3, 3, 'uint8');
video = stills(repelem(1:6, 4), repelem(1:8, 4), :, shot);
end
