function bytes = model_bytes(model)
%MODEL_BYTES The stored form of a model.

if ~(isscalar(model) && all(isfield(model, {'bytes', 'classes'})))
    error('repsel:invalidModel', 'the model must come from repsel.BagClassifier, BagClassifierCV or load_model');
end
bytes = model.bytes;
end
