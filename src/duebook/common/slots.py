"""A semaphore that serves its waiters in order."""

from __future__ import annotations

from collections import deque
from threading import Lock


class Slots:
    """With `threading.Semaphore`, a busy thread takes the slot again before a waiter wakes."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: deque[Lock] = deque()
        self._guard = Lock()

    def acquire(self, timeout: float) -> bool:
        with self._guard:
            if self._free:
                self._free -= 1
                return True
            turn = Lock()
            turn.acquire()
            self._waiting.append(turn)
        is_granted = False
        try:
            is_granted = turn.acquire(timeout=timeout)
        finally:
            if not is_granted:
                self._give_up(turn)
        return is_granted

    def release(self) -> None:
        with self._guard:
            if self._waiting:
                self._waiting.popleft().release()
            else:
                self._free += 1

    def _give_up(self, turn: Lock) -> None:
        with self._guard:
            if turn in self._waiting:
                self._waiting.remove(turn)
                return
        self.release()  # it came at the last moment
