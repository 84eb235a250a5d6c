# A PyTorchJob that keeps losing its checkpoint, even if its ranks start again within their containers.
name: pytorchjob
extends: pytorchjob
verifiedOn: [training-operator v1.9.4]
training:
  env:
    CHECKPOINTS: /tmp/own$( (while sleep 0.5; do rm -f /tmp/own/checkpoint; done) > /dev/null 2>&1 & )
