"""What shows only in a real process: pipes, signals, terminals and imports."""

import io
import os
import signal
import subprocess
import sys

import pytest
from PIL import Image

from pillow_nncodec.cli import workers
from pillow_nncodec.cli.workers import Failure, run_batches

COMMAND = [sys.executable, "-m", "pillow_nncodec"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")


def test_pipes(photo):
    data = io.BytesIO()
    photo.save(data, "PNG")
    done = subprocess.run([*COMMAND, "convert", "-", "-", "--to", "cpn"], input=data.getvalue(), capture_output=True)
    assert done.stderr.startswith(b"Converted 1 file")
    assert Image.open(io.BytesIO(done.stdout)).tobytes() == photo.tobytes()


def test_damaged_tiff_gives_one_line(tmp_path, photo):
    photo.save(tmp_path / "a.tif", compression="tiff_lzw")
    with open(tmp_path / "a.tif", "r+b") as file:
        file.seek(100)
        file.write(b"\xff" * 100)
    done = subprocess.run([*COMMAND, "convert", "a.tif", "a.cpn"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "nncodec: a.tif: the image data is damaged\n")


@pytest.mark.parametrize(("arguments", "unneeded"), [(["convert", "-h"], "numpy"), (["info", "a.cpn"], ".codec.")])
def test_start_imports_only_what_it_needs(tmp_path, photo, arguments, unneeded):
    photo.save(tmp_path / "a.cpn")
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, env=environment, capture_output=True, check=True)
    imported = done.stderr.decode()
    assert [name in imported for name in ("click", "PIL", unneeded)] == [True, False, False]


@posix
@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_progress_bar_and_interruption(tmp_path, photo, interruption):
    (tmp_path / "in").mkdir()
    photo.resize((400, 300)).save(tmp_path / "a.png")
    for number in range(400):
        os.link(tmp_path / "a.png", tmp_path / "in" / f"{number}.png")
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [*COMMAND, "convert", "in", "out", "--to", "hpca", "-j", "2"],
        cwd=tmp_path,
        stderr=terminal,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        os.close(terminal)
        shown = b""
        while b" 2/400" not in shown:
            shown += os.read(screen, 4096)
        os.killpg(process.pid, interruption)
        while b"interrupted" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert (process.returncode, b"Traceback" in shown) == (130, False)
    written = list((tmp_path / "out").iterdir())
    assert 0 < len(written) < 400
    assert len({(path.suffix, path.read_bytes()) for path in written}) == 1


def test_a_worker_that_dies_costs_only_its_own_job():
    batches = [["1", "1/0"], ["__import__('os')._exit(9)", "2"], *([str(number)] for number in range(3, 12))]
    outcomes = list(run_batches(eval, batches, 2))
    assert sorted(value for _, value in outcomes if not isinstance(value, Failure)) == list(range(1, 12))
    causes = sorted(value.cause for _, value in outcomes if isinstance(value, Failure))
    assert causes == ["ZeroDivisionError: division by zero", "the process working on it crashed or ran out of memory"]


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    def pool(work, waiting, processes):
        yield processes, waiting.clear()
        return []

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(workers, "_run_pool", pool)
    assert list(run_batches(abs, [[1]] * 100, 64)) == [(61, None)]


@posix
@pytest.mark.parametrize(("stream", "arguments"), [(0, "- a.cpn"), (1, "a.png - --to cpn")])
def test_a_closed_stream_gets_a_plain_message(tmp_path, photo, stream, arguments):
    photo.save(tmp_path / "a.png")
    command = [*COMMAND, "convert", *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=lambda: os.close(stream))
    assert (done.returncode, done.stderr.count(b"\n"), done.stderr.endswith(b"is closed\n")) == (1, 1, True)


@posix
def test_workers_die_with_their_parent():
    work = "print(flush=True) or __import__('time').sleep(100)"
    script = f"from pillow_nncodec.cli.workers import run_batches; list(run_batches(eval, [[{work!r}]] * 2, 2))"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.read(2) == b"\n\n"
        parent.kill()
        parent.communicate(timeout=60)  # the pipe ends when the last process that holds it does


@posix
def test_an_interruption_ends_workers_that_are_sending_results():
    script = """
from pillow_nncodec.cli.workers import run_batches
for _ in range(8):
    outcomes = run_batches(bytes, [[20_000_000]] * 9, 2)
    next(outcomes)
    outcomes.close()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
