apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../process]
nameSuffix: -compute
labels:
  - pairs: { app.kubernetes.io/component: compute }
    includeSelectors: true
