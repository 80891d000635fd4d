"""Running the jobs, and telling how it went."""

import json
import math
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from pillow_nncodec.cli.convert.job import convert_job
from pillow_nncodec.cli.convert.plan import batches
from pillow_nncodec.cli.convert.settings import Converted, Job, Settings
from pillow_nncodec.cli.convert.wording import listed, spelled
from pillow_nncodec.cli.files import PIPE, Search, shown, write_file
from pillow_nncodec.cli.terminal import byte_size, complain, counted, progress, say
from pillow_nncodec.cli.workers import Failure, run_batches


class Request(NamedTuple):
    overwrite: bool
    skip_if_larger: bool
    report: str | None
    processes: int
    quiet: bool
    combined: Sequence[str]  # the sources of one output, which fail together


def run(jobs: Sequence[Job], settings: Settings, search: Search, request: Request) -> None:
    written: list[dict[str, Any]] = []
    work, processes = partial(convert_job, settings), request.processes
    try:
        with closing(run_batches(work, batches(jobs, processes), processes)) as outcomes:
            for job, outcome in outcomes if request.quiet else progress(outcomes, len(jobs), "Converting"):
                if isinstance(outcome, Failure):
                    search.fail(job.sources[0], outcome.cause)
                elif request.skip_if_larger and len(outcome.data) > outcome.source_size:
                    search.pass_over(job.sources[0], f"its output would be larger, {byte_size(len(outcome.data))}")
                else:
                    try:
                        written.append(_deliver(job, outcome, request.overwrite, settings.check))
                    except OSError as error:
                        search.fail(job.sources[0], str(error))
    finally:
        if request.report:
            entries = [{**entry, "source": source} for entry in written for source in entry["source"]]
            entries += [
                {"source": path, "status": status, "output": None, "reason": why} for path, status, why in search.events
            ]
            told = {entry["source"] for entry in entries}
            entries += [
                {"source": path, "status": "passed over", "output": None, "reason": "the combined file was not written"}
                for path in request.combined
                if path not in told
            ]
            text = json.dumps(sorted(entries, key=lambda entry: entry["source"]), indent=1)
            write_file(request.report, text.encode() + b"\n", True, [])
    if not request.quiet and (written or search.failures != 1):
        say(_closing_line(written, search), err=any(job.target == PIPE for job in jobs))


def _deliver(job: Job, converted: Converted, overwrite: bool, check: bool) -> dict[str, Any]:
    """Writes the output, tells what it lacks, and gives the report's entry."""
    data, log, source = converted.data, converted.log, shown(job.sources[0])
    path = job.target + f".{converted.format.lower()}" * (len(job.endings) > 1)
    if path == PIPE:
        try:  # under `python -u`, sys.stdout.buffer is raw and may take only part of the data
            with open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
                pipe.write(data)
        except OSError as error:
            raise OSError(f"cannot write to standard output: {error.strerror}") from None
    else:
        files = [name for name in job.sources if name != PIPE and os.path.isfile(name)]
        write_file(path, data, overwrite, files, keeps_time=True, check=check)
        for other in filter(os.path.exists, {*job.outputs} - {path, *job.sources}):
            log.note(f"it became {path}, and the older {other} is still there")
    for note in log.notes:
        complain(source, "note", note)
    if log.left_out:
        complain(source, "left out", f"{listed(log.left_out)} (not carried into {converted.format})")
    if log.personal:
        complain(source, "left out", f"{listed(log.personal)} (--keep-metadata keeps that)")
    return {
        "source": job.sources,
        "status": "converted",
        "output": path,
        "source_bytes": converted.source_size,
        "output_bytes": len(data),
        "exact": log.is_exact,
        "error": log.error and {name: value if math.isfinite(value) else None for name, value in log.error.items()},
        "left_out": spelled([*log.left_out, *log.personal]),
        "notes": list(log.notes),
    }


def _closing_line(written: Sequence[dict[str, Any]], search: Search) -> str:
    def files(entries: Sequence[dict[str, Any]]) -> int:
        return sum(len(entry["source"]) for entry in entries)

    line = f"Converted {counted(files(written), 'file')}"
    if written:
        before, after = (sum(entry[name] for entry in written) for name in ("source_bytes", "output_bytes"))
        line += f": {byte_size(before)} to {byte_size(after)}, {byte_size(abs(before - after))}"
        line += f" ({abs(before - after) / before:.0%}) {'saved' if after <= before else 'more'}"
        exact = files([entry for entry in written if entry["exact"]])
        grown = files([entry for entry in written if entry["output_bytes"] > entry["source_bytes"]])
        line += f"; {exact:,} exact, {files(written) - exact:,} lossy, {grown:,} grew"
    for count, text in ((search.failures, "failed"), (search.passed_over, "passed over")):
        line += f"; {count:,} {text}" if count else ""
    return line + "."
