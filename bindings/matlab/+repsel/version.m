function number = version()
%VERSION The version of the repsel library, as text.
%   NUMBER = REPSEL.VERSION() gives text such as '0.1.0'.
%
%   Example:
%     number = repsel.version();

number = repsel_mex('version');
end
