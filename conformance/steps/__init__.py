"""The actions of a case, one module a verb. They load with every case, so they import no Kubernetes client."""
