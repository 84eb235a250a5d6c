"""Recording one kind of object in one namespace on a trial's timeline, with a gap wherever changes may be missing."""

from conformance.judge.entries import Changed, Gap
from conformance.judge.tracked import Tracked
from conformance.kube.client import Api
from conformance.kube.watch import Watch
from conformance.spec.dialect import Kind
from conformance.spec.model import Json
from conformance.trial.recorder import Recorder

_PAGE = 200


class RecordedWatch:
    def __init__(self, api: Api, recorder: Recorder, kind: Kind, namespace: str | None, selector: str = "") -> None:
        self._api, self._recorder = api, recorder
        self.kind, self.namespace, self.selector = kind, namespace, selector
        self._path = api.path_of(kind.api_version, kind.kind, namespace)
        self._watch = Watch(
            api,
            self._path,
            on_list=self._record_list,
            on_event=self._record,
            on_gap=lambda gap: self._record_gap(gap.text),
            selector=selector,
            longest_break=recorder.observed.plan.timing.resume,
        ).start()

    def stop(self) -> None:
        self._watch.close()

    def confirm(self, seconds: float) -> None:
        """A stalled watch looks like a quiet one, so this compares it with a fresh list."""
        recorder, known = self._recorder, self._known()
        query = {"labelSelector": self.selector} if self.selector else {}
        listed: dict[str, str] = {}
        page: Json = {"continue": ""}
        while "continue" in page:  # a thousand pods at once would take as much memory again as the trial has
            listing = self._api.get(self._path, **query, limit=_PAGE, **{"continue": page["continue"]})
            listed |= {item["metadata"]["uid"]: item["metadata"]["resourceVersion"] for item in listing["items"]}
            page = {key: value for key, value in listing["metadata"].items() if value}

        def caught_up() -> bool:
            return recorder.versions >= listed.items() and all(each.deleted or each.uid in listed for each in known)

        if not recorder.wait(caught_up, seconds):
            self._record_gap("has stalled")

    def _known(self) -> list[Tracked]:
        objects = self._recorder.look(lambda: list(self._recorder.observed.objects.values()))
        return [
            each
            for each in objects
            if (each.raw["apiVersion"], each.kind) == (self.kind.api_version, self.kind.kind)
            and each.raw["metadata"].get("namespace") == self.namespace
        ]

    def _record_list(self, items: list[Json]) -> None:
        listed = {item["metadata"]["uid"] for item in items}
        for each in self._known():  # from an earlier watch; a list tells of no deletion
            if not each.deleted and each.uid not in listed:
                self._record("DELETED", each.raw)
        for item in items:
            self._record("ADDED", item)

    def _record(self, event: str, item: Json) -> None:
        typed = {"apiVersion": self.kind.api_version, "kind": self.kind.kind, **item}
        self._recorder.add(Changed(event=event, object=typed))

    def _record_gap(self, what: str) -> None:
        self._recorder.add(Gap(reason=f"the watch of {self.kind.kind} objects {what}"))
