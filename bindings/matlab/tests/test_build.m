function tests = test_build
tests = localfunctions;
end

function test_each_host_gets_a_target_that_it_can_load
[linux, arm_mac, intel_mac] = deal('x86_64-unknown-linux-gnu', 'aarch64-apple-darwin', 'x86_64-apple-darwin');
[msvc, mingw] = deal('x86_64-pc-windows-msvc', 'x86_64-pc-windows-gnu');
[alpine, pi_32] = deal('x86_64-alpine-linux-musl', 'armv7-unknown-linux-gnueabihf');
% The platform, the compiler, Rust's default, and then the target and the file that is linked.
hosts = {
    'glnxa64', 'gcc', linux, linux, 'librepsel.a'
    'maca64', 'Clang', arm_mac, arm_mac, 'librepsel.a'
    'maca64', 'Clang', intel_mac, arm_mac, 'librepsel.a'
    'maci64', 'Clang', arm_mac, intel_mac, 'librepsel.a'
    'win64', 'MSVC170', msvc, msvc, 'repsel.dll.lib'
    'win64', 'MSVC170', mingw, msvc, 'repsel.dll.lib'
    'win64', 'MSVC170', 'aarch64-pc-windows-msvc', msvc, 'repsel.dll.lib'
    'win64', 'mingw64', msvc, msvc, 'repsel.dll.lib'
    'win64', 'mingw64', mingw, mingw, 'repsel.dll.a'
    'x86_64-w64-mingw32', 'octave', msvc, msvc, 'repsel.dll.lib'
    'x86_64-w64-mingw32', 'octave', mingw, mingw, 'repsel.dll.a'
    'x86_64-apple-darwin21.6.0', 'octave', arm_mac, intel_mac, 'librepsel.a'
    'aarch64-apple-darwin23.4.0', 'octave', arm_mac, arm_mac, 'librepsel.a'
    'arm64-apple-darwin20.0.0', 'octave', intel_mac, arm_mac, 'librepsel.a'
    'x86_64-pc-linux-gnu', 'octave', linux, linux, 'librepsel.a'
    'x86_64-alpine-linux-musl', 'octave', alpine, alpine, 'librepsel.a'
    'arm-unknown-linux-gnueabihf', 'octave', pi_32, pi_32, 'librepsel.a'
};
for host = hosts.'
    plan = repsel.internal.build_plan(host{1:3});
    assert(isequal({plan.target; plan.linked}, host(4:5)), '%s, %s, %s', host{1:3});
    is_windows = ~isempty(strfind(plan.target, 'windows'));
    assert(plan.has_dll == is_windows);
    assert(ismember('-lut', plan.flags) == ~(is_windows || strcmp(host{2}, 'octave')));
end
end
