import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def imported():
    in_pods = set(ROOT.glob("fixtures/training/*.py"))  # the training image has what these need
    for path in {*ROOT.glob("conformance/**/*.py"), *ROOT.glob("fixtures/**/*.py")} - in_pods:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    declared = {canonical(re.match(r"[\w.-]+", each)[0]) for each in requirements}
    own = {"conformance", *(path.name for path in (ROOT / "fixtures").iterdir())}
    providers, foreign = packages_distributions(), set(imported()) - sys.stdlib_module_names - own
    assert "yaml" in foreign
    assert [name for name in foreign if declared.isdisjoint(map(canonical, providers[name]))] == []
