function assert_near(found, expected, tolerance)
%ASSERT_NEAR Check the size, and each entry to within TOLERANCE.

assert(isequal(size(found), size(expected)), 'the size is %s', mat2str(size(found)));
assert(all(abs(found(:) - expected(:)) <= tolerance), 'off by %g', full(max(abs(found(:) - expected(:)))));
end
