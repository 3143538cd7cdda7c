apiVersion: apps/v1
kind: Deployment
metadata:
  name: rungraph
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      app.kubernetes.io/name: rungraph
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rungraph
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      # More than server.drain_delay and server.drain_timeout together.
      terminationGracePeriodSeconds: 35
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: rungraph
          image: rungraph
          args: [subgraph, $(COMPONENT)]
          env:
            - name: COMPONENT
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['app.kubernetes.io/component']" }
            - name: RUNGRAPH_CONFIG
              value: /etc/rungraph/config/rungraph.yaml
            - name: RUNGRAPH_DB
              valueFrom:
                secretKeyRef: { name: rungraph-database, key: url }
          ports:
            - { name: http, containerPort: 4000 }
            - { name: admin, containerPort: 9090 }
          # A process migrates before it listens, and an index on a large table takes a while.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 3
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/rungraph/config, readOnly: true }
            - { name: key, mountPath: /etc/rungraph/key, readOnly: true }
      volumes:
        - name: config
          configMap: { name: rungraph-config }
        - name: key
          secret: { secretName: rungraph-key, defaultMode: 288 } # 0440
