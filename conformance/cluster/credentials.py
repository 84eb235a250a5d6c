"""The keys of one local cluster."""

import json
import secrets
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

import trustme
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from conformance.cluster.process import LOOPBACK

CONTEXT = "local"


@dataclass(frozen=True)
class Identity:
    """An authority that signed one certificate, so trusting it admits only those who can read the key."""

    authority: Path
    certificate: Path
    key: Path

    @classmethod
    def at(cls, folder: Path, name: str) -> "Identity":
        return cls(folder / f"{name}-ca.crt", folder / f"{name}.crt", folder / f"{name}.key")

    @classmethod
    def issue(cls, folder: Path, name: str) -> "Identity":
        identity, authority = cls.at(folder, name), trustme.CA()
        leaf = authority.issue_cert(LOOPBACK, "localhost", common_name=name)
        authority.cert_pem.write_to_path(identity.authority)
        leaf.cert_chain_pems[0].write_to_path(identity.certificate)
        leaf.private_key_pem.write_to_path(identity.key)
        return identity


class Credentials:
    """Written into `folder`, which only this user may enter."""

    def __init__(self, folder: Path, server: str) -> None:
        self.api, self.etcd, self.node = (Identity.issue(folder, name) for name in ("api", "etcd", "node"))
        self.signing_key = folder / "service-accounts.key"
        self.signing_key.write_bytes(
            rsa.generate_private_key(65537, 2048).private_bytes(
                serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
            )
        )
        self.token = secrets.token_hex(32)
        self.tokens = folder / "tokens.csv"
        self.tokens.write_text(f"{self.token},admin,admin,system:masters\n")
        trust = b64encode(self.api.authority.read_bytes()).decode()
        self.kubeconfig = folder / "kubeconfig"
        self.kubeconfig.touch(0o600)
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": CONTEXT,
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": "admin"}}],
            "clusters": [{"name": CONTEXT, "cluster": {"server": server, "certificate-authority-data": trust}}],
            "users": [{"name": "admin", "user": {"token": self.token}}],
        }
        self.kubeconfig.write_text(json.dumps(config))
