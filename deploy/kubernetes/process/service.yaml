apiVersion: v1
kind: Service
metadata:
  name: rungraph
spec:
  selector:
    app.kubernetes.io/name: rungraph
  ports:
    - { name: http, port: 80, targetPort: http }
