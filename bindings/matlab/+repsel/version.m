function number = version()
%VERSION The version of the repsel library, as text.
%   NUMBER = REPSEL.VERSION() gives text of the form 'major.minor.patch'.
%
%   Example:
%     number = repsel.version();

number = repsel_mex('version');
end
