"""Which submissions the survey makes: a plain job and a checkout's examples, each with one or two fields changed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations, count, product

from conformance import bundled
from conformance.spec import paths
from conformance.spec.dialect import Dialect
from conformance.spec.groups import Documents, unmeasured
from conformance.spec.job import LEADER, WORKER, Job, Role
from conformance.spec.model import Json, read_document
from conformance.spec.operator import Survey
from conformance.spec.paths import JOB
from conformance.spec.render import render_job
from conformance.spec.variations import NEAR_THE_TOP, NO_NAME, Change, Path, Shape, digest_of, fields_in

AREA = "survey"
CLUSTER_WIDE = "Cluster"  # the kind of a companion's cluster-wide twin starts with this
_PLAIN = "plain"
_COMMON_VALUES = bundled.FIXTURES / "survey.yaml"
_NO_IMAGE, _NO_SCHEDULER = "registry.invalid/survey", "nobody"

Seed = dict[str, Json]  # a job and its companions, by their names in the dialect
Files = Sequence[tuple[str, list[Json]]]  # the name and the objects of each file of examples


@dataclass(frozen=True)
class Submission:
    id: str
    documents: Seed
    is_example: bool  # it comes from the checkout, and may ask for anything
    shape: Shape  # of the job
    varied: frozenset[str]  # the documents that differ from its origin's
    updates: Sequence[Change] = ()  # to try on the job once it is at rest
    rules: Mapping[str, dict[str, str]] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        return digest_of(self.documents)

    @property
    def manifests(self) -> list[Json]:
        """The job comes last, under a name of its own, since an operator may confuse jobs that share one."""
        job = self.documents[JOB]
        metadata = paths.substitute(job["metadata"], {"name": f"j{self.digest[:6]}"})
        return [*(each for name, each in self.documents.items() if name != JOB), job | {"metadata": metadata}]


def is_in_survey(case: str) -> bool:
    return case.partition("/")[0] == AREA


def submissions(dialect: Dialect, schemas: Mapping[str, Json], files: Files, wanted: Survey) -> list[Submission]:
    """`schemas` are by document. The two submissions with updates come first, as they take the longest."""
    generator = _Generator(dialect, schemas, wanted)
    generator.vary_plain()
    for origin, seed, document in _examples(dialect, files):
        generator.vary_example(origin, seed, document)
    return sorted(generator.found.values(), key=lambda each: not each.updates)


class _Generator:
    def __init__(self, dialect: Dialect, schemas: Mapping[str, Json], wanted: Survey) -> None:
        roles = [name for name in (LEADER, WORKER) if name in dialect.roles]
        job = Job(name=AREA, roles=dict.fromkeys(roles[-1:] if dialect.one_role else roles, Role()))
        word, common = next(iter(unmeasured(dialect, job).values())).name, read_document(_COMMON_VALUES).data
        self._plain, self._combinations = _plain(dialect, job), wanted.combinations
        self._shapes = {name: Shape(name, schema, word, common, wanted.values) for name, schema in schemas.items()}
        self._singles = [each for name, shape in self._shapes.items() for each in shape.changes(self._plain[name])]
        self._names = [each for each in self._singles if (each.document, *each.path) == (JOB, "metadata", "name")]
        self._suspended = [each for each in self._singles if each.label == f"{dialect.policy.get('suspend')}=true"]
        # A job that is another controller's shows nothing of its other fields, nor does one with a made-up name in it.
        near = (each for each in self._singles if each.is_near_the_top and each.value not in (word, NO_NAME))
        self._near = [each for each in near if ".".join(each.path) != dialect.policy.get("managedBy")]
        self._tried: set[object] = set()
        self.found: dict[str, Submission] = {}

    def vary_plain(self) -> None:
        removals = [Change(name, path, None) for name in self._shapes for path in self._removable(self._plain, name)]
        self._add_combinations(_PLAIN, self._plain)
        for changes in [*([each] for each in (*self._singles, *removals)), *_pairs(self._near, removals)]:
            self._add(_PLAIN, self._plain, *changes)
        updates = [
            each for each in self._singles if each.document == JOB and not (each.is_whole or each in self._names)
        ]
        for name in (_id(_PLAIN, ()), _id(_PLAIN, self._suspended)):
            self.found[name] = replace(self.found[name], updates=updates)
        rules = dict(rule for shape in self._shapes.values() for rule in shape.rules())
        self.found[_id(_PLAIN, ())] = replace(self.found[_id(_PLAIN, ())], rules=rules)

    def vary_example(self, origin: str, seed: Seed, document: str) -> None:
        """Examples that use the same features would only repeat each other, so the first is varied for all."""
        if not self._is_new(digest_of(seed)):
            return
        self._add_combinations(origin, seed)
        fields, is_job = self._removable(seed, document), document == JOB
        features = frozenset(path for path in fields if len(path) <= NEAR_THE_TOP - is_job)
        leaves = (path for path in fields if not any(other[:-1] == path for other in fields))
        changes = [Change(document, path, None) for path in leaves if self._is_new((features, path))]
        if self._is_new(features if is_job else frozenset(fields)):
            near = (each for each in self._near if each.document == JOB and each.rank <= 1 and each.value)
            changes += [*self._suspended, *self._names[:1], *(() if is_job else near)]
        for change in changes:
            self._add(origin, seed, change)

    def _add(self, origin: str, seed: Seed, *changes: Change) -> None:
        for each in changes:
            seed = seed | {each.document: self._shapes[each.document].changed(seed[each.document], each)}
        name = _id(origin, changes)
        varied = frozenset(each.document for each in changes)
        self.found.setdefault(name, Submission(name, seed, origin != _PLAIN, self._shapes[JOB], varied))

    def _add_combinations(self, origin: str, seed: Seed) -> None:
        """Adds the seed as it is, and with the given combinations of those fields that this version has."""
        self._add(origin, seed)
        fields = ((name, path) for name in self._shapes.keys() & seed for path, _ in self._shapes[name].fields())
        known = {paths.root_of(name) + ".".join(path): (name, path) for name, path in fields}
        given = sorted(self._combinations.get(origin, {}).items())  # an object comes before the fields within it
        for changes in product(*([Change(*known[at], each) for each in values] for at, values in given if at in known)):
            self._add(origin, seed, *changes)

    def _removable(self, seed: Seed, document: str) -> list[Path]:
        known = {path for path, _ in self._shapes[document].fields()} if document in self._shapes else set()
        inner = (path for path in dict.fromkeys(fields_in(seed[document])) if path[0] != "metadata" and path[1:])
        return [path for path in inner if path in known]

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._tried
        self._tried.add(key)
        return is_new


def _id(origin: str, changes: Sequence[Change]) -> str:
    return f"{AREA}/{origin}/{','.join(each.label for each in changes)}".removesuffix("/")


def _plain(dialect: Dialect, job: Job) -> Seed:
    """It has no workload, so that a new release of the harness's does not change every submission."""
    rendered = render_job(dialect, job, _NO_IMAGE)
    seed = dict(zip(dialect.companions, rendered.supporting, strict=True)) | {JOB: rendered.job}
    for spec in (each for _, each in paths.mappings(seed) if "containers" in each):
        containers = [{"name": each["name"], "image": _NO_IMAGE} for each in spec["containers"]]
        kept = {key: spec[key] for key in spec.keys() & {"restartPolicy"}}
        spec.clear()
        spec.update(kept, containers=containers)
    return _held(seed)


