apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../process]
nameSuffix: -rollouts
labels:
  - pairs: { app.kubernetes.io/component: rollouts }
    includeSelectors: true
