"""A job together with its companions, such as a TrainJob and its runtime, read and written by field path."""

from typing import Any, Self

from conformance.spec import paths
from conformance.spec.dialect import Dialect, Settings
from conformance.spec.model import Json


class Documents:
    def __init__(self, by_name: dict[str, Json]) -> None:
        self.by_name: dict[str, Json] = paths.copied(by_name)

    @classmethod
    def among(cls, objects: list[Json], dialect: Dialect) -> Self | None:
        """The dialect's job in a user's file, with those of the companions that it names which are there too."""
        if (job := next(filter(dialect.is_kind_of, objects), None)) is None:
            return None
        found = {paths.JOB: job}
        for name, path in dialect.references.items():
            for item in objects:
                # The same kind, or its cluster-wide twin.
                is_kind = item["kind"].removeprefix("Cluster") == dialect.companions[name]["kind"]
                if is_kind and item["metadata"].get("name") == paths.read(job, path):
                    found.setdefault(name, item)
        return cls(found)

    @property
    def job(self) -> Json:
        return self.by_name[paths.JOB]

    @property
    def companions(self) -> list[Json]:
        return [item for name, item in self.by_name.items() if name != paths.JOB]

    def copy(self) -> Self:
        return type(self)(self.by_name)

    def read(self, path: str) -> Any:
        name, field = paths.split_document(path)
        return paths.read(self.by_name.get(name, {}), field)

    def write(self, settings: Settings) -> None:
        for path, value in settings.items():
            name, field = paths.split_document(path)
            if name in self.by_name:
                paths.write(self.by_name[name], field, value)
            elif value is not None:
                raise ValueError(f"{path}: {self.job['kind']} has no companion '{name}'")
