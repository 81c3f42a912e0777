classdef Summarizer < handle
    %SUMMARIZER Take a video one frame at a time, and give its keyframes at any time.
    %   S = REPSEL.SUMMARIZER makes a summariser. It keeps no pictures, and its
    %   memory is bounded. It lives in this process, and cannot be saved.
    %
    %   PUSH(S, FRAME) takes the next frame: an H x W, H x W x 3 or H x W x 4
    %   image, or a vector of your own features. PUSH(S, FRAME, TIMESTAMP) gives
    %   its time, which is otherwise its number. PUSH(S, FRAME, TIMESTAMP, WEIGHT)
    %   draws keyframes to heavy frames. S.count is the number pushed.
    %
    %   [FOUND, ASSIGNMENTS] = KEYFRAMES(S) or KEYFRAMES(S, K) gives the keyframes
    %   so far, as REPSEL.KEYFRAMES does. Pushing may go on afterwards.
    %
    %   S = REPSEL.SUMMARIZER(NAME, VALUE) sets options:
    %
    %     'format'    'gray', 'rgb', 'bgr', 'rgba', 'bgra', 'features', 'yuv420' for
    %                 frames {Y, U, V}, or 'yuv420' and 'nv12' for W x 1.5H arrays as
    %                 FREAD fills them; by default it follows each frame's shape
    %     'radius'    lower gives more keyframes
    %     'capacity'  the most frames that are remembered, and so the largest K
    %     'metric'    'euclidean' or 'cosine', for your own features
    %     'standardize'
    %                 true scales each of your features to a variance of 1
    %     'white'     the difference between black and white; by default the
    %                 frames' own range
    %     'threads', 'progress'
    %                 as for REPSEL.SELECT
    %
    %   Example:
    %     s = repsel.Summarizer();
    %     shots = randi(255, 24, 32, 3, 4, 'uint8');
    %     for t = 1:100
    %         push(s, shots(:, :, :, ceil(t / 25)), t / 25);
    %     end
    %     found = keyframes(s);
    %
    %   See also REPSEL.KEYFRAMES.

    properties (Dependent, SetAccess = private)
        count  % The number of frames pushed.
    end

    % Not private: after CLEAR FUNCTIONS, Octave would deny the methods their access.
    properties (Hidden, Transient)
        id
        pixel_format
        options
    end

    methods
        function self = Summarizer(varargin)
            [self.pixel_format, self.options] = repsel.internal.take(repsel.internal.parse(varargin), 'format', []);
            self.id = repsel_mex('summarizer_new', self.pixel_format, self.options);
        end

        function push(self, frame, timestamp, weight)
            %PUSH Take the next frame, with its time and weight if those are given.
            if nargin < 3
                timestamp = [];
            end
            if nargin < 4
                weight = 1;
            end
            repsel_mex('summarizer_push', self.id, frame, self.pixel_format, timestamp, weight);
        end

        function [found, assignments] = keyframes(self, k)
            %KEYFRAMES The keyframes so far: as many as the video calls for, or exactly K.
            if nargin < 2
                k = [];
            end
            found = repsel_mex('summarizer_keyframes', self.id, k, self.options);
            if nargout > 1
                assignments = repsel.internal.assignments(found);
            end
        end

        function count = get.count(self)
            count = repsel_mex('summarizer_count', self.id);
        end

        function delete(self)
            %DELETE Free the summariser. Clearing its last variable does so too.
            repsel_mex('summarizer_free', self.id);
        end
    end
end
