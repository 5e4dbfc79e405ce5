"""The cache of prepared files, and holding a program until its turn."""

import os
from contextlib import closing
from pathlib import Path

import pytest
from mdpeers.paused import Paused
from mdpeers.work import BenchError, make_if_stale, run


def test_a_file_is_made_again_only_when_an_input_changes(tmp_path: Path) -> None:
    target, made = tmp_path / "target", []
    for source in ("a", "a", "b"):
        make_if_stale(target, [source], lambda: made.append(target.write_text("x")))
    assert len(made) == 2


def test_a_paused_program_stops_and_later_reports_its_failure(tmp_path: Path) -> None:
    os.mkfifo(tmp_path / "gate")  # so that it cannot end before it is stopped
    script = "echo ready; read line < gate; echo $line; exit 3"
    gate = os.open(tmp_path / "gate", os.O_RDWR)
    with closing(Paused(["/bin/sh", "-c", script], tmp_path, {})) as program:
        program.stop_at("ready")
        assert os.WIFSTOPPED(os.waitpid(program.process.pid, os.WUNTRACED)[1])
        os.write(gate, b"broken\n")
        with pytest.raises(BenchError, match="status 3: ready broken"):
            program.finish()
    os.close(gate)


def test_a_program_that_hangs_is_ended(tmp_path: Path) -> None:
    with pytest.raises(BenchError, match="sleep was ended after"):
        run("sleep", 60, timeout=0.1)
    paused = Paused(["/bin/sleep", "60"], tmp_path, {}, timeout=0.1)
    paused.stop_at("never printed")
    with pytest.raises(BenchError, match="sleep was ended after"):
        paused.finish()
    paused.close()
