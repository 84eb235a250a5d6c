# Known failures. They still run, and each has room for your reason and a link.
# `conformance baseline` updates this file and keeps what you write in it.
format: 1
known:
  - case: logs/kept-after-deadline
    dialect: job
    step: "always: the leader has a readable log with 'epoch 7 of 90'"
    reason: ''
    link: ''
passing:
  success/single-replica: [job]
