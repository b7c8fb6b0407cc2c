# Headless, so that the name gives every pod's address and actors spread their calls over them.
apiVersion: v1
kind: Service
metadata:
  name: kstep-oracle
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: oracle}
  ports:
    - {name: grpc, port: 7071}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kstep-oracle
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: oracle}
  template:
    metadata:
      labels: {app.kubernetes.io/component: oracle}
    spec:
      containers:
        - name: oracle
          image: kstep
          command:
            - oracle_service
            - --listen=0.0.0.0:7071
            - --learner=kstep-learner:7070
            - --learner_timeout=inf
            - --screen_threads=1
            - --metrics_listen=127.0.0.1:9090
          ports:
            - {name: grpc, containerPort: 7071}
          # Kubernetes' gRPC probe cannot speak TLS.
          readinessProbe:
            tcpSocket: {port: 7071}
            periodSeconds: 2
          resources:
            requests: {cpu: "1", memory: 128Mi}
