# What every pod has: the token, no privileges, and a check that its program still answers.
- op: add
  path: /spec/template/spec/automountServiceAccountToken
  value: false
- op: add
  path: /spec/template/spec/enableServiceLinks
  value: false
- op: add
  path: /spec/template/spec/securityContext
  value:
    runAsNonRoot: true
    fsGroup: 1000
    seccompProfile: {type: RuntimeDefault}
- op: add
  path: /spec/template/spec/containers/0/securityContext
  value:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
- op: add
  path: /spec/template/spec/containers/0/env
  value:
    - name: KSTEP_TOKEN
      valueFrom:
        secretKeyRef: {name: kstep-token, key: token}
- op: add
  path: /spec/template/spec/containers/0/startupProbe
  value:
    exec: {command: [kstep-healthcheck]}
    periodSeconds: 2
    timeoutSeconds: 6
    failureThreshold: 300
- op: add
  path: /spec/template/spec/containers/0/livenessProbe
  value:
    exec: {command: [kstep-healthcheck]}
    periodSeconds: 10
    timeoutSeconds: 6
