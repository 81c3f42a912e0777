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
archive = build_crate(root);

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
copyfile(archive, stage);
movefile(compile_gateway(stage), folder, 'f');
rehash;
fprintf('Built repsel. To use it: addpath(''%s'')\n', absolute(folder));
end

function gateway = compile_gateway(stage)
gateway = fullfile(stage, ['repsel_mex.' mexext]);
files = [dir(fullfile(stage, '*.c')); dir(fullfile(stage, '*.a')); dir(fullfile(stage, '*.lib'))];
inputs = [fullfile(stage, {files.name}), system_libraries()];
if ~exist('OCTAVE_VERSION', 'builtin')
    mex('-largeArrayDims', '-output', gateway, inputs{:}, '-lut');
elseif mex('-o', gateway, inputs{:}, octave_link_flag()) ~= 0
    error('repsel:build', 'the MEX gateway did not compile');
end
end

function archive = build_crate(root)
target = getenv('CARGO_TARGET_DIR');
if isempty(target)
    target = fullfile(root, 'target');
end
command = sprintf('%s build --release --manifest-path "%s" --target-dir "%s"', ...
    find_cargo(), fullfile(root, 'Cargo.toml'), target);
if system(command) ~= 0
    error('repsel:build', 'cargo could not build the library; install or update Rust from https://rustup.rs');
end
archive = fullfile(target, 'release', 'librepsel.a');
if ~isfile(archive)
    archive = fullfile(target, 'release', 'repsel.lib');
end
end

function cargo = find_cargo()
% A session started from the desktop often lacks rustup's folder in its PATH.
cargo = 'cargo';
[is_missing, ~] = system('cargo --version 2>&1');
installed = fullfile(getenv('HOME'), '.cargo', 'bin', 'cargo');
if is_missing && isfile(installed)
    cargo = ['"' installed '"'];
end
end

function libraries = system_libraries()
% What Rust's standard library links to.
if ispc
    libraries = {'-ladvapi32', '-lbcrypt', '-ldbghelp', '-lntdll', '-luserenv', '-lws2_32'};
elseif ismac
    libraries = {'-lm'};
else
    libraries = {'-lpthread', '-lm', '-ldl'};
end
end

function flag = octave_link_flag()
% Leaves out the unused code, and keeps Rust's symbols out of the host's way.
if ismac
    flag = '-Wl,-dead_strip';
else
    flag = '-Wl,--gc-sections,--exclude-libs,ALL,--strip-debug';
end
end

function folder = absolute(folder)
listing = dir(folder);
folder = listing(1).folder;
end

function remove_folder(folder)
delete(fullfile(folder, '*'));
rmdir(folder);
end
