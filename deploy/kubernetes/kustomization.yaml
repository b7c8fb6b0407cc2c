# A training cluster on Kubernetes. See docs/clusters.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [learner.yaml, actors.yaml, oracles.yaml, gradients.yaml]
components: []  # [tls] for a certificate of your own.
labels:
  - pairs: {app.kubernetes.io/name: kstep}
    includeSelectors: true
configMapGenerator:
  - name: kstep-settings
    files: [settings.flags, learn.sh]
images:
  - name: kstep
    newName: kstep  # Your registry's name for the image of deploy/Dockerfile.
    newTag: local
patches:
  - path: pod.yaml
    target: {kind: Deployment|Job}
