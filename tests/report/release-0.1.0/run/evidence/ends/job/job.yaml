apiVersion: batch/v1
kind: Job
metadata:
  name: train-1
spec:
  template:
    spec:
      containers:
      - name: main
        image: busybox:1.37
        imagePullPolicy: IfNotPresent
        command:
        - sh
        - -c
        - 'state=/conformance/$$0

          echo >> "$$state.attempts"

          attempt=$$(wc -l < "$$state.attempts")

          if [ "$$CONFORMANCE_ON_TERM" = ignore ]; then trap '''' TERM; else trap
          ''exit "$$CONFORMANCE_ON_TERM"'' TERM; fi

          [ -z "$$CONFORMANCE_PRINT" ] || printf ''%s\n'' "$$CONFORMANCE_PRINT"

          set -- $$CONFORMANCE_SCRIPT

          while [ "$$attempt" -gt 1 ] && [ $$# -gt 1 ]; do shift; attempt=$$((attempt
          - 1)); done

          [ "$$1" = wait ] || exit "$$1"

          until [ -s "$$state.exit" ]; do sleep 0.2; done

          read -r code < "$$state.exit"

          rm "$$state.exit"

          exit "$$code"

          '
        - main
        env:
        - name: CONFORMANCE_SCRIPT
          value: wait
        - name: CONFORMANCE_ON_TERM
          value: '143'
        - name: CONFORMANCE_PRINT
          value: hello
        - name: CONFORMANCE_ROLE
          value: leader
        volumeMounts:
        - name: conformance
          mountPath: /conformance
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
      volumes:
      - name: conformance
        emptyDir:
          sizeLimit: 1Mi
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 3
      restartPolicy: Never
  parallelism: 1
  completions: 1
  backoffLimit: 0
