"""Credentials in what a report is made from. A trial has hidden its own before it wrote anything."""

from contextlib import suppress

import yaml

from conformance.judge.results import Run
from conformance.redaction.places import credentials_in
from conformance.redaction.redactor import IDENTIFIERS, Redactor

# The gate goes by these, so one case's password must not change another's.
_RUN_IDENTIFIERS = IDENTIFIERS | {"step", "catalogue", "cases", "dialects", "exposed_by", "file", "rerun", "cluster"}
_RUN_IDENTIFIERS |= {"node", "operator", "path", "unknown"}


def redact(text: str) -> str:
    """Hide what has the shape of a credential, without changing line numbers."""
    return Redactor().text(text)


def secrets_in_yaml(text: str) -> set[str]:
    with suppress(yaml.YAMLError, UnicodeError):
        return set(credentials_in(list(yaml.load_all(text, yaml.CBaseLoader))))
    return set()


def without_secrets(run: Run, secrets: frozenset[str] = frozenset()) -> Run:
    redactor = Redactor(secrets.union(*map(secrets_in_yaml, run.sources.values())))
    # A case's id may well end in `token`; as a key, that would hide its whole text.
    sources = {case: redactor.text(text) for case, text in run.sources.items()}
    rest = redactor.json(run.model_dump(exclude={"sources"}), _RUN_IDENTIFIERS)
    return Run.model_validate(rest | {"sources": sources})
