"""Lifecycle conformance tests for Kubernetes training operators."""
