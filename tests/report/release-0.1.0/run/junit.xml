<?xml version="1.0" encoding="utf-8"?>
<testsuites name="conformance" tests="3" failures="0" errors="0" skipped="0">
  <testsuite name="kubernetes-job v1.34.3" time="7.100" timestamp="2026-12-26T21:11:01+00:00" tests="3" failures="0" errors="0" skipped="0">
    <properties>
      <property name="operator" value="kubernetes-job" />
      <property name="operator_version" value="v1.34.3" />
      <property name="kubernetes_version" value="v1.34.3" />
      <property name="cluster" value="local" />
      <property name="node" value="scripted" />
      <property name="catalogue_version" value="58bec2ae812e" />
      <property name="harness_version" value="0.1.0" />
      <property name="defects" value="" />
      <property name="time_scale" value="1.0" />
    </properties>
    <testcase classname="job" name="ends" time="0.480" file="cases/ends.yaml" />
    <testcase classname="job" name="invariant/one-live-pod-per-replica" time="0.000" />
    <testcase classname="job" name="invariant/no-hot-loop" time="0.000" />
  </testsuite>
</testsuites>
