"""Keeping a context's credentials fresh for as long as a run lasts."""

import math
import threading
import time
from dataclasses import replace

from conformance.errors import InputError
from conformance.kube.kubeconfig import Access, Context

REREAD_SECONDS = 60  # as often as client-go reads a token file
AHEAD_SECONDS = 60  # of an expiry, for clocks that differ
LEAST_SECONDS = 1


class Login:
    """Safe to share between threads."""

    def __init__(self, context: Context) -> None:
        self._context, self._lock = context, threading.Lock()
        self.latest = context.load()
        self._due = self._next_due()

    @property
    def is_due(self) -> bool:
        return time.time() >= self._due

    def access(self) -> Access:
        if self.is_due:
            with self._lock:
                if self.is_due:
                    self._renew()
        return self.latest

    def outlived(self, refused: Access) -> bool:
        """After a 401: are there newer credentials? It is the only sign of their end for those with no expiry."""
        with self._lock:
            if self.latest == refused:
                self._renew()
        return self.latest != refused

    def _renew(self) -> None:
        try:
            fresh = self._context.load()
        except InputError:  # a file is being replaced, or the plugin is offline; what we have may still be good
            self._due = time.time() + LEAST_SECONDS
            return
        # Connections belong to a TLS context, so they are kept just as long as their certificate is.
        self.latest = replace(fresh, tls=self.latest.tls) if fresh.certificate == self.latest.certificate else fresh
        self._due = self._next_due()

    def _next_due(self) -> float:
        now = time.time()
        if self.latest.expiry is None:
            return math.inf if self._context.has_plugin else now + REREAD_SECONDS  # a plugin may prompt its user
        left = self.latest.expiry.timestamp() - now
        # A plugin may give the old credentials until the moment that they expire.
        return now + max(left - AHEAD_SECONDS, left / 2, LEAST_SECONDS)
