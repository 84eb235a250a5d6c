import copy
import itertools

from conformance.explore.exploration import surveyed
from conformance.explore.generate import scenarios
from conformance.explore.profile import profile_of
from conformance.explore.rules import ingredients
from conformance.kube.rest import ApiError
from conformance.spec.dialect import load_dialect

PROFILE = profile_of(load_dialect("pytorchjob"))


class OldApi:
    """Prunes as the schema of a version with no suspension and no elastic policy does."""

    def path_of(self, *_):
        return "/jobs"

    def call(self, method, path, job, query):
        assert query == {"dryRun": "All"}
        stored = copy.deepcopy(job)
        stored["spec"].pop("elasticPolicy", None)
        stored["spec"].get("runPolicy", {}).pop("suspend", None)
        return stored


class RefusingApi(OldApi):
    def call(self, *_):
        raise ApiError("POST /jobs", 400, "no")


def tried(profile):
    return set().union(*map(ingredients, itertools.islice(scenarios([profile], 1), 60)))


def test_no_scenario_uses_what_the_installed_version_drops():
    newer = {"suspend", "born-suspended", "elastic"}
    assert newer < tried(PROFILE)
    left = tried(surveyed(PROFILE, OldApi(), "home"))
    assert (left & newer, {"ttl", "backoff-limit"} <= left) == (set(), True)


def test_a_refused_dry_run_takes_nothing_away():
    assert surveyed(PROFILE, RefusingApi(), "home") == PROFILE
