"""How commands behave in a shell."""

import os
import signal
import subprocess
import sys
from functools import partial

import pytest
from django.core.management import CommandError, call_command

from tests.support.installation import Installation, wait_until


def start(home, *arguments, **options):
    command = [sys.executable, "-c", "from annotation.cli import main; main()", *map(str, arguments)]
    return subprocess.Popen(command, env=Installation(home).environment, stderr=subprocess.PIPE, **options)


def test_ctrl_c_ends_in_one_word_and_leaves_nothing_behind(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    # A test run in the background would pass on that it ignores the signal.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start(tmp_path / "home", "simulate", out, "--count", 200, preexec_fn=listen) as process:
        wait_until(lambda: any(out.rglob("*.npy")), 120)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b"Interrupted.\n"
    assert process.returncode == -signal.SIGINT
    assert not any(out.iterdir())


def test_a_closed_pipe_ends_quietly(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with start(tmp_path / "home", "simulate", tmp_path / "out", "--count", 1, stdout=writer) as process:
        os.close(writer)
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


@pytest.mark.parametrize(
    "line", ["serve --port 80000", "demo --port -1", "serve --processes 0", "worker --concurrency two"]
)
def test_a_number_out_of_range_is_refused(line):
    with pytest.raises(CommandError, match="must be a whole number from"):
        call_command(*line.split())


def test_a_mistyped_slug_gets_the_right_ones(cast):
    with pytest.raises(CommandError, match=r"no project lin\. The projects are: line\."):
        call_command("release", "lin", "v1")


@pytest.mark.parametrize("line", ["project list", "verify"])
def test_a_mistyped_home_does_not_pass_for_a_sound_one(db, settings, capsys, line):
    call_command(*line.split())
    assert f"{settings.HOME} has no projects" in capsys.readouterr().out
