"""Reading a context as kubectl does, where the `kubernetes` client would not, and keeping its credentials fresh."""

import math
import os
import re
import ssl
import threading
import time
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3
import yaml
from kubernetes import client, config

from conformance.errors import InputError
from conformance.spec.model import Json

_LOOPBACK = "localhost,127.0.0.1,::1"
_UNUSABLE = (config.ConfigException, OSError, ValueError, AttributeError, KeyError, TypeError)
REREAD_SECONDS = 60  # as often as client-go reads a token file
AHEAD_SECONDS = 60  # of an expiry, for clocks that differ
LEAST_SECONDS = 1


@dataclass(frozen=True)
class Access:
    """How to reach a cluster and be let in. Two of these are equal if they have the same credentials."""

    authorization: str | None = field(repr=False)  # the header
    certificate: bytes | None = field(repr=False)
    configuration: Any = field(compare=False)  # the client's: the address, the proxy and the files of the keys
    tls: ssl.SSLContext = field(compare=False)
    expiry: datetime | None = field(compare=False)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": self.authorization} if self.authorization else {}

    def concealed(self, text: str) -> str:
        """Removes the token from a text, as a gateway may quote the token that it refuses."""
        token = self.authorization and self.authorization.partition(" ")[2]
        return re.sub(rf"(?<!\w){re.escape(token)}(?!\w)", "<token>", text) if token else text


def token_kubeconfig(name: str, server: str, authority: bytes, token: str) -> Json:
    """Returns a kubeconfig whose one context, cluster and user all have this name."""
    cluster = {"server": server, "certificate-authority-data": b64encode(authority).decode()}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": name, "cluster": cluster}],
        "users": [{"name": name, "user": {"token": token}}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "current-context": name,
    }


def read_kubeconfig(kubeconfig: Path | str) -> Any:
    """Merges a kubeconfig's files. The client's errors can quote secrets, so none is passed on as it is."""
    try:
        merged = config.kube_config.KubeConfigMerger(str(kubeconfig)).config
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1} of {mark.name}" if mark else ""
        raise InputError(f"{kubeconfig} is not a kubeconfig: invalid YAML{place}") from None
    except (config.ConfigException, OSError) as error:
        raise InputError(f"{kubeconfig} is not a kubeconfig: {error}") from None
    except _UNUSABLE:
        raise InputError(f"{kubeconfig} is not a kubeconfig: it needs lists of named entries") from None
    if merged is None:
        raise InputError(f"cannot use {kubeconfig}: there is no such file")
    for kind in ("cluster", "context", "user"):
        for entry in merged.value[f"{kind}s"]:
            if not isinstance(entry.value, dict) or "name" not in entry:
                raise InputError(f"{kubeconfig} is not a kubeconfig: one of its {kind}s has no name")
            entry.name = f"the {kind} {entry.value['name']}"  # the client names an entry by all that it holds
    return merged


class Context:
    """A kubeconfig's context, or the pod's service account. The file is read once, so a run stays on its cluster."""

    def __init__(self, kubeconfig: Path | str | None, name: str | None, private: Path | None) -> None:
        self._kubeconfig, self._name, self._private = kubeconfig, name, private
        self._merged = None if kubeconfig is None else read_kubeconfig(kubeconfig)
        self.has_plugin = False
        _exempt_loopback()

    def load(self) -> Access:
        """Runs the credential plugin, and reads the files of tokens and keys."""
        configuration, own_proxy, expiry = client.Configuration(), None, None
        try:
            if self._merged is None:
                config.load_incluster_config(client_configuration=configuration)
            else:
                own_proxy, expiry = self._load_into(configuration)
            _set_proxy(configuration, own_proxy or _proxy_for(configuration.host))
            certificate = Path(configuration.cert_file).read_bytes() if configuration.cert_file else None
            return Access(_authorization(configuration), certificate, configuration, _tls(configuration), expiry)
        except _UNUSABLE as error:
            raise InputError(f"cannot use {self._kubeconfig or 'the service account'}: {error}") from None

    def _load_into(self, configuration: Any) -> tuple[str | None, datetime | None]:
        loader = config.kube_config.KubeConfigLoader(
            self._merged, self._name, config_base_path=None, temp_file_path=self._private
        )
        user, cluster = (self._entry(kind, loader.current_context["context"]) for kind in ("user", "cluster"))
        if user.keys() & {"as", "as-uid", "as-groups"}:
            raise ValueError("its user impersonates another (`as`), which the client would silently leave out")
        if user.get("tokenFile"):
            user.pop("token", None)  # kubectl prefers the file, which can be rotated
        loader.load_and_set(configuration)
        self.has_plugin = "exec" in user
        if not (configuration.api_key or configuration.cert_file):
            if self.has_plugin:
                raise ValueError(f"its credential plugin, {user['exec'].get('command')}, gave no credentials")
            if user.get("tokenFile"):
                raise ValueError(f"its token file, {user['tokenFile']}, is empty")
        return cluster.get("proxy-url"), getattr(loader, "expiry", None)

    def _entry(self, kind: str, context: Json) -> Json:
        entries = (each.value for each in self._merged.value[f"{kind}s"]) if self._merged else ()
        return next((each.get(kind) for each in entries if each["name"] == context.get(kind)), None) or {}


def _authorization(configuration: Any) -> str | None:
    """Returns the header, which is checked here because an HTTP library would quote one that it cannot send."""
    for header in configuration.api_key.values():  # there is one, whose key depends on the client's version
        scheme, _, token = header.partition(" ")
        if not re.fullmatch(r"[ -~]+", token.strip()):
            raise ValueError("its token is not one line of ASCII text")
        return f"{scheme} {token.strip()}"
    return None


def _tls(configuration: Any) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=configuration.ssl_ca_cert)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # many clusters' authorities lack a key identifier
    if not configuration.verify_ssl:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if configuration.cert_file:
        context.load_cert_chain(configuration.cert_file, configuration.key_file)
    return context


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.upper()) or ""


def _exempt_loopback() -> None:
    """Keeps loopback traffic away from HTTPS_PROXY, as Go does. The WebSocket library reads these variables itself."""
    listed = _variable("no_proxy")
    if listed != "*" and not listed.endswith(_LOOPBACK):
        os.environ.update(dict.fromkeys(("no_proxy", "NO_PROXY"), f"{listed},{_LOOPBACK}".lstrip(",")))


def _proxy_for(server: str) -> str | None:
    """Returns the environment's proxy, unless NO_PROXY has the server's name, domain, address or network."""
    url = urlsplit(server)
    for entry in _variable("no_proxy").lower().replace(",", " ").split():
        domain = "." + entry.lstrip("*.")
        if entry == "*" or any(f".{name}".endswith(domain) for name in (url.hostname, url.netloc.lower())):
            return None
        with suppress(ValueError):
            if ip_address(url.hostname or "") in ip_network(entry, strict=False):
                return None
    return _variable(f"{url.scheme}_proxy") or None


def _set_proxy(configuration: Any, proxy: str | None) -> None:
    configuration.proxy, configuration.no_proxy = proxy, None
    if proxy:
        address = urlsplit(proxy)
        if address.scheme not in ("http", "https"):
            kind = address.scheme if address.netloc else "not a URL"
            raise ValueError(f"its proxy is {kind}; only http and https are supported")
        if password := address.netloc.rpartition("@")[0]:
            configuration.proxy_headers = urllib3.make_headers(proxy_basic_auth=unquote(password))


class Login:
    """Holds a context's latest credentials. It is safe to share between threads."""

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
        """Tells, after a 401, whether there are newer credentials. Those with no expiry give no other sign."""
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
