"""From the paths on the command line to jobs that cannot tread on each other."""

import math
import os
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pillow_nncodec.cli.convert.settings import AUTO, Job, Settings
from pillow_nncodec.cli.convert.targets import format_of
from pillow_nncodec.cli.files import OUR_EXTENSIONS, PIPE, Search, by_numbers, check_vacant, extension, is_folder

_BATCH_BYTES = 100_000
_BATCH_FILES = 16


def split_paths(paths: Sequence[str], wanted: str | None) -> tuple[Sequence[str], str | None]:
    """The sources and the destination. As with cp, that is the last path, unless it can only be a source."""
    last = paths[-1]
    if len(paths) == 1:
        return paths, None
    if wanted and os.path.isfile(last) and (len(paths) > 2 or format_of(extension(last)) != format_of(wanted)):
        return paths, None
    return paths[:-1], last


def doubt_about(sources: Sequence[str], last: str, wanted: str | None, combine: bool) -> str | None:
    """Why the last path may be a source that a wildcard put there, which must not be replaced."""
    if not os.path.isfile(last) or not (combine or wanted) or sources == [PIPE]:
        return None
    (stem, own), (last_stem, other) = (os.path.splitext(os.path.basename(path)) for path in (sources[0], last))
    is_its_output = stem == last_stem and format_of(own.lower()) != format_of(other.lower())
    if not combine and (is_its_output or os.path.abspath(sources[0]) == os.path.abspath(last)):
        return None
    return f"{last} exists, and may be one of the sources: name the destination with -o"


def in_natural_order(paths: Sequence[str]) -> Sequence[str]:
    """Paths in the order of a wildcard, in the C locale or another, get step2 before step10. Other orders are meant."""
    keys = (str, str.casefold, lambda path: "".join(filter(str.isalnum, path)).casefold())
    collation = next((key for key in keys if list(paths) == sorted(paths, key=key)), None)
    return by_numbers(paths, collation) if collation else paths


def names_folder(destination: str, sources: Sequence[str], combine: bool) -> bool:
    if is_folder(destination) or destination.endswith(("/", os.sep)):
        return True
    return not combine and (len(sources) > 1 or is_folder(sources[0]))


def jobs_for_folder(sources: Sequence[str], folder: str | None, settings: Settings, search: Search) -> Iterator[Job]:
    """Outputs go below `folder`, or beside their sources. Of several source folders, each keeps its name."""
    for source in sources:
        if not is_folder(source):
            yield _job(source, os.path.basename(source), folder, settings)
            continue
        kept_name = os.path.basename(os.path.abspath(source)) if len(sources) > 1 else ""
        for path in search.expand([source]):
            job = _job(path, os.path.join(kept_name, path[len(source) :].lstrip("/" + os.sep)), folder, settings)
            own = format_of(extension(path))
            if own in (OUR_EXTENSIONS.values() if settings.format == AUTO else [settings.format]) and _is_beside(job):
                search.pass_over(path, f"it is {own} already")
            else:
                yield job


def _job(source: str, name: str, folder: str | None, settings: Settings) -> Job:
    stem = os.path.splitext(source if folder is None else os.path.join(folder, name))[0]
    return Job((source,), stem + settings.extension, tuple(OUR_EXTENSIONS) if settings.format == AUTO else ("",))


def _is_beside(job: Job) -> bool:
    return os.path.realpath(os.path.dirname(job.sources[0])) == os.path.realpath(os.path.dirname(job.target))


def safe_jobs(
    jobs: Sequence[Job], search: Search, *, overwrite: bool, skip_existing: bool, in_place: bool
) -> Iterator[Job]:
    """The jobs that may run, with their sizes. The others are reported. `in_place` lets one replace its source."""
    places = Places()
    by_target: dict[str, dict[str, Job]] = defaultdict(dict)
    for job in jobs:
        by_target[places.identity(job.outputs[0])].setdefault(places.identity(job.sources[0]), job)
    inputs = {places.identity(source) for job in jobs for source in job.sources}
    for rivals in by_target.values():
        for job in rivals.values():
            try:
                size = sum(os.path.getsize(path) for path in job.sources if path != PIPE)
                if len(rivals) > 1:
                    other = next(rival for rival in rivals.values() if rival is not job)
                    raise OSError(f"{other.sources[0]} would become {job.target} too; convert them one at a time")
                outputs = [] if job.target == PIPE else job.outputs
                if skip_existing and (done := next(filter(os.path.isfile, outputs), None)):
                    search.pass_over(job.sources[0], f"{done} exists")
                    continue
                own = places.entry(job.sources[0]) if len(job.sources) == 1 else None
                if not in_place and any(places.entry(output) == own for output in outputs):
                    search.pass_over(job.sources[0], "it would be its own output; to replace it, give -f and -o")
                    continue
                for output in outputs:
                    check_vacant(output, overwrite)
                    is_own = places.entry(output) == own
                    if places.identity(output) in inputs and not is_own:
                        raise OSError(f"its output would replace {output}, which is an input")
                    if os.path.islink(output) and not is_own and _is_other_format(os.path.realpath(output), output):
                        raise OSError(f"{output} is a link to a file of another format")
                yield job._replace(size=size)
            except OSError as error:
                search.fail(error.filename or job.sources[0], error.strerror or str(error))


def _is_other_format(one: str, other: str) -> bool:
    return format_of(extension(one)) not in (None, format_of(extension(other)))


class Places:
    """Tells when two paths name one file. Each folder is resolved once."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}

    def identity(self, path: str) -> str:
        return self.entry(os.path.realpath(path) if os.path.islink(path) else path)

    def entry(self, path: str) -> str:
        """The same for a name in a folder, even if it is a link."""
        folder, name = os.path.split(path)
        if folder not in self._folders:
            self._folders[folder] = os.path.realpath(folder)
        real = os.path.join(self._folders[folder], name)
        return real if sys.platform == "linux" else unicodedata.normalize("NFC", real).casefold()


def batches(jobs: Sequence[Job], processors: int) -> list[list[Job]]:
    """Large files first, each with its share of the threads; small files in groups."""
    total = sum(job.size for job in jobs)
    most_files = min(_BATCH_FILES, math.ceil(len(jobs) / (4 * processors)))
    groups: list[list[Job]] = []
    for job in sorted(jobs, key=lambda job: -job.size):
        if not groups or len(groups[-1]) == most_files or job.size * len(groups[-1]) > _BATCH_BYTES:
            groups.append([])
        groups[-1].append(job._replace(threads=max(1, round(processors * job.size / total)) if total else processors))
    return groups
