"""Forwarded: call `watch_list(api, path, on_change)` instead."""

from collections.abc import Callable

from conformance.kube.client import Api
from conformance.kube.watch import watch_list
from conformance.spec.model import Json


class LiveList:
    def __init__(self, api: Api, path: str, query: Json, on_change: Callable[[list[Json]], None]) -> None:
        self.close = watch_list(api, path, on_change, query.get("labelSelector", "")).close
