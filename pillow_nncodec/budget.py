"""What decoding a file may cost."""

from pillow_nncodec.errors import LimitError


class Budget:
    def __init__(self, work: int = 1 << 62) -> None:
        self.work_left = work

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise LimitError("the file would take too long to decode for its size")

    def hold(self, size: int) -> None:
        """Count working memory."""
