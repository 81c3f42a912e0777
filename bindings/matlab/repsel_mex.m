function varargout = repsel_mex(varargin) %#ok<STOUT>
%REPSEL_MEX The gateway from the package repsel to its library. Not for direct use.
%   The MEX file that REPSEL_BUILD makes takes the place of this one. It lies
%   outside the package, where Octave would rescan its whole path at each call.

error('repsel:build', 'repsel is not compiled yet; run repsel_build');
end
