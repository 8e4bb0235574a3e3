"""Restricts itself with Landlock and seccomp, then becomes the program. Neither restriction can be undone.

Run as `python confine.py RULES COMMAND...`, where RULES is the JSON that `isolation.landlock` writes.
"""

import ctypes
import errno
import json
import os
import socket
import sys
from pathlib import Path

_OLDEST_LANDLOCK = 3  # Linux 6.2. Before it, any file could be truncated.
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_ABOUT_THE_MACHINE = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo")
_REFUSED = {
    "the network, and local services": "socket io_uring_setup",
    "leaving the process group, which is killed at the end": "setsid setpgid unshare setns",
    "other processes": "tkill pidfd_send_signal rt_sigqueueinfo rt_tgsigqueueinfo setpriority",
    "what the user's programs share": "shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl "
    "mq_open mq_unlink keyctl add_key request_key",
}
# Landlock cannot confine these to a folder. They report success and do nothing, so that `shutil.copy` still works.
_IGNORED = (
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat "
    "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
)
_NEWER_FORMS = (452, 463, 466, 469)  # of the same calls, by number because an older libseccomp lacks their names
_CAPABILITIES_VERSION = 0x20080522


def _confine_files(folder: str, readable: list[str]) -> None:
    from landlock import FSAccess, Ruleset, landlock_abi_version

    if landlock_abi_version() < _OLDEST_LANDLOCK:
        sys.exit("This kernel's Landlock is too old.")
    rules = Ruleset()
    rules.allow(folder)
    rules.allow(*_DEVICES, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    for path in [*readable, *_ABOUT_THE_MACHINE]:
        listing = FSAccess.READ_DIR if Path(path).is_dir() else 0
        rules.allow(path, rules=FSAccess.READ_FILE | FSAccess.EXECUTE | listing)
    rules.apply()


def _confine_calls() -> None:
    import pyseccomp as seccomp

    calls, refuse = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
    for name in " ".join(_REFUSED.values()).split():
        calls.add_rule(refuse, name)
    for name in _IGNORED.split():
        calls.add_rule(seccomp.ERRNO(0), name)
    for number in _NEWER_FORMS:
        calls.add_rule(seccomp.ERRNO(errno.ENOSYS), number)
    for name in ("kill", "tgkill"):
        calls.add_rule(refuse, name, seccomp.Arg(0, seccomp.NE, os.getpid()))
    calls.add_rule(refuse, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # unlike a stream pair, these can send to any local socket
        calls.add_rule(refuse, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, kind))
    calls.load()


def _drop_capabilities() -> None:
    """Matters only when the tutor runs as root."""
    if ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()):
        sys.exit("Could not give up root's privileges.")


def main(rules: str, *command: str) -> None:
    libraries, folder, readable = json.loads(rules)
    sys.path += libraries
    _confine_calls()
    _confine_files(folder, readable)
    _drop_capabilities()
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
