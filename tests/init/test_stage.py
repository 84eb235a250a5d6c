"""How long a stage waits for the jobs that it plays."""

import threading
from types import SimpleNamespace

from conformance.rehearsal.play import Play, Stage
from conformance.spec.dialect import load_dialect
from conformance.spec.dialect_checks import plain_job
from conformance.spec.timing import Timing


def test_an_operator_that_only_polls_is_waited_for_past_the_usual_patience():
    cluster = SimpleNamespace(connect=lambda: None, scripted_node=True, owned=True)
    options = SimpleNamespace(timing=Timing(eventually=0.01), workload_image="any", workload_user=None)
    stage = Stage(cluster, SimpleNamespace(death=lambda: None), options)
    play = Play(dialect := load_dialect("volcano-job"), plain_job(dialect), "any")
    play.history.append({"status": {"state": {"phase": "Running"}}})
    play.running, play.told = play.job, ["a pod"]
    threading.Timer(0.5, play.history.append, [{"status": {"state": {"phase": "Failed"}}}]).start()
    stage.await_ends([play], lambda each: "Failed" in dialect.states_of(each.job))
    assert play.news == {("status.state.phase", "Failed")}
