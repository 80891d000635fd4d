"""A pytest plugin. Under Wine 8 any ProcessPoolExecutor hangs, so the commands get one processor."""

import pytest


@pytest.fixture(autouse=True)
def _no_process_pools(monkeypatch: pytest.MonkeyPatch) -> None:
    for command in ("convert", "compare"):
        monkeypatch.setattr(f"pillow_nncodec.cli.{command}.command.usable_cpus", lambda: 1)
    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", lambda *_, **__: pytest.skip("Wine has no pools"))
