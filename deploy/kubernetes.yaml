# Three nodes on your PostgreSQL and your S3 bucket. docs/deployment.md has the two Secrets that they need.
# Each node keeps its checkpoints on a volume of its own, so no shared file system is needed.

apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: lobster
spec:
  serviceName: lobster-nodes
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: lobster}
  template:
    metadata:
      labels: {app: lobster}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 70 # the notice, the drain, and 15 s to close
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: lobster}
      containers:
        - name: lobster
          image: registry.example.com/lobster:0.1.0
          args: [serve, --host, 0.0.0.0, --notice, "10", --drain, "40"]
          envFrom:
            - secretRef: {name: lobster}
          env:
            - {name: LOBSTER_MASTER_KEY_FILE, value: /keys/master.key}
            - {name: FORWARDED_ALLOW_IPS, value: 127.0.0.1} # make this the addresses of your ingress
            - {name: TZ, value: UTC}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe: # the first start of a release may rebuild the views
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 1800
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: keys, mountPath: /keys, readOnly: true}
            - {name: scratch, mountPath: /tmp}
            - {name: memory, mountPath: /dev/shm} # LibreOffice works there
      volumes:
        - name: keys
          secret: {secretName: lobster-master-key, defaultMode: 288} # 0440
        - name: scratch
          emptyDir: {} # large files pass through it unencrypted: use encrypted disks, or medium: Memory
        - name: memory
          emptyDir: {medium: Memory, sizeLimit: 512Mi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: lobster
spec:
  selector: {app: lobster}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: lobster-nodes # for Prometheus, which asks each node
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: lobster}
  ports:
    - {name: http, port: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lobster
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: lobster}
