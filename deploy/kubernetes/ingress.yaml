apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: rungraph
  # For ingress-nginx. Another controller needs its own form of each.
  annotations:
    # Above limits.webhook_body_bytes. The default of 1 MB would cut large webhooks off.
    nginx.ingress.kubernetes.io/proxy-body-size: 26m
    # Subscriptions and tool calls that wait for approval stay open.
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
spec:
  ingressClassName: nginx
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
