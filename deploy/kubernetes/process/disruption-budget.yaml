apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rungraph
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: rungraph
