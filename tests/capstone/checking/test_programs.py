"""Right and wrong learner programs, each run for real.

In programs/*.txt a program starts with `### name | verdict | words of the hint | base`. One with a base lists
`old => new` changes to that earlier program.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from checking_helpers import checked

from tutor.capstone.runs.book import book_code


def programs():
    for file in sorted(Path(__file__).with_name("programs").glob("*.txt")):
        known = {}
        for header, body in re.findall(r"^### (.*)\n((?:(?!###).*\n)*)", file.read_text(), re.M):
            name, verdict, hint, base = [part.strip() for part in f"{header}||".split("|")][:4]
            known[name] = known[base] if base else body
            for change in body.splitlines() if base else []:
                old, _, new = (part.replace("\\n", "\n") for part in f"{change} ".partition(" => "))
                assert old in known[name]
                known[name] = known[name].replace(old, new.removesuffix(" "))
            yield pytest.param(file.stem[0].upper(), known[name], verdict, hint, id=f"{file.stem}: {name}")


@pytest.fixture(scope="module")
def rows(request, tmp_path_factory):
    """Checks the selected programs two at a time: each has a process of its own."""

    def correctness(option, source, path):
        path.write_text(source)
        return checked(path, option).rows["correctness"]

    selected = [item.callspec.params for item in request.session.items if item.function is test_verdict]
    pool = ThreadPoolExecutor(2)
    yield {
        one["source"]: pool.submit(correctness, one["option"], one["source"], tmp_path_factory.mktemp("p") / "mine.py")
        for one in selected
    }
    pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize(("option", "source", "verdict", "hint"), list(programs()))
def test_verdict(rows, option, source, verdict, hint):
    row = rows[source].result()
    assert row.status == verdict, row.detail
    assert hint in row.detail


@pytest.mark.parametrize("option", "ABD")
def test_the_books_listing_passes_without_naming_its_option(tmp_path, option):
    (tmp_path / "listing.py").write_text(book_code(f"Option {option}"))
    report = checked(tmp_path / "listing.py")
    assert report.option == option
    assert report.rows["correctness"].status == "pass"
    assert report.rows["baseline"].status == ("not_applicable" if option == "D" else "pass")
