apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../process]
nameSuffix: -capacity
labels:
  - pairs: { app.kubernetes.io/component: capacity }
    includeSelectors: true
