"""Running the jobs, and telling how it went."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from pillow_nncodec.cli.convert.job import convert_job
from pillow_nncodec.cli.convert.plan import batches
from pillow_nncodec.cli.convert.settings import Job, Settings
from pillow_nncodec.cli.files import PIPE, Search, shown, write_file
from pillow_nncodec.cli.terminal import byte_size, complain, counted, progress, say
from pillow_nncodec.cli.workers import Failure, run_batches


class Tally:
    def __init__(self) -> None:
        self.files = self.before = self.after = 0
        self.notes: dict[str, list[str]] = defaultdict(list)  # the sources that each is about

    def tell_notes(self) -> None:
        """Each note once, however many files it is about."""
        for note, sources in sorted(self.notes.items()):
            others = f" and {counted(len(sources) - 1, 'other')}" if len(sources) > 1 else ""
            complain(shown(min(sources)) + others, "note", note)

    def closing_line(self, search: Search) -> str:
        line = f"Converted {counted(self.files, 'file')}"
        if self.files:
            change = abs(self.before - self.after)
            line += f": {byte_size(self.before)} to {byte_size(self.after)}, {byte_size(change)}"
            line += f" ({change / self.before:.0%}) {'saved' if self.after <= self.before else 'more'}"
        for count, text in ((search.failures, "failed"), (search.passed_over, "passed over")):
            line += f"; {count:,} {text}" if count else ""
        return line + "."


def run(
    jobs: Sequence[Job], settings: Settings, search: Search, *, overwrite: bool, processes: int, quiet: bool
) -> None:
    tally = Tally()
    try:
        with closing(run_batches(partial(convert_job, settings), batches(jobs, processes), processes)) as outcomes:
            for job, outcome in outcomes if quiet else progress(outcomes, len(jobs), "Converting"):
                source = job.sources[0]
                if isinstance(outcome, Failure):
                    search.fail(source, outcome.cause)
                elif _deliver(job, outcome.data, overwrite, search):
                    tally.files += len(job.sources)
                    tally.before += outcome.source_size
                    tally.after += len(outcome.data)
                    for note in outcome.notes:
                        tally.notes[note].append(source)
    finally:
        tally.tell_notes()
    if not quiet and (tally.files or search.failures != 1):
        say(tally.closing_line(search), err=any(job.target == PIPE for job in jobs))


def _deliver(job: Job, data: bytes, overwrite: bool, search: Search) -> bool:
    if job.target == PIPE:
        # Under `python -u`, sys.stdout.buffer is raw and may take only part of the data.
        with open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
            pipe.write(data)
        return True
    try:
        write_file(job.target, data, overwrite, job.sources[0])
    except OSError as error:
        search.fail(job.sources[0], str(error))
        return False
    return True
