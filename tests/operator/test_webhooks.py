from conformance.operator.component import WebhookServer
from conformance.spec.operator import Webhooks


def test_only_pod_webhooks_get_the_pod_selector_and_their_own_is_kept(tmp_path):
    own = {"matchExpressions": [{"key": "own", "operator": "Exists"}]}
    webhooks = [
        {"clientConfig": {"service": {"path": "/pods"}}, "rules": [{"resources": ["pods"]}], "objectSelector": own},
        {"clientConfig": {"url": "https://webhook.example.com/jobs"}, "rules": [{"resources": ["widgets"]}]},
    ]
    server = WebhookServer("127.0.0.1", tmp_path / "certs")
    configuration = {"metadata": {"name": "hooks"}, "webhooks": webhooks}
    redirected = server.redirect(configuration, Webhooks(files=["x"], podLabel="job"), "run", None)
    pods, widgets = redirected["webhooks"]
    assert redirected["metadata"] == {"name": "training-conformance-run-hooks"}
    assert [each["key"] for each in pods["objectSelector"]["matchExpressions"]] == ["own", "job"]
    assert "objectSelector" not in widgets
    assert widgets["clientConfig"]["url"] == f"https://127.0.0.1:{server.port}/jobs"
