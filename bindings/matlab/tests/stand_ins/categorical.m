classdef categorical
    %CATEGORICAL As much of MATLAB's class as labels need. Octave has none.

    properties
        codes
        names
    end

    methods
        function self = categorical(texts, names)
            [~, self.codes] = ismember(texts(:), names);
            self.names = names(:);
        end

        function texts = cellstr(self)
            texts = self.names(self.codes);
        end

        function codes = double(self)
            codes = self.codes;
        end

        function missing = ismissing(self)
            missing = self.codes == 0;
        end

        function self = subsref(self, index)
            self.codes = subsref(self.codes, index);
        end
    end
end
