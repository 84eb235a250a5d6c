"""The Kubernetes API client: requests, credentials, watches and waiting."""