def _held(seed: Seed) -> Seed:
    """Returns a copy that stays in its namespace, and whose pods no scheduler takes."""
    seed = {name: paths.copied(item) for name, item in seed.items()}
    for item in seed.values():
        item.pop("status", None)
        item["metadata"] = {k: v for k, v in item["metadata"].items() if k in ("name", "labels", "annotations")}
    for key, each in paths.mappings(seed):
        if key == "metadata":
            each.pop("namespace", None)
        if "containers" in each:
            each.pop("nodeName", None)
            each["schedulerName"] = _NO_SCHEDULER
    seed[JOB]["metadata"]["name"] = "${name}"
    return seed


def _pairs(near: list[Change], removals: list[Change]) -> Iterator[tuple[Change, Change]]:
    """Pairs the fields that stand side by side, and each choice of a companion with each part of the job."""
    usual = [each for each in near if not each.rank]
    yield from ((a, b) for a, b in combinations(usual, 2) if (a.document, a.path[:-1]) == (b.document, b.path[:-1]))
    choices = [each for each in usual if each.document != JOB and isinstance(each.value, dict) and each.path[2:]]
    yield from product(choices, (each for each in (*usual, *removals) if each.document == JOB and not each.path[2:]))


def _examples(dialect: Dialect, files: Files) -> Iterator[tuple[str, Seed, str]]:
    """Yields each job with the companions that it names, and each companion with a job that only names it.

    The last part is the name of the document that the example is.
    """
    everything, origins = [item for _, items in files for item in items], {_PLAIN}
    for stem, item, beside in ((stem, item, items) for stem, items in files for item in items):
        job, own = item if dialect.is_kind_of(item) else None, JOB
        for name, path in dialect.references.items():
            if item["kind"].removeprefix(CLUSTER_WIDE) == dialect.companions[name]["kind"]:
                job, own = {"apiVersion": dialect.api_version, "kind": dialect.kind, "metadata": {}}, name
                paths.write(job, path, item["metadata"]["name"])
        if job and (found := Documents.among([job, item, *beside, *everything], dialect)):
            for name in found.by_name.keys() - {JOB}:  # a cluster-wide one becomes its namespaced twin
                found.by_name[name]["kind"] = dialect.companions[name]["kind"]
                with suppress(ValueError):  # admission will say what is wrong with it
                    found.write(paths.substitute(dialect.set, {"name": found.by_name[name]["metadata"]["name"]}))
            origin = next(each for n in count(1) if (each := stem + f"-{n}" * (n > 1)) not in origins)
            origins.add(origin)
            yield origin, _held(found.by_name), own
