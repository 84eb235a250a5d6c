"""What a dialect can claim beyond the basics, and which cases each claim brings in."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from pydantic import RootModel

from conformance import bundled
from conformance.spec import paths, support
from conformance.spec.case import CaseFile
from conformance.spec.dialect import Dialect
from conformance.spec.model import Model, load
from conformance.spec.plan import plans

FEATURE = "features."


class DialectClaim(Model):
    says: str
    like: Any = None
    cases: list[str] = []


@cache
def claims() -> dict[str, DialectClaim]:
    return load(RootModel[dict[str, DialectClaim]], bundled.FIXTURES / "claims.yaml").root


def made_by(dialect: Dialect) -> list[str]:
    data = dialect.model_dump(by_alias=True) | {"index": dialect.index.to_json()}
    data["features"] = dict.fromkeys(support.features(dialect), True)
    return [key for key in claims() if paths.read(data, key)]


def _claiming(dialect: Dialect, keys: Iterable[str]) -> Dialect:
    data = dialect.model_dump(by_alias=True)
    for key in keys:
        if key.startswith(FEATURE):
            data.setdefault("features", []).append(key.removeprefix(FEATURE))
        elif not key.startswith("roles.") or key.split(".")[1] in dialect.roles:
            paths.write(data, key, claims()[key].like)
    return Dialect.model_validate(data)


def wanted_by(dialect: Dialect, files: Iterable[CaseFile]) -> dict[str, list[str]]:
    """Returns the cases that the dialect could run with further claims, each with the keys of those."""

    def can_run(file: CaseFile, api: Dialect) -> bool:
        return support.unsupported(next(plans(file, api))) is None

    unmade = [key for key in claims() if key not in made_by(dialect)]
    fullest = _claiming(dialect, unmade)
    without = {key: _claiming(dialect, (other for other in unmade if other != key)) for key in unmade}
    portable = (file for file in files if not (file.case.dialects or file.case.with_))
    locked = [file for file in portable if not can_run(file, dialect) and can_run(file, fullest)]
    needed = {file.id: [key for key in unmade if not can_run(file, without[key])] for file in locked}
    for file in (each for each in locked if not needed[each.id]):  # either of two keys will do
        needed[file.id] = [key for key in unmade if can_run(file, _claiming(dialect, [key]))][:1]
    return needed
