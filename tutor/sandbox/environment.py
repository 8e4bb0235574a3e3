"""What a program needs in order to start: the files it may read, and its environment variables."""

import os
import site
import sys
from pathlib import Path

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/matplotlibrc"),
    "/var/cache/fontconfig",
)
_INHERITED = ("OMP_NUM_THREADS", "SYSTEMROOT")  # Python does not start on Windows without the second


def needed_files(program: Path) -> list[Path]:
    """The system's libraries and, for a Python, those of its virtual environment and of the Python behind that."""
    chain = [program]
    while chain[-1].is_symlink():
        chain.append(Path(os.path.normpath(chain[-1].parent.resolve() / chain[-1].readlink())))
    prefixes = [link.parent.parent for link in chain] + _bases(program.parent.parent / "pyvenv.cfg")
    paths = [Path(path) for path in _SYSTEM]
    for prefix in prefixes:
        # Never the whole prefix: `python -m venv .` makes a learner's own folder one.
        if any(prefix.glob("lib*/python3*")):
            parts = (prefix / part for part in ("bin", "lib", "lib64", "pyvenv.cfg"))
            paths += [part for part in parts if prefix.resolve() in part.resolve().parents]  # a link may lead anywhere
    if _uses_user_site(program):
        paths.append(Path(site.getusersitepackages()))
    return [path for path in dict.fromkeys(paths + chain) if os.access(path, os.F_OK)]


def _bases(config: Path) -> list[Path]:
    lines = config.read_text(encoding="utf-8").splitlines() if config.is_file() else []
    return [Path(line.partition("=")[2].strip()).parent for line in lines if line.partition("=")[0].strip() == "home"]


def _uses_user_site(program: Path) -> bool:
    return bool(site.ENABLE_USER_SITE) and program == Path(sys.executable)


def clean_variables(program: Path, scratch: Path) -> dict[str, str]:
    """Built from nothing, so that no key or token of the learner's gets in."""
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(scratch)),
        **dict.fromkeys(("PYTHONUNBUFFERED", "PYTHONUTF8", "PYTHONDONTWRITEBYTECODE"), "1"),
        **({"PYTHONUSERBASE": site.getuserbase()} if _uses_user_site(program) else {}),
        "PATH": os.pathsep.join([str(program.parent), os.defpath]),
        "LANG": "C.UTF-8",
        "USER": "learner",
        "MPLBACKEND": "Agg",
    }
