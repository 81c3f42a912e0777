classdef VideoReader < handle
    % Stands in for MATLAB's class, which Octave lacks, and reads an array.

    properties
        CurrentTime = 0
        video
        rate
        done = 0
    end

    methods
        function self = VideoReader(video, rate)
            self.video = video;
            self.rate = rate;
        end

        function answer = hasFrame(self)
            answer = self.done < size(self.video, 4);
        end

        function frame = readFrame(self)
            self.done = self.done + 1;
            self.CurrentTime = self.done / self.rate;
            frame = self.video(:, :, :, self.done);
        end
    end
end
