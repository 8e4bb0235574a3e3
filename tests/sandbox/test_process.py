import os
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
import uuid
from pathlib import Path
from threading import Event

import psutil
import pytest

from tutor.errors import TutorError
from tutor.sandbox import isolation, process
from tutor.sandbox.environment import needed_files
from tutor.sandbox.limits import MB
from tutor.sandbox.process import Limits, NeedsConfirmation, run_sandboxed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Isolation needs Linux.")
ISOLATIONS = {"bubblewrap": isolation.bubblewrap, "landlock": isolation.landlock, "none": None}
isolated = pytest.mark.parametrize("kind", ["bubblewrap", "landlock"], indirect=True)
LEAVES_A_CHILD = """
    import os, time
    if os.fork() == 0:
        try: os.setsid()
        except OSError: pass
        if os.fork() == 0:
            print("child started")
            time.sleep(60)
        os._exit(0)
    time.sleep({seconds})  # {mark}
"""


@pytest.fixture(params=ISOLATIONS)
def kind(request, monkeypatch):
    chosen = ISOLATIONS[request.param]
    if chosen and not isolation.works(chosen):
        pytest.skip(f"{request.param} does not work on this computer.")
    monkeypatch.setattr(process, "best_isolation", lambda: chosen)
    return request.param


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def start(code, folder, python=sys.executable, readable=(), stop=None, **limits):
    command = [python, "-c", textwrap.dedent(code)]
    return run_sandboxed(command, folder, limits=Limits(**limits), readable=readable, stop=stop, allow_unisolated=True)


def finish(stream):
    while True:
        try:
            next(stream)
        except StopIteration as end:
            return end.value


def run(*arguments, **options):
    return finish(start(*arguments, **options))


def running(mark):
    return [found for found in psutil.process_iter(["cmdline"]) if mark in " ".join(found.info["cmdline"] or [])]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_a_program_writes_in_its_folder_and_its_output_and_status_come_back(kind, folder):
    code = "import shutil, sys; open('a', 'w').write('é'); shutil.copy('a', 'b'); print('é'); sys.exit('bad')"
    outcome = run(code, folder)
    assert (outcome.exit_code, outcome.output, outcome.ended_by) == (1, "é\nbad\n", None)
    assert sorted(path.name for path in folder.iterdir()) == ["a", "b"]


def test_output_streams_and_stop_ends_the_run(kind, folder):
    stop = Event()
    stream = start("import time; print('ready'); time.sleep(60)", folder, stop=stop)
    assert next(stream).startswith("ready")
    stop.set()
    assert finish(stream).ended_by == "stop"


@pytest.mark.parametrize(
    ("limit", "value", "code"),
    [
        ("seconds", 0.3, "while True: pass"),
        ("memory", 50 * MB, "import time; block = b'x' * (80 * 2**20); time.sleep(60)"),
        ("memory", 70 * MB, "import os, time; os.fork(); os.fork(); block = b'x' * (30 * 2**20); time.sleep(60)"),
        ("processes", 4, "import os, time; [os.fork() for _ in range(4)]; time.sleep(60)"),
        ("output", 1000, "while True: print('x' * 99)"),
        ("disk", MB, "open('big', 'wb').write(b'x' * 9 * 2**20)"),
        ("disk", MB, "import time; [open(str(n), 'w').write('x' * 99_999) for n in range(30)]; time.sleep(60)"),
        ("disk", MB, "import tempfile, time; f = tempfile.TemporaryFile(); f.write(b'x' * 1_900_000); time.sleep(60)"),
    ],
)
def test_each_limit_ends_the_run_and_is_named(kind, folder, limit, value, code):
    outcome = run(code, folder, **{limit: value})
    assert outcome.ended_by == limit
    assert len(outcome.output) <= 1000
    assert all(path.stat().st_size <= 2 * MB for path in folder.iterdir())


def test_files_already_in_the_folder_do_not_count_against_the_disk_limit(folder):
    (folder / "data").write_bytes(bytes(3 * MB))
    assert run("print(1)", folder, disk=MB).ok


def test_the_disk_limit_holds_in_a_folder_that_is_slow_to_measure(folder):
    for number in range(3000):
        (folder / str(number)).touch()
    code = "import time; time.sleep(0.2); [open(name, 'w').write('x' * 900_000) for name in 'ab']; time.sleep(60)"
    assert run(code, folder, disk=MB, seconds=20).ended_by == "disk"


def test_limits_hold_while_nobody_reads_the_output(folder):
    mark = uuid.uuid4().hex
    stream = start(f"import time; print(1); time.sleep(60)  # {mark}", folder, seconds=2)
    next(stream)
    assert eventually(lambda: not running(mark))
    assert finish(stream).ended_by == "seconds"


@pytest.mark.parametrize("ending", ["exit", "close"])
def test_no_child_is_left_running(kind, folder, ending):
    mark = uuid.uuid4().hex
    stream = start(LEAVES_A_CHILD.format(mark=mark, seconds=0.3 if ending == "exit" else 60), folder)
    assert "child" in next(stream)
    if ending == "exit":
        assert finish(stream).ok
    stream.close()
    assert not running(mark)


