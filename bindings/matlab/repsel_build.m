function repsel_build(folder)
%REPSEL_BUILD Compile the repsel package for MATLAB or Octave.
%   REPSEL_BUILD compiles the Rust library and the MEX gateway, in place. Then
%   add the folder that holds this file to the path.
%
%   REPSEL_BUILD(FOLDER) installs the package in FOLDER instead, where it needs
%   neither the sources nor Rust.
%
%   It needs Rust (https://rustup.rs) and a C compiler: see MEX -SETUP in
%   MATLAB, or install Octave's mkoctfile. Cargo builds in CARGO_TARGET_DIR, if
%   that is set. The first build takes some minutes. A session that has used
%   repsel keeps the old gateway until it is restarted.

here = fileparts(mfilename('fullpath'));
root = fileparts(fileparts(here));
is_octave = exist('OCTAVE_VERSION', 'builtin') > 0;
[platform, compiler] = describe_host(is_octave);
search_path = getenv('PATH');
restorer = onCleanup(@() setenv('PATH', search_path));
rust_host = find_rust();
plan = repsel.internal.build_plan(platform, compiler, rust_host);
made = build_crate(root, plan.target, rust_host);

if nargin < 1
    folder = here;
end
package = fullfile(folder, '+repsel');
internal = fullfile(package, '+internal');
if ~isfolder(internal)
    mkdir(internal);
end
if ~strcmp(absolute(folder), absolute(here))
    copyfile(fullfile(here, '+repsel', '*.m'), package);
    copyfile(fullfile(here, '+repsel', '+internal', '*.m'), internal);
end

% Octave's mkoctfile splits paths at spaces, so it works on copies.
stage = tempname;
mkdir(stage);
remover = onCleanup(@() remove_folder(stage));
copyfile(fullfile(here, 'src', '*'), stage);
copyfile(fullfile(root, 'include', 'repsel.h'), stage);
copyfile(ending_in(made, plan.linked), fullfile(stage, plan.alias));
movefile(compile_gateway(stage, plan, is_octave), folder, 'f');
if plan.has_dll
    copyfile(ending_in(made, 'repsel.dll'), folder, 'f');
end
rehash;
fprintf('Built repsel. To use it: addpath(''%s'')\n', absolute(folder));
end

function gateway = compile_gateway(stage, plan, is_octave)
gateway = fullfile(stage, ['repsel_mex.' mexext]);
sources = dir(fullfile(stage, '*.c'));
inputs = [fullfile(stage, [{sources.name}, {plan.alias}]), plan.flags];
if ~is_octave
    mex('-largeArrayDims', '-output', gateway, inputs{:});
elseif mex('-o', gateway, inputs{:}) ~= 0
    error('repsel:build', 'the MEX gateway did not compile');
end
end

function [platform, compiler] = describe_host(is_octave)
if is_octave
    % Its own computer('arch') says maci64 on any Mac, under --traditional.
    platform = feval('__octave_config_info__', 'canonical_host_type');
    compiler = 'octave';
    return
end
selected = mex.getCompilerConfigurations('C', 'Selected');
if isempty(selected)
    error('repsel:build', 'MATLAB has no C compiler; run mex -setup');
end
platform = computer('arch');
compiler = selected(1).ShortName;
end

function host = find_rust()
% A session started from the desktop often lacks rustup's folder in its PATH.
homes = {getenv('CARGO_HOME'), [getenv('USERPROFILE') '/.cargo'], [getenv('HOME') '/.cargo']};
for home = homes(cellfun(@isfolder, homes))
    setenv('PATH', [getenv('PATH') pathsep fullfile(home{1}, 'bin')]);
end
[~, text] = system('cargo -vV 2>&1');
host = regexp(text, '(?<=host: )\S+', 'match', 'once');
if isempty(host)
    error('repsel:build', 'building repsel needs cargo; install Rust from https://rustup.rs');
end
end

function made = build_crate(root, target, rust_host)
% Gives the files that cargo made, wherever its settings put them.
command = sprintf('cargo build --release --manifest-path "%s"', fullfile(root, 'Cargo.toml'));
advice = 'update Rust';
% Naming the host as the target would only move the build, and so repeat it.
if ~strcmp(target, rust_host) || ~isempty(getenv('CARGO_BUILD_TARGET'))
    command = [command ' --target ' target];
    advice = ['this host needs: rustup target add ' target];
end
messages = tempname;
remover = onCleanup(@() delete(messages));
if system(sprintf('%s --message-format=json-render-diagnostics > "%s"', command, messages)) ~= 0
    error('repsel:build', 'cargo could not build the library; %s', advice);
end
artifacts = regexp(fileread(messages), '\{"reason":"compiler-artifact"[^\n]*', 'match');
library = jsondecode(artifacts{end});
made = library.filenames;
end

function file = ending_in(files, name)
file = files{endsWith(files, name)};
end

function folder = absolute(folder)
listing = dir(folder);
folder = listing(1).folder;
end

function remove_folder(folder)
delete(fullfile(folder, '*'));
rmdir(folder);
end
