"""Find what the vectors leave untested: python -m conformance.audit [PAGE ...]

With pages named, only their own vectors are run, and only their own gaps are listed.
"""

import re
import sys
from collections.abc import Iterator, Sequence

import coverage

from conformance.reference import FOLDER
from conformance.run import Entry, failures, load_entries
from spec.extract import SPEC

REQUIREMENT = re.compile(r"^- \*\*([A-Z]+\d+)\*\*(?: \(`(\w+)`\))?", re.MULTILINE)


def requirements(page: str) -> list[tuple[str, str]]:
    """Each requirement's number, and the name of its error if it has one."""
    return REQUIREMENT.findall((SPEC / f"{page}.md").read_text(encoding="utf-8"))


def requirement_gaps(pages: Sequence[str], entries: Sequence[Entry]) -> Iterator[str]:
    cited = {rule for entry in entries for rule in entry["requirements"]}
    broken = {(entry["requirements"][0], entry["error"]) for entry in entries if "error" in entry}
    for page in pages:
        for rule, error in requirements(page):
            if error and (rule, error) not in broken:
                yield f"spec/{page}.md: no vector breaks {rule} with the error {error}"
            elif rule not in cited:
                yield f"spec/{page}.md: no vector cites {rule}"
    stated = [requirement for page in SPEC.glob("*.md") for requirement in requirements(page.stem)]
    numbers = [rule for rule, _ in stated]
    yield from (f"{rule} is stated twice" for rule in sorted(set(numbers)) if numbers.count(rule) > 1)
    yield from (f"a vector cites {rule}, which no page states" for rule in sorted(cited - set(numbers)))
    yield from (f"no page gives {rule} the error {error}" for rule, error in sorted(broken - set(stated)))


def branch_gaps(pages: Sequence[str], entries: Sequence[Entry]) -> Iterator[str]:
    measure = coverage.Coverage(data_file=None, branch=True, include=[f"{FOLDER}/*"], config_file=False)
    with measure.collect():
        from conformance.reference_decoder import reference_decoder  # here, so that its definitions count as run

        wrong = list(failures(reference_decoder, entries))
    for entry, expected, found in wrong:
        yield f"{entry['file']}: the manifest has {expected}, but the reference decoder gives {found}"
    for page in pages:
        module = str(FOLDER / f"{page.replace('-', '_')}.py")
        _, _, _, missed, lines = measure.analysis2(module)
        if missed:
            yield f"spec/{page}.md: no vector reaches lines {lines}"
        for line, (exits, taken) in measure.branch_stats(module).items():
            if 0 < taken < exits:
                yield f"spec/{page}.md:{line}: the vectors take this branch only one way"


def main() -> int:
    entries = load_entries(sys.argv[1:], ["release-*"])
    pages = sys.argv[1:] or sorted(page.stem for page in SPEC.glob("*.md") if page.stem != "README")
    gaps = [*requirement_gaps(pages, entries), *branch_gaps(pages, entries)]
    print("\n".join(gaps) or f"{len(entries)} vectors cover every requirement and every branch")
    return 1 if gaps else 0


if __name__ == "__main__":
    sys.exit(main())
