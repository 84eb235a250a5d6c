"""Admission webhooks served by a process on this machine."""

import base64
import copy
import ssl
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import urllib3

from conformance.cluster.process import free_port
from conformance.spec.model import Json
from conformance.spec.operator import Webhooks
from conformance.spec.workload import DOMAIN, RUN_LABEL


class WebhookServer:
    """The address and certificate that one process serves with."""

    def __init__(self, host: str, folder: Path) -> None:
        self.host = host
        self.port = free_port()
        import trustme  # slow, and most runs need no webhook

        self._authority = trustme.CA()
        certificate = self._authority.issue_cert(host)
        folder.mkdir(parents=True)
        self._authority.cert_pem.write_to_path(folder / "ca.crt")
        certificate.cert_chain_pems[0].write_to_path(folder / "tls.crt")
        certificate.private_key_pem.write_to_path(folder / "tls.key")

    def redirect(self, configuration: Json, settings: Webhooks, owner: str, only_run: str | None) -> Json:
        """The configuration pointed at this server; with `only_run`, for that run's namespaces alone."""
        name = configuration["metadata"]["name"]
        webhooks = copy.deepcopy(configuration.get("webhooks") or [])
        host = f"[{self.host}]" if ":" in self.host else self.host
        for webhook in webhooks:
            target = webhook["clientConfig"]
            path = target["service"].get("path") if "service" in target else urllib3.util.parse_url(target["url"]).path
            webhook["clientConfig"] = {
                "url": f"https://{host}:{self.port}{path or '/'}",
                "caBundle": base64.b64encode(self._authority.cert_pem.bytes()).decode(),
            }
            if settings.pod_label and any("pods" in rule["resources"] for rule in webhook.get("rules", [])):
                _require(webhook, "objectSelector", {"key": settings.pod_label, "operator": "Exists"})
            if only_run:
                _require(webhook, "namespaceSelector", {"key": RUN_LABEL, "operator": "In", "values": [only_run]})
        metadata = {"name": name if settings.keep_names else f"{DOMAIN}-{owner}-{name}"}
        return {**configuration, "metadata": metadata, "webhooks": webhooks}

    def answers(self, configurations: Sequence[Json]) -> bool:
        """A server listens before it has registered every path, so each is asked."""
        context = ssl.create_default_context(cadata=self._authority.cert_pem.bytes().decode())
        urls = [webhook["clientConfig"]["url"] for each in configurations for webhook in each["webhooks"]]
        with (
            suppress(urllib3.exceptions.HTTPError),
            urllib3.PoolManager(ssl_context=context, retries=False, timeout=5) as pool,
        ):
            return all(pool.request("GET", url).status != 404 for url in urls)
        return False


def _require(webhook: Json, selector: str, expression: Json) -> None:
    current = webhook.get(selector) or {}
    webhook[selector] = {**current, "matchExpressions": [*current.get("matchExpressions", []), expression]}
