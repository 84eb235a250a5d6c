"""Job APIs side by side: on the lifecycle, on surviving faults, and on what was measured."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from conformance.judge.results import FAILING, Result, Run, Trial
from conformance.report import measures
from conformance.report.picture import Chart, chart

RUNNING = "pods: running"
NO_FAULT = "undisturbed"
_COSTS = {"requests_per_pod": "{} requests a pod", "operator_cpu_seconds": "{} of CPU", "operator_memory_mib": "{}"}


@dataclass(frozen=True)
class Column:
    """The results of one dialect in one run."""

    run: Run
    name: str  # of the run
    dialect: str
    results: list[Result]
    link: Callable[[Result], str]  # to where the page says more of a result, if it does

    @property
    def is_tuned(self) -> bool:
        return bool(self.run.environment.tuning)

    def judged(self, suite: str) -> list[Result]:
        is_of_suite = self.run.environment.suite == suite
        return [each for each in self.results if is_of_suite and each.verdict in ("pass", *FAILING)]


def columns_of(run: Run, name: str, link: Callable[[Result], str]) -> list[Column]:
    dialects = sorted({each.dialect for each in run.results})
    return [Column(run, name, one, [each for each in run.results if each.dialect == one], link) for one in dialects]


@dataclass(frozen=True)
class Entry:
    text: str
    tone: str = ""
    notes: Sequence[str] = ()
    link: str = ""
    tooltip: str = ""


@dataclass(frozen=True)
class Grid:
    """A table whose heads are a name and a note. One with no row is not shown."""

    title: str
    legend: str
    corner: str
    heads: list[tuple[str, str]]
    rows: list[tuple[tuple[str, str], list[Entry | None]]] = field(default_factory=list)
    chart: Chart | None = None


def common_cases(columns: Sequence[Column]) -> set[str]:
    """Find the lifecycle's cases that more than one run judged. The others are about one operator's own features."""
    runs = Counter(case for _, case in {(c.name, each.case) for c in columns for each in c.judged("lifecycle")})
    return {case for case, number in runs.items() if number > 1}


def score(results: Sequence[Result]) -> Entry | None:
    """Say how many of the judged results pass."""
    failing = [each for each in results if each.verdict in FAILING]
    tone = "pass" if not failing else "fail" if any(each.level == "core" for each in failing) else "known"
    tooltip = "\n".join(f"✕ {each.title or each.case}" for each in failing[:10])
    return Entry(f"{len(results) - len(failing)} of {len(results)}", tone, tooltip=tooltip) if results else None


def lifecycle(columns: Sequence[Column]) -> Grid:
    common, columns = common_cases(columns), [each for each in columns if each.judged("lifecycle")]
    judged = [[each for each in column.judged("lifecycle") if each.case in common] for column in columns]
    legend = "How many behaviours pass, of those that the API has. Red: a core one fails. Amber: only lesser ones do."
    grid = Grid("Lifecycle", legend, "Area", [(each.dialect, each.name) for each in columns])
    for area in sorted({_area(case) for case in common}):
        scores = [score([each for each in results if _area(each.case) == area]) for results in judged]
        grid.rows.append(((area, ""), scores))
    return grid


def _area(case: str) -> str:
    return case.rpartition("/")[0]


def faults(columns: Sequence[Column]) -> Grid:
    """Lay out the results of `training/POLICY/FAULT`."""
    rows: dict[tuple[int, str], dict[str, Entry]] = {}
    for at, column in enumerate(columns):
        for result in (each for each in column.results if is_of_a_fault(each) and each.verdict != "unsupported"):
            _, policy, fault = result.case.split("/")
            rows.setdefault((at, policy), {})[fault] = survival(result, column.link(result))
    tried = Counter(fault for row in rows.values() for fault in row)
    names = sorted(tried, key=lambda fault: (fault != NO_FAULT, -tried[fault], fault))
    legend = (
        "✓ Training went on, and its next step came this long after the fault. "
        "■ The job failed this soon, as its policy promises. ✕ It did neither."
    )
    heads = [(name.replace("-", " "), "") for name in names]
    table = [
        ((f"{columns[at].dialect}: {policy}", columns[at].name), [row.get(name) for name in names])
        for (at, policy), row in sorted(rows.items())
    ]
    return Grid("Surviving faults", legend, "API and policy", heads, table)


def is_of_a_fault(result: Result) -> bool:
    return result.case.startswith("training/") and result.case.count("/") == 2


def survival(result: Result, link: str = "") -> Entry:
    if result.verdict != "pass":
        text = {"error": "! not judged", "flaky": "≈ flaky"}.get(result.verdict, "✕ fails")
        is_mixed = any(each.verdict == "pass" for each in result.trials) and result.verdict == "fail"
        variants = [each.variant for each in result.trials if is_mixed and each.verdict == "fail"]
        return Entry(text, result.verdict, list(dict.fromkeys(variants)), link, result.message)
    costs = "; ".join(f"{name}: {text}" for name, text in measures.listed(result.trials).items())
    if failure := measures.amount("failure", result.trials):
        return Entry(f"■ {failure}", "ends", link=link, tooltip=costs)
    return Entry(f"✓ {measures.amount('recovery', result.trials)}".strip(), "pass", link=link, tooltip=costs)


def measured(columns: Sequence[Column]) -> Grid:
    """Lay out the times and the main costs of all but the faults, with a row for each set of parameter values."""
    rows: dict[tuple[str, str], dict[int, Entry]] = {}
    titles, order = {}, {}
    for at, column in enumerate(columns):
        for result in (each for each in column.results if not (each.is_invariant or is_of_a_fault(each))):
            titles[result.case] = result.title or result.case
            for variant in {trial.variant for trial in result.trials if trial.measurements}:
                trials = [trial for trial in result.trials if trial.variant == variant]
                size = max(trial.measurements.get("pods", 0) for trial in trials)
                is_other = not any(map(is_a_start, result.trials))  # a plain start comes first
                order[result.case, variant] = is_other, result.case, size, variant
                rows.setdefault((result.case, variant), {})[at] = _figures(trials, column.link(result))
    shown = sorted({at for row in rows.values() for at in row})
    heads = [(columns[at].dialect, columns[at].name + ", tuned" * columns[at].is_tuned) for at in shown]
    table = [
        ((titles[case], variant), [rows[case, variant].get(at) for at in shown])
        for case, variant in sorted(rows, key=order.__getitem__)
    ]
    starts = {" of ".join(head): largest_start(columns[at].results) for at, head in zip(shown, heads, strict=True)}
    lines = {name: rise(trial) for name, trial in starts.items() if trial}
    is_scale = any(columns[at].run.environment.suite == "scale" for at in shown)
    legend = "Times depend on the machine, so compare them only between runs on the same one."
    legend += " ≤: the operator was not the bottleneck, and may be quicker. The last line is its own cost." * is_scale
    return Grid(
        "Scale" if is_scale else "Measurements", legend, "Behaviour", heads, table, chart("pods running", lines)
    )


def _figures(trials: Sequence[Trial], link: str) -> Entry:
    names = dict.fromkeys(name for trial in trials for name in trial.measurements)
    times = [name for name in names if measures.is_a_time(name)]
    verdict = next((each.verdict for each in trials if each.verdict != "pass"), "pass")
    mark = {"pass": "✓ ", "error": "! not judged\n"}.get(verdict, "✕ fails\n")
    text = mark + "\n".join(f"{measures.label(name)} {measures.amount(name, trials)}" for name in times)
    costs = ", ".join(words.format(measures.amount(name, trials)) for name, words in _COSTS.items() if name in names)
    return Entry(text.strip(), verdict, list(filter(None, (measures.bottlenecks(trials, *times), costs))), link)


def rise(trial: Trial) -> list[tuple[float, float]]:
    """Return the running pods against time, up to their peak."""
    points = trial.series.get(RUNNING, [])
    return points[: max(range(len(points)), key=lambda at: points[at][1], default=0) + 1]


def is_a_start(trial: Trial) -> bool:
    """A time is measured only if its step was met, so it holds even if a later step failed."""
    return {"created", "running", "pods"} <= trial.measurements.keys()


def largest_start(results: Iterable[Result]) -> Trial | None:
    """Find the trial that timed the start of the most pods in one job."""
    starts = (each for result in results if not result.is_invariant for each in result.trials if is_a_start(each))
    return max(starts, key=lambda each: each.measurements["pods"] / (each.measurements.get("jobs") or 1), default=None)


def grids(columns: Sequence[Column]) -> list[Grid]:
    return [each for each in (lifecycle(columns), faults(columns), measured(columns)) if each.rows]