def test_nothing_outlives_a_killed_tutor(kind, folder):
    mark = uuid.uuid4().hex
    tutor = f"""
        import pathlib, sys
        from tutor.sandbox import isolation, process
        process.best_isolation = lambda: getattr(isolation, {kind!r}, None)
        command, folder = [sys.executable, "-c", sys.stdin.read()], pathlib.Path({str(folder)!r})
        for text in process.run_sandboxed(command, folder, limits=process.Limits(), allow_unisolated=True):
            print(text, flush=True)
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(tutor)], **pipes) as started:
        started.stdin.write(textwrap.dedent(LEAVES_A_CHILD.format(mark=mark, seconds=60)))
        started.stdin.close()
        assert "child" in started.stdout.readline()
        assert running(mark)
        started.kill()
    assert eventually(lambda: not running(mark))


def test_the_environment_is_clean(kind, folder, monkeypatch):
    monkeypatch.setenv("TUTOR_API_KEY", "hunter2")
    outcome = run("import os; print(os.environ)", folder)
    assert "MPLBACKEND" in outcome.output
    assert "hunter2" not in outcome.output


@pytest.mark.parametrize(
    ("family", "shape"),
    [(socket.AF_INET, socket.SOCK_STREAM), (socket.AF_INET, socket.SOCK_DGRAM), (socket.AF_UNIX, socket.SOCK_STREAM)],
)
def test_a_listener_on_this_computer_is_reached_only_without_isolation(kind, folder, family, shape):
    with socket.socket(family, shape) as listener, tempfile.TemporaryDirectory() as short:
        listener.bind(("127.0.0.1", 0) if family == socket.AF_INET else f"{short}/socket")
        listener.setblocking(False)
        if shape == socket.SOCK_STREAM:
            listener.listen()
        address = listener.getsockname()
        run(f"import socket; s = socket.socket({family:d}, {shape:d}); s.connect({address!r}); s.send(b'x')", folder)
        try:
            reached = bool(listener.accept() if shape == socket.SOCK_STREAM else listener.recv(1))
        except BlockingIOError:
            reached = False
    assert reached == (kind == "none")


@isolated
def test_other_files_cannot_be_read_or_changed(kind, folder, tmp_path):
    diary, lent = tmp_path / "diary", tmp_path / "lent"
    diary.write_text("private")
    lent.write_text("borrowed")
    before = [(path.read_text(), path.stat().st_mode, path.stat().st_mtime) for path in (diary, lent)]
    code = """
        import os
        for name in ("../diary", "../lent", "../new"):
            for act in (lambda: print(open(name).read()), lambda: open(name, "a").write("x"), lambda: os.utime(name),
                        lambda: os.chmod(name, 0), lambda: os.truncate(name, 0), lambda: os.remove(name)):
                try: act()
                except OSError: pass
    """
    assert run(code, folder, readable=[lent]).output == "borrowed\n"
    assert [(path.read_text(), path.stat().st_mode, path.stat().st_mtime) for path in (diary, lent)] == before
    assert not (tmp_path / "new").exists()


@isolated
def test_other_processes_cannot_be_signalled(kind, folder):
    with subprocess.Popen(["sleep", "60"]) as other:
        outcome = run(f"import os; os.kill({other.pid}, 9)", folder)
        survived = other.poll() is None
        other.kill()
    assert survived
    assert not outcome.ok


@isolated
def test_a_learners_own_environment_runs_without_showing_what_lies_beside_it(kind, folder, tmp_path):
    project = tmp_path / "my project"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project], check=True)
    (next(project.glob("lib/python*/site-packages")) / "theirs.py").write_text("print('imported')")
    (project / "diary").write_text("private")
    outcome = run(f"import theirs; print(open({str(project / 'diary')!r}).read())", folder, project / "bin/python")
    assert outcome.output.startswith("imported\nTraceback")


def test_a_link_inside_an_environment_opens_nothing_outside_it(tmp_path):
    (tmp_path / "env/lib/python3.11").mkdir(parents=True)
    (tmp_path / "env/lib64").symlink_to(tmp_path)
    readable = needed_files(tmp_path / "env/bin/python")
    assert [path.name for path in readable if tmp_path in path.parents] == ["lib"]


@isolated
def test_isolation_needs_no_root(kind):
    python = shutil.which("python3", path="/usr/bin")
    if os.getuid() != 0 or not python:
        pytest.skip("Every other test here already runs without root." if python else "Needs the system's Python.")
    with tempfile.TemporaryDirectory() as name:
        place = Path(name)
        for module in ("tutor", "psutil", "landlock"):
            shutil.copytree(Path(__import__(module).__file__).parent, place / module)
        shutil.copy(__import__("pyseccomp").__file__, place)
        (place / "work").mkdir()
        (place / "diary").write_text("private")
        for path in (place, place / "work", place / "diary"):
            os.chown(path, 65534, 65534)
        tutor = f"""
            import pathlib, sys
            from tutor.sandbox import isolation, process
            process.best_isolation = lambda: isolation.{kind}
            command = [sys.executable, "-c", "import os; print(os.getuid()); print(open('../diary').read())"]
            print(*process.run_sandboxed(command, pathlib.Path("work"), limits=process.Limits()), sep="")
        """
        command = [python, "-c", textwrap.dedent(tutor)]
        done = subprocess.run(command, cwd=place, user=65534, group=65534, capture_output=True, text=True)
    assert done.stdout.startswith("65534\nTraceback"), done.stderr
    assert "private" not in done.stdout


def test_landlock_takes_over_where_bubblewrap_is_missing(monkeypatch, tmp_path):
    if not isolation.works(isolation.landlock):
        pytest.skip("Landlock does not work on this computer.")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert isolation.best_isolation.__wrapped__() is isolation.landlock


def test_without_isolation_nothing_runs_until_confirmed(monkeypatch, folder):
    monkeypatch.setattr(process, "best_isolation", lambda: None)
    assert not process.isolation_available()
    with pytest.raises(NeedsConfirmation):
        finish(run_sandboxed([sys.executable, "-c", "open('ran', 'w')"], folder, limits=Limits()))
    assert not list(folder.iterdir())


def test_a_missing_program_is_named(folder):
    with pytest.raises(TutorError, match="no-such-python"):
        run("", folder, "no-such-python")
