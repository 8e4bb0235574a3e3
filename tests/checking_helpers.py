from threading import Event

from tutor.capstone.checking.check import check


def checked(path, option=None, **options):
    """The report of a real check. The programs are the tests' own, so they may run where nothing can isolate them."""
    run = check(path, Event(), option, **{"confirmed": True} | options)
    while True:
        try:
            next(run)
        except StopIteration as end:
            return end.value
