# Two replicas in front of a store in the cluster. Set the image and the upstream.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sniffgate
data:
  sniffgate.toml: |
    admin = "0.0.0.0:9090"

    [[listener]]
    address = "0.0.0.0:8080"

    [[route]]
    upstream = "http://minio:9000"

    # 128 MiB for two workers (docs/production.md), 2,048 stalled transfers of 269 KiB (docs/performance.md),
    # and 4,096 clients that each hold a body's last 72 KiB, come to less than the 1 GiB below. If clients
    # upload over HTTP/2, add 256 KiB for each upload that may have to wait for the store. The kernel's
    # socket buffers come on top, and count towards the pod's limit.
    [limits]
    connections = 4096
    origin_connections = 1024

    [timeouts]
    # Time for the pod to leave the Service's endpoints before it stops listening.
    drain_delay = "5s"

    [log]
    format = "json"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sniffgate
spec:
  replicas: 2
  selector:
    matchLabels: {app: sniffgate}
  template:
    metadata:
      labels: {app: sniffgate}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      containers:
        - name: sniffgate
          image: sniffgate:0.3.0
          args: [serve, --config, /etc/sniffgate/sniffgate.toml]
          ports:
            - {name: http, containerPort: 8080}
            - {name: admin, containerPort: 9090}
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
          # The number of workers follows the CPU limit.
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: config, mountPath: /etc/sniffgate, readOnly: true}
      volumes:
        - name: config
          configMap: {name: sniffgate}
---
apiVersion: v1
kind: Service
metadata:
  name: sniffgate
spec:
  selector: {app: sniffgate}
  ports:
    - {name: http, port: 80, targetPort: http}
