apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../process]
nameSuffix: -notifications
labels:
  - pairs: { app.kubernetes.io/component: notifications }
    includeSelectors: true
