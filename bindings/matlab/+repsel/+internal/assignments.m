function positions = assignments(found)
%ASSIGNMENTS Each frame's keyframe, from the runs of frames that share one.

positions = reshape(repelem(found.span_keyframes, found.span_lengths), [], 1);
end
