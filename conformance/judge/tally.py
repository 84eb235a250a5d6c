"""Sorting objects into named sets, which a change to one object updates without a look at the others."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any

Marks = Iterable[tuple[Hashable, Hashable]]  # what one object adds: each is the name of a set, and a member of it


class Tally:
    def __init__(self) -> None:
        self.taken = 0  # how many changes it has taken in
        self.fresh: dict[Hashable, None] = {}  # the names of the sets to which the last of those added
        self._marks: dict[str, Marks] = {}  # by UID
        self._sets: dict[Hashable, dict[Hashable, int]] = {}  # with the number of objects that add each member

    def __getitem__(self, name: Hashable) -> Collection[Any]:
        return self._sets.get(name, ())

    def put(self, uid: str, marks: Marks) -> None:
        """Replaces what this object adds."""
        old, self._marks[uid] = self._marks.get(uid, ()), tuple(marks)
        for name, member in self._marks[uid]:
            members, self.fresh[name] = self._sets.setdefault(name, {}), None
            members[member] = members.get(member, 0) + 1
        for name, member in old:
            self._sets[name][member] -= 1
            if not self._sets[name][member]:
                del self._sets[name][member]

    def fork(self) -> "Tally":
        other = Tally()
        other.taken, other._marks = self.taken, dict(self._marks)
        other._sets = {name: dict(members) for name, members in self._sets.items()}
        return other
