listen: ":4000"
admin_listen: ":9090"
gateway_url: http://rungraph-gateway/graphql
public_url: https://rungraph.example.com
log:
  format: json
server:
  # Long enough for the cluster to stop sending requests to a pod that is shutting down.
  drain_delay: 5s
auth:
  key_file: /etc/rungraph/key/signing.key
