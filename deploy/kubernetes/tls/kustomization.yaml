# TLS with the certificate in the secret kstep-tls, which must be for the name "kstep".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/volumes, value: []}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts, value: []}
      - {op: add, path: /spec/template/spec/containers/0/command/-, value: --tls_ca=/tls/tls.crt}
      - {op: add, path: /spec/template/spec/containers/0/command/-, value: --tls_server_name=kstep}
  - target: {kind: Deployment|Job, name: kstep-oracle|kstep-learner}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/command/-, value: --tls_cert=/tls/tls.crt}
      - {op: add, path: /spec/template/spec/containers/0/command/-, value: --tls_key=/tls/tls.key}
  - target: {kind: Deployment|Job}
    patch: |
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: tls, secret: {secretName: kstep-tls}}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: tls, mountPath: /tls, readOnly: true}
