"""From the paths on the command line to jobs that cannot tread on each other."""

import math
import os
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pillow_nncodec.cli.convert.settings import Job, Settings
from pillow_nncodec.cli.convert.targets import format_of
from pillow_nncodec.cli.files import PIPE, Search, check_vacant, extension, is_folder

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
            if format_of(extension(path)) == settings.format and _is_beside(job):
                search.passed_over += 1
            else:
                yield job


def _job(source: str, name: str, folder: str | None, settings: Settings) -> Job:
    stem = os.path.splitext(source if folder is None else os.path.join(folder, name))[0]
    return Job((source,), stem + settings.extension)


def _is_beside(job: Job) -> bool:
    return os.path.realpath(os.path.dirname(job.sources[0])) == os.path.realpath(os.path.dirname(job.target))


def safe_jobs(jobs: Sequence[Job], overwrite: bool, search: Search) -> Iterator[Job]:
    """The jobs that may run, with their sizes. The others are reported."""
    places = Places()
    by_target: dict[str, dict[str, Job]] = defaultdict(dict)
    for job in jobs:
        by_target[places.identity(job.target)].setdefault(places.identity(job.sources[0]), job)
    inputs = {places.identity(source) for job in jobs for source in job.sources}
    for target, rivals in by_target.items():
        for source, job in rivals.items():
            try:
                size = sum(os.path.getsize(path) for path in job.sources if path != PIPE)
                if len(rivals) > 1:
                    other = next(rival for rival in rivals.values() if rival is not job)
                    raise OSError(f"{other.sources[0]} would become {job.target} too; convert them one at a time")
                if job.target != PIPE:
                    check_vacant(job.target, overwrite)
                    if target in inputs and (target != source or len(job.sources) > 1):
                        raise OSError(f"its output would replace {job.target}, which is an input")
                yield job._replace(size=size)
            except OSError as error:
                search.fail(error.filename or job.sources[0], error.strerror or str(error))


class Places:
    """Tells when two paths name one file. Each folder is resolved once."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}

    def identity(self, path: str) -> str:
        folder, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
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
