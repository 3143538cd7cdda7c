apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../process]
nameSuffix: -pipelines
labels:
  - pairs: { app.kubernetes.io/component: pipelines }
    includeSelectors: true
