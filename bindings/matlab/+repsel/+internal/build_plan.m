function plan = build_plan(platform, compiler, rust_host)
%BUILD_PLAN How repsel_build makes a gateway that this MATLAB or Octave can load.
%   PLATFORM is MATLAB's computer('arch'), or the triple that Octave was built
%   for. COMPILER is the short name of MATLAB's C compiler, or 'octave'.
%   RUST_HOST is the target that Rust builds for by default. PLAN has:
%
%     target   Rust's target
%     linked   the end of the name of cargo's file that the gateway links to
%     alias    a name for that file which MEX takes for a library
%     has_dll  whether repsel.dll must lie beside the gateway
%     flags    what else MEX needs

is_octave = strcmp(compiler, 'octave');
processors = struct('glnxa64', 'x86_64', 'maca64', 'aarch64', 'maci64', 'x86_64', 'win64', 'x86_64', ...
    'aarch64', 'aarch64', 'arm64', 'aarch64', 'x86_64', 'x86_64');
[processor, system_name] = strtok(rust_host, '-');
% Rust may be for another processor than its host, as beside an Intel MATLAB on Apple silicon.
if isfield(processors, strtok(platform, '-'))
    processor = processors.(strtok(platform, '-'));
end

plan = struct('target', [processor system_name], 'linked', 'librepsel.a', 'alias', 'librepsel.a', ...
    'has_dll', false);
if ~isempty(strfind(system_name, 'windows'))
    % A static library links only with its own kind of compiler, but a DLL with any. MSVC wants
    % an import library of its own kind too.
    if strncmpi(compiler, 'MSVC', 4)
        plan.target = [processor '-pc-windows-msvc'];
    end
    plan.has_dll = true;
    plan.linked = choose(isempty(strfind(plan.target, 'msvc')), 'repsel.dll.a', 'repsel.dll.lib');
    plan.alias = choose(is_octave, 'librepsel.a', 'repsel.lib');
    % liboctave holds the flag for Ctrl-C. MATLAB's is looked up at run time: see progress.c.
    own = choose(is_octave, {'-loctave'}, {});
    % Without this, an old MinGW's printf does not know %zu.
    plan.flags = [{'-D__USE_MINGW_ANSI_STDIO=1'}, own];
elseif ~isempty(strfind(system_name, 'darwin'))
    plan.flags = choose(is_octave, {'-Wl,-dead_strip'}, {'-lut'});
else
    % Octave's flag leaves out the unused code, and keeps Rust's symbols out of the host's way.
    own = choose(is_octave, {'-Wl,--gc-sections,--exclude-libs,ALL,--strip-debug'}, {'-lut'});
    plan.flags = [{'-lpthread', '-lm', '-ldl'}, own];
end
end

function value = choose(condition, if_true, if_false)
value = if_false;
if condition
    value = if_true;
end
end
