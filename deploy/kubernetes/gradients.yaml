apiVersion: apps/v1
kind: Deployment
metadata:
  name: kstep-gradient
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: gradient}
  template:
    metadata:
      labels: {app.kubernetes.io/component: gradient}
    spec:
      containers:
        - name: gradient
          image: kstep
          command:
            - learner
            - --join=kstep-learner:7070
            - --learner_timeout=inf
            - --threads=1
            - --metrics_listen=127.0.0.1:9090
          resources:
            requests: {cpu: "1", memory: 128Mi}
