"""The texts that a process holds for a batch: how many it takes on, and how it packs them."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from weakref import WeakSet

from featurestore.queue.leases import Item

AT_ONCE = (math.inf, 32, 1, 1)
"""How many texts a process may hold, by the crashes that one of them has been in.

Most crashes are no text's fault, so suspects are narrowed down before they are tried alone.
"""

MOST_WAITING = 4096
_in_this_process: "WeakSet[Backlog]" = WeakSet()


class Backlog:
    def __init__(self, pack: int) -> None:
        self._pack = pack
        self._held: dict[int, Item] = {}  # Waiting, being read, or read and not yet saved.
        self._waiting: deque[Item] = deque()
        self._wants_solitude = False
        self._more_to_come = False
        self._drained = False  # The store had less to offer than was wanted.
        _in_this_process.add(self)

    def __len__(self) -> int:
        return len(self._held)

    @property
    def runs_low(self) -> bool:
        return len(self._waiting) < self._pack and not self._drained

    def started(self) -> set[int]:
        return self._held.keys() - {item.id for item in self._waiting}

    def wanted(self, just_done: int, window: int) -> int:
        """Enough to last until the next claim, and so few that other workers get their share."""
        enough = min(max(2, window) * self._pack + just_done, MOST_WAITING)
        return max(0, enough - len(self._waiting))

    def choose(self, offered: Sequence[Item], wanted: int) -> Sequence[Item]:
        """As much of what is on offer as the suspects among it allow."""
        suspects = [*self._held.values(), *offered[:1]]
        room = AT_ONCE[max([item.crashes for item in suspects], default=0)]
        self._wants_solitude = room == 1
        others = [other for other in _in_this_process if other is not self]
        if any(len(other) if room == 1 else other._wants_solitude for other in others):
            room = 0
        count = 0
        for item in offered:
            room = min(room, AT_ONCE[item.crashes])
            if len(self._held) + count >= room:
                break
            count += 1
        self._drained, self._more_to_come = len(offered) < wanted, count == wanted
        return offered[:count]

    def add(self, items: Sequence[Item]) -> None:
        self._held.update((item.id, item) for item in items)
        self._waiting.extend(items)

    def next_pack(self) -> list[Item]:
        """Texts of different incidents. None, if claiming more first would fill the pack."""
        if not self._waiting or (self._more_to_come and len(self._waiting) < self._pack):
            return []
        first = self._waiting.popleft()
        pack, passed = {first.incident_id: first}, []
        while first.incident_id is not None and self._waiting and len(pack) < self._pack:
            item = self._waiting.popleft()
            if item.incident_id is None or item.incident_id in pack:
                passed.append(item)
            else:
                pack[item.incident_id] = item
        self._waiting.extendleft(reversed(passed))
        return list(pack.values())

    def put_back(self, items: Iterable[Item]) -> None:
        self._waiting.extendleft(items)

    def forget(self, ids: Iterable[int]) -> None:
        for work_id in ids:
            self._held.pop(work_id, None)

    def forget_waiting(self) -> None:
        self.forget(item.id for item in self._waiting)
        self._waiting.clear()

    def close(self) -> None:
        _in_this_process.discard(self)
