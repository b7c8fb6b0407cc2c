#!/bin/bash
# Usage: fetch.sh FOLDER [KUBECTL_FLAG...]
# Copies every run on the claim kstep-runs into FOLDER. A finished pod cannot be copied from, so this
# starts another for a moment: beside the learner if one is running, since only one node can mount
# the claim.
set -euo pipefail
folder=${1:?give the folder to copy the runs into}
shift
kubectl=(kubectl "$@")

image=$("${kubectl[@]}" get deployment kstep-actor -o 'jsonpath={..containers[0].image}')
node=$("${kubectl[@]}" get pods -l app.kubernetes.io/name=kstep,app.kubernetes.io/component=learner \
  --field-selector=status.phase=Running -o 'jsonpath={.items[*].spec.nodeName}')
pod=$("${kubectl[@]}" create -o name -f - <<END
apiVersion: v1
kind: Pod
metadata: {generateName: kstep-fetch-}
spec:
  nodeName: "$node"
  restartPolicy: Never
  terminationGracePeriodSeconds: 0
  automountServiceAccountToken: false
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: fetch
      image: "$image"
      command: [sleep, "3600"]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: runs, mountPath: /runs, readOnly: true}]
  volumes: [{name: runs, persistentVolumeClaim: {claimName: kstep-runs}}]
END
)
trap '"${kubectl[@]}" delete "$pod" --wait=false >/dev/null' EXIT
"${kubectl[@]}" wait "$pod" --for=condition=Ready --timeout=5m >/dev/null
mkdir -p "$folder"
# tar gives 1 if a file changed as it was read, as those of a running learner do.
"${kubectl[@]}" exec "$pod" -- sh -c 'tar -c -C /runs --exclude=lost+found --exclude=learner.lock . || [ $? = 1 ]' |
  tar -x -v --no-same-owner --no-overwrite-dir -C "$folder" | sed -n "s|^\./\(.*model\.kstep\)$|\1|p" |
  while read -r model; do echo "$folder/$model"; done
