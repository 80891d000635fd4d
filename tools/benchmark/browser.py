"""Screenshots of a local page, from Chromium through its DevTools pipe."""

import base64
import io
import json
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image

# Chromium reads commands from descriptor 3 and answers on 4. It is given no name to look up.
_COMMAND = (
    'exec chromium --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir="$0" '
    "--host-resolver-rules='MAP * ~NOTFOUND' --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1"
)


def record(html: str, size: tuple[int, int], steps: Iterable[str]) -> list[Image.Image]:
    """The window after each of these scripts."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        subprocess.Popen(["sh", "-c", _COMMAND, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
    ):
        (page := Path(folder, "page.html")).write_text(html, encoding="utf-8")
        browser = _Browser(process)
        try:
            browser.open(page, size)
            return [browser.screenshot_after(script) for script in steps]
        finally:
            browser.send("Browser.close")


class _Browser:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin
        assert isinstance(process.stdout, io.BufferedReader)
        self._commands, self._answers = process.stdin, process.stdout
        self._unread, self._session = b"", dict[str, str]()

    def open(self, page: Path, size: tuple[int, int]) -> None:
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        self._call("Page.enable")
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **metrics)
        self.send("Page.navigate", url=page.as_uri())
        while self._message().get("method") != "Page.loadEventFired":
            pass

    def screenshot_after(self, script: str) -> Image.Image:
        self._call("Runtime.evaluate", expression=script)
        png = self._call("Page.captureScreenshot", optimizeForSpeed=True)["data"]
        return Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")

    def send(self, method: str, **parameters: Any) -> None:
        command = {"id": 1, "method": method, "params": parameters, **self._session}
        self._commands.write(json.dumps(command).encode() + b"\0")
        self._commands.flush()

    def _call(self, method: str, **parameters: Any) -> Any:
        self.send(method, **parameters)
        return next(message for message in iter(self._message, None) if "id" in message)["result"]

    def _message(self) -> Any:
        while b"\0" not in self._unread:
            if not (piece := self._answers.read1()):
                raise OSError("Chromium has stopped, or is not installed")
            self._unread += piece
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)
