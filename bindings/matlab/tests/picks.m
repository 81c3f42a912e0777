function indices = picks(result)
%PICKS The indices of a result. Octave 7 cannot index the call of a package's function.

indices = result.indices;
end
