apiVersion: apps/v1
kind: Deployment
metadata:
  name: rungraph
spec:
  template:
    spec:
      # Composed from the image, so that the supergraph always matches the release.
      initContainers:
        - name: compose
          image: rungraph
          args:
            - compose
            - --output=/var/run/rungraph/supergraph.graphql
            - --url=capacity=http://rungraph-capacity/graphql
            - --url=compute=http://rungraph-compute/graphql
            - --url=tools=http://rungraph-tools/graphql
            - --url=pipelines=http://rungraph-pipelines/graphql
            - --url=rollouts=http://rungraph-rollouts/graphql
            - --url=runs=http://rungraph-runs/graphql
            - --url=notifications=http://rungraph-notifications/graphql
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: supergraph, mountPath: /var/run/rungraph }
      containers:
        - name: rungraph
          args: [gateway, --web, --supergraph=/var/run/rungraph/supergraph.graphql]
          env:
            - name: RUNGRAPH_DB
              $patch: delete
          volumeMounts:
            - { name: supergraph, mountPath: /var/run/rungraph, readOnly: true }
      volumes:
        - name: supergraph
          emptyDir: {}
