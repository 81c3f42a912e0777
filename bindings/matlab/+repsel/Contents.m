% REPSEL Which of these samples matter?
%
% Collections
%   select                 - Pick the samples that span a collection, rare kinds included.
%   prototypes             - Pick typical samples, to label or to train on.
%   deduplicate            - Find the samples that are copies of another.
%   assign                 - Find the nearest of some given rows.
%   outlier_scores         - How far each sample lies outside the rest.
%
% Video
%   keyframes              - Pick the frames that sum up a video.
%   Summarizer             - The same, one frame at a time.
%
% Bags
%   BagClassifier          - Train a classifier of bags, which also finds their witnesses.
%   BagClassifierCV        - The same, tuned by cross-validation.
%   predict                - Classify bags.
%   predict_proba          - Each bag's probability of each class.
%   witnesses              - Find the instances that explain a bag's label.
%   instance_scores        - Each instance's log-odds of each class.
%   predict_instance_proba - Each instance's probability of each class.
%   bag_path               - Follow the classifier as regularization falls.
%   cross_validate_bags    - Estimate the accuracy by nested cross-validation.
%   save_model             - Write a classifier to a file that every repsel language loads.
%   load_model             - Read such a file.
%
% Building blocks
%   similarity_graph       - Join the samples that are each among the other's nearest.
%   dissimilarity_graph    - Join the samples that are each among the other's farthest.
%   prox_tv                - Total-variation denoising on a graph.
%
% Other
%   demo                   - Draw what repsel finds in made-up data.
%   version                - The version of the library.
