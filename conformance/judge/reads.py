"""Which fields a CEL expression reads, from its text alone. Lists are passed through, so a read is a chain of keys."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

Keys = tuple[str, ...]
ANYWHERE = "?"  # starts a chain whose object was computed, and so may be any

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|//.*|\w+|\S""")
_MACROS = ("all", "exists", "exists_one", "map", "filter")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class Reads:
    chains: frozenset[Keys]  # each from a variable
    strings: frozenset[str]  # its literals


@lru_cache(maxsize=1024)
def reads_of(source: str) -> Reads:
    reader = _Reader([each for each in _TOKEN.findall(source) if not each.startswith("//")])
    reader.until("", {})
    found = reader.values | reader.ways_in
    # `has(a.b) && a.b.c == 1` is about c.
    telling = {each for each in reader.ways_in if not any(_leads_to(each, other) for other in found)}
    return Reads(frozenset(reader.values | telling), frozenset(each[1:-1] for each in reader.tokens if _is_text(each)))


def _leads_to(chain: Keys, other: Keys) -> bool:
    return len(other) > len(chain) and other[: len(chain)] == chain


def _is_text(token: str) -> bool:
    return len(token) > 1 and token[0] in "'\""


@dataclass
class _Reader:
    tokens: list[str]
    at: int = 0
    values: set[Keys] = field(default_factory=set)
    ways_in: set[Keys] = field(default_factory=set)  # only tested for, or ranged over

    def until(self, closing: str, bound: dict[str, Keys], tested: bool = False) -> None:
        while (token := self._next()) not in (closing, ""):
            key: Keys = ()
            if _is_text(token) and self._ahead() == "in" and self._ahead(1).isidentifier():
                self._next()
                key, token = (token[1:-1],), self._next()
            if token.isidentifier() and self._ahead() != "(":
                chain = self._selections(bound.get(token, (token,)), bound)
                (self.ways_in if tested or key else self.values).update([chain + key] if chain else ())
            elif token in _CLOSING:
                self.until(_CLOSING[token], bound, self.at > 1 and self.tokens[self.at - 2] == "has")
                self.values.update(filter(None, [self._selections((ANYWHERE,), bound)]))

    def _selections(self, chain: Keys, bound: dict[str, Keys]) -> Keys:
        """Empty if it ends in a macro, whose body says what is read."""
        is_open = chain != (ANYWHERE,)
        while self._ahead() in (".", "["):
            mark = self._next()
            self.at += self._ahead() == "?"
            if mark == "[" and _is_text(self._ahead()) and self._ahead(1) == "]":
                chain, is_open = (*chain, self._next()[1:-1]), bool(self._next())
            elif mark == "[":
                self.until("]", bound)
                is_open = True
            elif self._ahead(1) != "(":
                chain, is_open = (*chain, self._next()), True
            else:
                name = self._next()
                self._next()
                is_macro = name in _MACROS
                (self.ways_in if is_macro else self.values).add(chain)
                self.until(")", bound | {self._next(): chain} if is_macro else bound)
                chain, is_open = chain if name == "filter" else (ANYWHERE,), False
        return chain if is_open else ()

    def _ahead(self, skipped: int = 0) -> str:
        return self.tokens[self.at + skipped] if self.at + skipped < len(self.tokens) else ""

    def _next(self) -> str:
        token = self._ahead()
        self.at += 1
        return token
