"""The made-up operator of docs/dialects.md. A job named `poison` gets a finalizer, and crashes it."""

import sys
import time
from contextlib import suppress

from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH, ApiError

CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "bakejobs.kitchen.example"},
    "spec": {
        "group": "kitchen.example",
        "scope": "Namespaced",
        "names": {"kind": "BakeJob", "plural": "bakejobs"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
            }
        ],
    },
}


def reconcile(api, job, pods):
    metadata, stage = job["metadata"], job.get("status", {}).get("stage")
    path = f"/apis/kitchen.example/v1/namespaces/{metadata['namespace']}/bakejobs/{metadata['name']}"
    if metadata["name"] == "poison":
        api.call("PATCH", path, {"metadata": {"finalizers": ["kitchen.example/oven"]}}, content_type=MERGE_PATCH)
        sys.exit("panic: the oven exploded")
    if stage in ("Done", "Burnt"):
        return
    owner = {"apiVersion": job["apiVersion"], "kind": "BakeJob", "name": metadata["name"], "uid": metadata["uid"]}
    mine = [pod for pod in pods if owner in pod["metadata"].get("ownerReferences", [])]
    for index in range(len(mine), job["spec"]["ovens"]):
        pod = {**job["spec"]["recipe"], "metadata": {"name": f"{metadata['name']}-{index}", "ownerReferences": [owner]}}
        api.call("POST", f"/api/v1/namespaces/{metadata['namespace']}/pods", pod)
    phases = {pod["status"]["phase"] for pod in mine}
    wanted = "Burnt" if "Failed" in phases else "Done" if phases == {"Succeeded"} else "Baking"
    if wanted != stage:
        api.call("PATCH", path, {"status": {"stage": wanted}}, content_type=MERGE_PATCH)


if __name__ == "__main__":
    api = Api(sys.argv[1])
    while True:
        with suppress(ApiError):
            pods = api.get("/api/v1/pods")["items"]
            for job in api.get("/apis/kitchen.example/v1/bakejobs")["items"]:
                with suppress(ApiError):
                    reconcile(api, job, pods)
        time.sleep(0.3)
