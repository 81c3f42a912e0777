function text = from_utf8(bytes)
%FROM_UTF8 The text that a row of UTF-8 bytes holds.

text = native2unicode(bytes, 'UTF-8');
end
