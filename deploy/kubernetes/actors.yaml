apiVersion: apps/v1
kind: Deployment
metadata:
  name: kstep-actor
spec:
  replicas: 4
  selector:
    matchLabels: {app.kubernetes.io/component: actor}
  template:
    metadata:
      labels: {app.kubernetes.io/component: actor}
    spec:
      containers:
        - name: actor
          image: kstep
          command:
            - actor
            - --learner=kstep-learner:7070
            - --learner_timeout=inf
            - --oracle=kstep-oracle:7071
            - --metrics_listen=127.0.0.1:9090
          resources:
            requests: {cpu: "1", memory: 128Mi}
