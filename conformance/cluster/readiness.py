"""Noticing a control plane that still runs but has stopped working, so that the operator is not blamed for it."""

import threading
import time

from conformance.kube.client import Api
from conformance.kube.rest import ApiError
from conformance.spec.timing import Timing

_ANSWER_SECONDS = 5


class Readiness:
    def __init__(self, api: Api, timing: Timing) -> None:
        self._api, self._timing = api, timing
        self._failing_since: float | None = None
        self._closed = threading.Event()
        self.trouble: str | None = None
        threading.Thread(target=self._keep_probing, daemon=True, name="readiness").start()

    def close(self) -> None:
        self._closed.set()

    def await_answer(self) -> str | None:
        """Returns when the control plane works, or with its trouble."""
        while not (self.probe() or self.trouble or self._closed.wait(self._timing.probe)):
            pass
        return self.trouble

    def probe(self) -> bool:
        asked = time.monotonic()
        if (complaint := self._complaint()) is None:
            self._failing_since = None
            return True
        since = self._failing_since
        if since is None:  # one failure proves nothing: this process may have been suspended meanwhile
            self._failing_since = asked
        elif asked - since >= self._timing.frozen_control_plane:
            self.trouble = f"the control plane has stopped working: for {asked - since:.0f}s, {complaint}"
        return False

    def _keep_probing(self) -> None:
        while not (self._closed.wait(self._timing.probe) or self.trouble):
            self.probe()

    def _complaint(self) -> str | None:
        try:
            self._api.open("GET", "/readyz", read_seconds=_ANSWER_SECONDS).drain_conn()
        except ApiError as error:
            if error.status == 0:
                return "the API server has not answered"
            if "[-]etcd" in error.detail:  # a refusal, or another check that fails, need not stop a trial
                return "etcd has not answered the API server"
        return None
