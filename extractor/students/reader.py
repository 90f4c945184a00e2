"""A student as the reader of a batch."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from extractor.reading import Failure, Gate, Reading
from extractor.students.student import Student, in_groups


class StudentReader:
    """It reads in a thread, and so goes on while the store saves its earlier answers."""

    pack = 2_000

    def __init__(self, student: Student) -> None:
        self._student = student
        self._thread = ThreadPoolExecutor(1, "student")

    async def read(
        self, texts: Sequence[str], gate: Gate
    ) -> AsyncIterator[tuple[int, Reading | Failure]]:
        # All are handed over at once, because a transaction blocks the event loop.
        groups = [self._thread.submit(self._student.read_texts, each) for each in in_groups(texts)]
        done = await asyncio.gather(*map(asyncio.wrap_future, groups))
        for pair in enumerate(result for group in done for result in group):
            yield pair

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
