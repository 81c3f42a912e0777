function assert_error(call, identifier, text)
%ASSERT_ERROR Check that CALL raises repsel:IDENTIFIER, with TEXT in its message.

try
    call();
catch failure
    assert(strcmp(failure.identifier, ['repsel:' identifier]) && ~isempty(strfind(failure.message, text)), ...
        'got "%s" (%s)', failure.message, failure.identifier);
    return
end
error('there was no error; expected "%s"', text);
end
