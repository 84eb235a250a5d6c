"""Loading a context, where the `kubernetes` client would do something other than what kubectl does."""

import os
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import urllib3
import yaml
from kubernetes import client, config

from conformance.errors import InputError
from conformance.spec.model import Json

_LOOPBACK = "localhost,127.0.0.1,::1"


def load_context(kubeconfig: Path | str | None, context: str | None, private: Path | None) -> Any:
    """The client's configuration. With no kubeconfig, that of the pod's service account."""
    _exempt_loopback()
    configuration = client.Configuration()
    try:
        if kubeconfig is None:
            config.load_incluster_config(client_configuration=configuration)
        else:
            merged = config.kube_config.KubeConfigMerger(str(kubeconfig)).config
            if merged is None:
                raise config.ConfigException("there is no such file")
            loader = config.kube_config.KubeConfigLoader(merged, context, config_base_path=None, temp_file_path=private)
            loader.load_and_set(configuration)
            chosen = loader.current_context["context"]
            _check_user(_entry(merged, "user", chosen), configuration)
            if _entry(merged, "cluster", chosen).get("proxy-url"):
                configuration.no_proxy = None  # a context's own proxy is used whatever NO_PROXY says
        _settle_proxy(configuration)
        tls_context(configuration)  # a damaged certificate or key shows here
    except (config.ConfigException, OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot use {kubeconfig or 'the service account'}: {error}") from error
    return configuration


def tls_context(configuration: Any) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=configuration.ssl_ca_cert)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # many clusters' authorities lack a key identifier
    if not configuration.verify_ssl:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if configuration.cert_file:
        context.load_cert_chain(configuration.cert_file, configuration.key_file)
    return context


def _exempt_loopback() -> None:
    """Go never sends loopback traffic to HTTPS_PROXY. The HTTP and WebSocket libraries each read these variables."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if listed != "*" and not listed.endswith(_LOOPBACK):
        os.environ.update(dict.fromkeys(("no_proxy", "NO_PROXY"), f"{listed},{_LOOPBACK}".lstrip(",")))


def _entry(merged: Any, kind: str, context: Json) -> Json:
    found = (each[kind].value for each in merged[f"{kind}s"] if each["name"] == context.get(kind) and kind in each)
    return next(found, {})


def _check_user(user: Json, configuration: Any) -> None:
    if user.keys() & {"as", "as-uid", "as-groups"}:
        raise config.ConfigException("its user impersonates another (`as`), which the client would silently leave out")
    if "exec" in user and not (configuration.api_key or configuration.cert_file):
        raise config.ConfigException(f"its credential plugin, {user['exec'].get('command')}, gave no credentials")


def _settle_proxy(configuration: Any) -> None:
    """Leaves `proxy` set only if it is to be used."""
    if not configuration.proxy or client.rest.should_bypass_proxies(configuration.host, configuration.no_proxy or ""):
        configuration.proxy = None
        return
    address = urllib3.util.parse_url(configuration.proxy)
    if address.scheme not in ("http", "https"):
        raise config.ConfigException(f"its proxy is {address.scheme or 'not a URL'}; only http and https are supported")
    if address.auth:
        configuration.proxy_headers = urllib3.make_headers(proxy_basic_auth=unquote(address.auth))
