apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../process]
nameSuffix: -runs
labels:
  - pairs: { app.kubernetes.io/component: runs }
    includeSelectors: true
