apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../process]
nameSuffix: -tools
labels:
  - pairs: { app.kubernetes.io/component: tools }
    includeSelectors: true
