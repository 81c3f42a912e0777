"""What takes a whole Octave process to test: Ctrl-C, the bar, memory, saving and clearing."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

OCTAVE = ["octave-cli", "--norc", "--no-history", "--quiet"]
# It would take minutes.
LONG_CALL = "repsel.similarity_graph(X, 'neighbors', 'exact')"
LARGE_X = "X = rand(400000, 32, 'single');"
MEGABYTES = r"""
    megabytes = @(name) str2double(regexp(fileread('/proc/self/status'), [name ':\s*(\d+)'], ...
        'tokens', 'once')) / 1024;
"""


class Terminal:
    """An interactive Octave."""

    def __init__(self):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            os.execvp(OCTAVE[0], [*OCTAVE, "--no-line-editing"])

    def type(self, text):
        os.write(self.fd, text.encode())

    def wait_for(self, pattern):
        text, deadline = "", time.monotonic() + 20
        while not re.search(pattern, text):
            if not select.select([self.fd], [], [], max(0, deadline - time.monotonic()))[0]:
                raise TimeoutError(f"no {pattern!r} in {text!r}")
            text += os.read(self.fd, 4096).decode()
        return text

    def close(self):
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.fd)


class Session(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def octave(self, code):
        command = [*OCTAVE, "--eval", code]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done

    def test_a_long_call_shows_a_bar_and_stops_on_ctrl_c(self):
        terminal = Terminal()
        self.addCleanup(terminal.close)
        terminal.type(f"{LARGE_X} try, {LONG_CALL}; catch, end, disp(1000 + 1)\n")
        terminal.wait_for(r"repsel \[[# ]+\] +\d+% \w+")
        terminal.type("\x03")
        # An interrupt is no error: it passes through the catch, and the line goes no further.
        self.assertNotIn("1001", terminal.wait_for(r"octave:\d+> "))
        terminal.type("s = repsel.select(X(1:50, :), 3); disp(2000 + numel(s.indices))\n")
        self.assertNotIn("repsel [", terminal.wait_for("2003"))

    def test_a_script_is_silent_unless_it_asks(self):
        self.assertEqual(self.octave("repsel.select(rand(99, 5));").stderr, "")
        self.assertIn("repsel [", self.octave("repsel.select(rand(99, 5), 'progress', 1);").stderr)

    def test_a_model_survives_save_and_load(self):
        self.octave("""
            bags = {[0; 1], [0; 9], [1; 2], [8; 1]};
            model = repsel.BagClassifier(bags, {'no', 'yes', 'no', 'yes'});
            [labels, probabilities] = repsel.predict(model, bags);
            save -v7 binary.mat; save text.mat""")
        self.octave("""
            for file = {'binary.mat', 'text.mat'}
                saved = load(file{1});
                [labels, probabilities] = repsel.predict(saved.model, saved.bags);
                assert(isequal(labels, saved.labels) && isequal(probabilities, saved.probabilities))
            end""")

    def test_clearing_with_a_live_summarizer(self):
        self.octave("""
            s = repsel.Summarizer(); s.push(rand(20));
            clear mex; clear functions;
            s.push(rand(20));
            assert(s.count == 2 && numel(s.keyframes(2).indices) == 2);
            clear all;
            X = rand(3000, 20);
            before = repsel.select(X, 3, 'threads', 2);
            clear mex;
            assert(isequal(repsel.select(X, 3, 'threads', 2), before));
            alive_at_exit = repsel.Summarizer();""")

    def test_a_summarizer_outlasts_a_rebuild(self):
        self.octave("""
            copyfile(which('repsel_mex'), '.'); rehash;
            s = repsel.Summarizer(); s.push(rand(20));
            system('touch -d "1 minute" repsel_mex.mex'); pause(1); rehash;
            s.push(rand(20)); s.push(rand(20));
            assert(s.count == 3)""")

    def test_the_host_may_call_the_gateway_while_it_converts_an_argument(self):
        # As a timer of MATLAB's would.
        (self.folder / "@int16").mkdir()
        (self.folder / "@int16" / "double.m").write_text(
            "function y = double(x)\n repsel.version(); y = builtin('double', x); disp(7);\nend\n"
        )
        done = self.octave("""
            X = rand(50, 3);
            found = repsel.select(X, 'similarity', sparse(50, 50), 'include', int16([4, 9]));
            assert(isequal(found.indices(1:2), [4; 9]))""")
        self.assertIn("7", done.stdout)

    def test_no_array_is_copied(self):
        # Each array takes 64 MB, so a copy of it would raise the peak by as much.
        for kind, size in {"double": 8, "single": 4, "uint8": 1}.items():
            with self.subTest(kind):
                self.octave(f"""{MEGABYTES}
                    X = ones(65536 / {size}, 1024, '{kind}');
                    before = megabytes('VmHWM');
                    video = reshape(X, 1024, 1024, 1, []);
                    repsel.keyframes(video);
                    repsel.keyframes({{X}});
                    s = repsel.Summarizer(); s.push(X);
                    % The library refuses these once it has the arrays, and before any work.
                    calls = {{@() repsel.select(X, 0), @() repsel.prototypes(X, 0), ...
                        @() repsel.BagClassifier({{X, X}}, 1)}};
                    for call = calls
                        fail('call{{1}}()', 'k is 0|labels');
                    end
                    assert(megabytes('VmHWM') - before < 32)""")

    def test_no_handle_leaks(self):
        # Each round makes a graph of some megabytes, twice, and a summariser.
        self.octave(f"""{MEGABYTES}
            W = sparse(1:99999, 2:100000, 1, 100000, 100000);
            for round = 1:25
                fail("repsel.select(1, 'similarity', W, 'alpha', {{1}})", 'class cell');
                fail('repsel.prox_tv(1, W)', 'nodes');
                s = repsel.Summarizer(); s.push(rand(1, 200000));
                if round == 5, before = megabytes('VmRSS'); end
            end
            assert(megabytes('VmRSS') - before < 10)""")

    @unittest.skipUnless(shutil.which("gnuplot"), "Octave needs gnuplot to draw with no display")
    def test_the_demo_draws(self):
        self.octave("""
            set(0, 'DefaultFigureVisible', 'off');
            assert(numel(findobj(repsel.demo(), 'Type', 'axes')) == 4)""")


if __name__ == "__main__":
    unittest.main()
