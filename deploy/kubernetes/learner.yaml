apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: kstep-runs
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: kstep-learner
spec:
  selector: {app.kubernetes.io/component: learner}
  # There is one learner, and a short run could end before a probe had seen it.
  publishNotReadyAddresses: true
  ports:
    - {name: grpc, port: 7070}
---
# A Job, because training ends. A learner that is started again resumes from the volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: kstep-learner
spec:
  backoffLimit: 20
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      # A mistyped flag would only fail again.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  template:
    metadata:
      labels: {app.kubernetes.io/component: learner}
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 60
      containers:
        - name: learner
          image: kstep
          command:
            - sh
            - /settings/learn.sh
            - --actors=0
            - --listen=0.0.0.0:7070
            - --metrics_listen=127.0.0.1:9090
          ports:
            - {name: grpc, containerPort: 7070}
          readinessProbe:
            tcpSocket: {port: 7070}
          resources:
            requests: {cpu: "1", memory: 1Gi}
          volumeMounts:
            - {name: runs, mountPath: /runs}
            - {name: settings, mountPath: /settings, readOnly: true}
      volumes:
        - name: runs
          persistentVolumeClaim: {claimName: kstep-runs}
        - name: settings
          configMap: {name: kstep-settings}
