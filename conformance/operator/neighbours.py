"""`--with`: the neighbours of the operator, which are started as an operator is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from conformance.errors import InputError
from conformance.operator.handle import Operator, OperatorOptions
from conformance.operator.selection import name_and_release
from conformance.spec.dialect import Settings
from conformance.spec.neighbours import names_of, neighbour_file, shipped_neighbours
from conformance.spec.operator import load_operator
from conformance.spec.plan import Plan


def with_neighbours(options: OperatorOptions, wanted: Sequence[str]) -> OperatorOptions:
    """Each takes the `--source` and `--binary` values that name it or one of its processes."""
    neighbours: dict[str, OperatorOptions] = {}
    for text in wanted:
        name, release = name_and_release(text, "--with")
        spec = load_operator(path := str(neighbour_file(name)))
        if spec.name in neighbours:
            raise InputError(f"--with names {spec.name} twice")
        if spec.name == (options.operator or "").partition("@")[0]:
            raise InputError(f"--with {text}: that is the operator under test; leave it out")
        prefixes = (f"{spec.name}=", *(f"{each.name}=" for each in spec.processes))
        sources, binaries = (
            [each for each in values if each.startswith(prefixes)] for values in (options.sources, options.binaries)
        )
        neighbours[spec.name] = OperatorOptions(
            operator=f"{path}@{release}" if release else path,
            sources=tuple(each.removeprefix(prefixes[0]) for each in sources),
            binaries=tuple(each.removeprefix(prefixes[0]) for each in binaries),
            workload_image=options.workload_image,
            user_rights=options.user_rights and bool(binaries),
            releases=options.releases if (release or sources) and not binaries else None,
            neighbour=spec.name,
        )
        options = replace(
            options,
            sources=tuple(each for each in options.sources if each not in sources),
            binaries=tuple(each for each in options.binaries if each not in binaries),
        )
    return replace(options, neighbours=neighbours)


@dataclass(frozen=True)
class Neighbours:
    operator: Operator
    running: Sequence[Operator] = ()

    def lacks(self, plan: Plan) -> tuple[str, bool] | None:
        """Why the plan cannot run, and whether a flag would change that."""
        dialect = plan.dialect.name
        for name in plan.case.with_:
            if name in self.operator.spec.provides or any(each.spec.serves(dialect) for each in self._providers(name)):
                continue
            specs = {each.name: each for each in (*shipped_neighbours(), *(each.spec for each in self.running))}
            known = [each for each in specs.values() if name in names_of(each)]
            able = [each.name for each in known if each.serves(dialect)] if known else [name]
            if not able:
                return f"{' or '.join(each.name for each in known)} does not support {dialect}", False
            if installed := [each.name for each in self.running if each.name in able]:
                return f"it needs {installed[0]} to be started by the run, with the settings for '{name}'", True
            return "it needs " + " or ".join(f"--with {each}" for each in able), True
        return None

    def fields(self, plan: Plan) -> Settings:
        """Those with which a job of this operator opts in to the neighbours that the case needs."""
        terms = (self.operator.spec.with_.get(each.name) for each in self.needed_by(plan))
        return {path: value for each in terms if each for path, value in each.fields.get(plan.dialect.name, {}).items()}

    def is_the_operators(self, webhook: str) -> bool | None:
        """A neighbour may well give its own webhook for a kind the same name."""
        owns = self.operator.owns_webhook(webhook)
        return None if owns and any(each.owns_webhook(webhook) for each in self.running) else owns

    def needed_by(self, plan: Plan) -> list[Operator]:
        return [each for name in plan.case.with_ for each in self._providers(name)]

    def _providers(self, name: str) -> list[Operator]:
        return [each for each in self.running if name in names_of(each.spec, each.is_ours)][:1]
