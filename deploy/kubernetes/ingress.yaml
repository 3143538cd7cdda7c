apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: rungraph
spec:
  tls:
    - hosts: [rungraph.example.com]
      secretName: rungraph-tls
  rules:
    - host: rungraph.example.com
      http:
        paths:
          - path: /webhooks
            pathType: Prefix
            backend:
              service: { name: rungraph-pipelines, port: { name: http } }
          - path: /mcp
            pathType: Prefix
            backend:
              service: { name: rungraph-tools, port: { name: http } }
          - path: /.well-known/oauth-protected-resource
            pathType: ImplementationSpecific
            backend:
              service: { name: rungraph-tools, port: { name: http } }
          - path: /
            pathType: Prefix
            backend:
              service: { name: rungraph-gateway, port: { name: http } }
