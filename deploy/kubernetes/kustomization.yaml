# The gateway and the subgraphs, two replicas each. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - gateway
  - subgraphs/capacity
  - subgraphs/compute
  - subgraphs/tools
  - subgraphs/pipelines
  - subgraphs/rollouts
  - subgraphs/runs
  - subgraphs/notifications
  - ingress.yaml
images:
  - name: rungraph
    newName: registry.example.com/rungraph
    newTag: replace-me
configMapGenerator:
  - name: rungraph-config
    files:
      - rungraph.yaml
