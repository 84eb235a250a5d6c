"""What a run changes in all the manifests that it installs."""

from conformance.operator.install import ease_probes, spare_own_pods


def test_a_webhook_on_pods_spares_the_namespace_of_its_own_server():
    def webhook(resource, namespace):
        service = {"service": {"namespace": namespace}}
        return {"clientConfig": service, "rules": [{"resources": [resource]}], "namespaceSelector": dict(opt_in)}

    opt_in = {"matchLabels": {"inject": "yes"}}
    webhooks = [webhook("pods", "home"), webhook("experiments", "home"), webhook("pods", "elsewhere")]
    spare_own_pods([{"kind": "MutatingWebhookConfiguration", "webhooks": webhooks}], "home")
    spared = {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["home"]}]}
    assert [each["namespaceSelector"] for each in webhooks] == [opt_in | spared, opt_in, opt_in]


def test_probes_get_more_time_and_never_less():
    container = {"livenessProbe": {"periodSeconds": 5}, "startupProbe": {"timeoutSeconds": 60}}
    ease_probes([{"kind": "Deployment", "spec": {"template": {"spec": {"containers": [container]}}}}])
    assert container == {
        "livenessProbe": {"periodSeconds": 5, "timeoutSeconds": 20},
        "startupProbe": {"timeoutSeconds": 60},
    }
