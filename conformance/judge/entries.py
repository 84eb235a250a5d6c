"""The entries of a timeline. On disk each is one JSON object, with `type` and the fields that are set."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from conformance.spec.model import Json

_BY_TYPE: dict[str, type["Entry"]] = {}


class Entry(BaseModel):
    model_config = ConfigDict(defer_build=True)

    type: ClassVar[str]
    t: float = 0  # seconds since the trial began

    def __init_subclass__(cls, named: str = "", **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.type, _BY_TYPE[named] = named, cls

    def line(self) -> Json:
        return {"type": self.type, **{name: value for name, value in vars(self).items() if value is not None}}


def parse(line: Json) -> Entry:
    return _BY_TYPE[line["type"]].model_validate(line)


class Header(Entry, named="header"):
    format: int
    plan: Json
    namespace: str
    started: float  # epoch seconds
    redacted: bool = False  # credentials were hidden as it was written

    @property
    def confirms(self) -> bool:
        """Whether the harness that wrote it measured lag, and checked each `eventually` against all watches."""
        return self.format > 1


class Changed(Entry, named="object"):
    """A watch showed a version of an object."""

    event: str  # ADDED, MODIFIED or DELETED
    object: Json  # with apiVersion and kind

    @property
    def uid(self) -> str:
        return str(self.object["metadata"]["uid"])

    @property
    def kind(self) -> str:
        return str(self.object["kind"])


class LogRead(Entry, named="log"):
    uid: str
    pod: str
    text: str | None = None
    truncated: bool = False
    error: str | None = None  # in place of the text

    @property
    def file_name(self) -> str:
        """Where the text is saved, beside the timeline."""
        return f"logs/{self.pod}-{self.uid[:5]}.log"


class Reported(Entry, named="report"):
    """A rank of the training program has told of its progress."""

    uid: str = ""  # of the pod in whose log it did
    event: str  # start, step, saved, held, told, superseded, done or trouble
    generation: int
    rank: int
    world: int
    host: str
    step: int
    weights: str  # a digest
    detail: str = ""  # what it was told; the digest of an undisturbed run; the trouble


class StepGiven(Entry, named="begin"):
    """A Python test has asked for this step."""

    step: int


class ActionBegan(Entry, named="action"):
    step: int
    text: str


class Answered(Entry):
    """The outcome of a write. `Refusal.on` reads these two fields."""

    rejected: str | None = None  # the API server's message, if it refused
    refusal: Json | None = None


class ActionLanded(Answered, named="landed"):
    """The action has taken effect, or was refused."""

    step: int


class Submitted(Answered, named="submitted"):
    job: str  # its name in the case
    manifests: list[Json]
    changes: list[str] = []  # that the harness made to a user's file
    uid: str | None = None
    number: int | None = None  # from 1, if it is one of several copies
    wrapper: Json | None = None  # `uid` and `ownPods`, if another controller made the job


class WindowClosed(Entry, named="close"):
    """An expectation's window has been watched to its end."""

    step: int


class Synced(Entry, named="synced"):
    until: float  # every watch has caught up to this time


class Lagged(Entry, named="lag"):
    seconds: float  # that the operator has taken to answer a sentinel job


class NodeDelay(Entry, named="delay"):
    step: int
    seconds: float  # for which the node was being waited for in this step


class Renamed(Entry, named="renamed"):
    names: dict[str, str]  # the case's name for each cluster-wide object, by its name in this run


class Obstructed(Entry, named="obstacle"):
    reason: str | None = None  # why a pod can never run; None when that is over


class Gap(Entry, named="gap"):
    """Changes may have been missed, or seen late."""

    reason: str


class Aborted(Entry, named="abort"):
    """The harness could not go on."""

    reason: str


class Crashed(Entry, named="crash"):
    """The operator died while this trial ran alone."""

    log: str


class Unsupported(Entry, named="unsupported"):
    reason: str
    untestable: bool = False  # it is the set-up that lacks something, and not the API


class FaultHit(Entry, named="fault"):
    """The API fault that this step set has hit a request."""

    step: int
    text: str
    at: float | None = None  # when, as it may be noticed a moment later


class EventsRead(Entry, named="events"):
    items: list[Json]  # the namespace's Kubernetes events: reason, type, message, count, object, at


class PanicsRead(Entry, named="panics"):
    items: list[Json]  # those that the operator's log ties to the namespace: text, site, stack


class CallsCounted(Entry, named="calls"):
    counts: dict[str, int]  # the operator's API requests in this namespace, by `VERB resource`


class Sampled(Entry, named="sample"):
    """What a metered trial has used so far."""

    cpu: dict[str, float] = {}  # seconds, by the names in `costs`
    memory: dict[str, int] = {}  # bytes, now
    calls: dict[str, int] | None = None  # the operator's, if they can be counted
    sums: dict[str, int] = {}  # over those: `conflicts`, `microseconds` and `bytes`
    wrote_at: float = 0  # when it last sent a write
    wrote: str = ""  # which call that was
    rate_limit: float | None = None


class AtRest(Entry, named="rest"):
    """The last entry of `objects.jsonl`, if the objects stopped changing."""


class Ended(Entry, named="end"):
    """The trial is over, and nothing is missing from the file."""

    trial: Json | None = None  # the verdict, if it turned on a redacted credential or on a user's check
