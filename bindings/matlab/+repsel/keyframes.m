function [found, assignments] = keyframes(frames, varargin)
%KEYFRAMES Pick the frames that sum up a video.
%   FOUND = REPSEL.KEYFRAMES(FRAMES) picks as many as the video calls for, and
%   REPSEL.KEYFRAMES(FRAMES, K) exactly K. FRAMES is one of:
%
%     H x W x 3 x T array  colour; with 1 or 4 channels, grey or RGBA
%     H x W x T array      grey; if T is 3, say 'format', 'gray'
%     T x D matrix         your own features, one frame a row
%     cell array           one frame a cell, of any sizes
%     struct array         a movie with the field cdata, as from GETFRAME
%     VideoReader          read to its end, in bounded memory, with its own times
%
%   FOUND has, in time order:
%
%     indices     the keyframes' numbers
%     timestamps  their times; by default their numbers
%     scores      the share of the video's variety that each stands for
%     counts      the number of frames that each stands for
%     span_lengths, span_keyframes
%                 the video, cut into runs of frames that share a keyframe
%     shot_starts the number of the first frame of each shot
%
%   REPSEL.KEYFRAMES(FRAMES, K, TIMESTAMPS) takes each frame's time. K may be [].
%
%   [FOUND, ASSIGNMENTS] = REPSEL.KEYFRAMES(...) also gives each frame's
%   keyframe, as a position in FOUND.indices.
%
%   REPSEL.KEYFRAMES(..., NAME, VALUE) takes 'timestamps', 'weights' with one
%   for each frame, and the options of REPSEL.SUMMARIZER.
%
%   Example:
%     shots = randi(255, 24, 32, 3, 4, 'uint8');
%     video = shots(:, :, :, repelem(1:4, 25));
%     found = repsel.keyframes(video);
%     stills = video(:, :, :, found.indices);
%
%   See also REPSEL.SUMMARIZER, REPSEL.SELECT.

narginchk(1, Inf);
[options, k, timestamps] = repsel.internal.parse(varargin);
[timestamps, options] = repsel.internal.take(options, 'timestamps', timestamps);
if ischar(frames) || isstring(frames)
    error('repsel:invalidInput', 'frames must be decoded frames or a VideoReader, not the name of a file');
elseif isfield(frames, 'cdata')
    frames = {frames.cdata};
end

if isa(frames, 'VideoReader')
    found = from_reader(frames, k, timestamps, options);
else
    [pixel_format, options] = repsel.internal.take(options, 'format', []);
    found = repsel_mex('keyframes', frames, pixel_format, k, timestamps, options);
end
if nargout > 1
    assignments = repsel.internal.assignments(found);
end
end

function found = from_reader(reader, k, timestamps, options)
if ~isempty(timestamps)
    error('repsel:invalidInput', 'a VideoReader has its own timestamps');
end
[weights, options] = repsel.internal.take(options, 'weights', []);
summarizer = repsel.Summarizer(options);
while hasFrame(reader)
    [timestamp, weight] = deal(reader.CurrentTime, 1);
    if summarizer.count < numel(weights)
        weight = weights(summarizer.count + 1);
    end
    summarizer.push(readFrame(reader), timestamp, weight);
end
if ~isempty(weights) && numel(weights) ~= summarizer.count
    error('repsel:invalidInput', 'there are %d weights for %d frames', numel(weights), summarizer.count);
end
found = summarizer.keyframes(k);
end
