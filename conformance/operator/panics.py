"""What an operator's log tells of its troubles: its last words after a crash, and the Go panics that it survives."""

import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from conformance.spec.model import Json

# What each process has logged since it was last asked, in whole lines; None if that cannot be read.
NewLines = Callable[[], Mapping[str, str] | None]

_LAST_LINES = 30
_STACK_LINES = 80
_MOST_FRAMES = 12
_QUOTED = r'((?:[^"\\]|\\.)*)'
_CRASH = re.compile(r"\s*panic: ")
_CRASH_HEAD = re.compile(r"^(?:panic: |fatal error: )", re.MULTILINE)
# controller-runtime turns a reconcile's panic into this error. With a denial, it is the panic of somebody's webhook.
_RECOVERED = re.compile(r"(?<!denied the request: )\bpanic: (.*?) \[recovered\]")
# Where the stack is. apimachinery logs these whether or not the process then lives; the last is of net/http.
_OBSERVED = [
    re.compile(rf'Observed a panic".*?\bpanic"?[=:] ?"{_QUOTED}"'),
    re.compile(rf'Observed a panic\t.*?"panic": "{_QUOTED}"'),
    re.compile(r"Observed a panic: .*? \((runtime error: .*?)\)(?:$|\\n|\")"),
    re.compile(r'Observed a panic(?: in reconciler)?: (.*?)(?:$|\t|\\n|",)'),
    re.compile(r'\bhttp2?: panic serving \S+: (.*?)(?:$|\t|\\n|",)'),
    re.compile(r"(Observed a panic)"),
]
_FRAME = re.compile(r"^\s*(\S+)\([^()\n]*\)\n\s+\S*?([^/\s]+:\d+)", re.MULTILINE)
_NAMESPACE = re.compile(r'\bnamespace"?[=:] ?"([^"]+)"')


def last_words(log: str) -> str:
    """Returns the head of a Go panic, whose tail is only other goroutines, or else the end of the log."""
    if crash := _CRASH_HEAD.search(log):
        return "\n".join(log[crash.start() :].splitlines()[:_LAST_LINES])
    return "\n".join(log.splitlines()[-_LAST_LINES:])


@dataclass
class Panic:
    text: str
    heading: str  # the lines that report it, which may name its job
    below: list[str] = field(default_factory=list)  # the lines after the first of them
    is_survived: bool = False  # the log says so

    @property
    def namespace(self) -> str | None:
        return found[1] if (found := _NAMESPACE.search(self.heading)) else None

    def frames(self) -> list[tuple[str, str]]:
        """Returns each function from where it panicked, with its file's name and line."""
        stack = "\n".join([self.heading.partition("\n")[0].replace("\\n", "\n").replace("\\t", "\t"), *self.below])
        frames = _FRAME.findall(stack)
        start = next((at + 1 for at, (function, _) in enumerate(frames) if function == "panic"), len(frames))
        return [each for each in frames[start:] if not each[0].startswith("runtime.")][:_MOST_FRAMES]

    @property
    def site(self) -> str:
        return next((function.rpartition("/")[2] for function, _ in self.frames()), "")

    def to_json(self) -> Json:
        stack = [f"{function} at {place}" for function, place in self.frames()]
        return {"text": self.text, "site": self.site, "stack": stack}


def panic_text(line: str) -> str | None:
    """Returns what a line of a log says that the panic was, if it reports one."""
    found = next(filter(None, (each.search(line) for each in (_RECOVERED, *_OBSERVED))), None)
    return found and found[1].replace('\\"', '"')


class PanicLog:
    """Gives each panic to the trial whose namespace it names. It is safe to share between threads."""

    def __init__(self, new_lines: NewLines, run_id: str) -> None:
        self._new_lines, self._ours = new_lines, f"conformance-{run_id}"
        self._lock = threading.Lock()
        self._untaken: dict[str, list[Panic]] = defaultdict(list)  # by process
        self._taken: set[tuple[str, str]] = set()  # by text and site

    def read(self) -> bool:
        """Takes in the log's new lines, and returns whether it could be read."""
        with self._lock:
            logs = self._new_lines()
            for process, text in (logs or {}).items():
                for line in text.splitlines():
                    _note(line, self._untaken[process])
        return logs is not None

    def take(self, namespace: str, dying_seconds: float) -> list[Json] | None:
        """Returns the panics about a trial, once each, or None if the log cannot be read."""
        names_it = re.compile(rf"{re.escape(namespace)}(?![a-z0-9])").search
        is_read = self.read()
        if any(names_it(each.heading) and not each.is_survived for each in self._all()):
            time.sleep(dying_seconds)  # for the crash to follow, if it is one
            self.read()
        found = {(each.text, each.site): each for each in self._remove(lambda each: bool(names_it(each.heading)))}
        self._taken.update(found)
        return [each.to_json() for each in found.values()] if is_read or found else None

    def untied(self) -> list[str]:
        """Describes the panics that no trial has. On a shared cluster, one about somebody else's job is left out."""
        self.read()
        ours = (each for each in self._all() if (each.namespace or self._ours).startswith(self._ours))
        found = {(each.text, each.site): each for each in ours}
        return [
            "the operator panicked"
            + (f" in {site}" if site else "")
            + (f" over a job in {each.namespace}" if each.namespace else "")
            + f", and its log ties that to no case that was running: {text}"
            for (text, site), each in found.items()
            if (text, site) not in self._taken
        ]

    @contextmanager
    def probing(self) -> Iterator[None]:
        """Counts only a reconcile's panics while the harness sends webhooks what no user would."""
        self.read()
        earlier = self._all()
        try:
            yield
        finally:
            self.read()
            self._remove(lambda each: not (each.is_survived or any(each is other for other in earlier)))

    def _all(self) -> list[Panic]:
        with self._lock:
            return [each for panics in self._untaken.values() for each in panics]

    def _remove(self, is_wanted: Callable[[Panic], bool]) -> list[Panic]:
        with self._lock:
            found = [each for panics in self._untaken.values() for each in panics if is_wanted(each)]
            for panics in self._untaken.values():
                panics[:] = [each for each in panics if not is_wanted(each)]
        return found


def _note(line: str, panics: list[Panic]) -> None:
    if _CRASH.match(line):
        panics[:] = [each for each in panics if each.is_survived or each.text not in line]
    elif "panic" not in line or (text := panic_text(line)) is None:
        if panics and len(panics[-1].below) < _STACK_LINES and not panics[-1].is_survived:
            panics[-1].below.append(line)
    elif not _RECOVERED.search(line):
        panics.append(Panic(text, line))
    else:
        # Older libraries name the job only in this second line, and all give the stack only with the first.
        new = Panic(text, line, is_survived=True)
        firsts = (each for each in reversed(panics) if not each.is_survived and each.namespace in (None, new.namespace))
        if first := next((each for each in firsts if text in each.text), None):
            first.text, first.heading, first.is_survived = text, f"{first.heading}\n{line}", True
        else:
            panics.append(new)
