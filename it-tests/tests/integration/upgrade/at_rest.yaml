# What a release is given to store. It has every kind, and each field that feeds a stored digest.
apiVersion: temporal.simonemms.com/v1beta1
kind: Connection
metadata: {name: temporal}
spec: {address: "127.0.0.1:17233", ownerScope: prod-eu}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: Connection
metadata: {name: secure}
spec: {address: "127.0.0.1:17234", credentialsSecretRef: {name: keys}}
---
apiVersion: temporal.io/v1alpha1
kind: Connection
metadata: {name: workers}
spec: {hostPort: "127.0.0.1:17233"}
---
apiVersion: temporal.io/v1alpha1
kind: TemporalConnection
metadata: {name: older}
spec: {hostPort: "127.0.0.1:17233"}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: Namespace
metadata: {name: orders}
spec: {connectionRef: {name: temporal}, retention: 7d, data: {team: shop}}
---
# The server has this one already, so it is adopted.
apiVersion: temporal.simonemms.com/v1beta1
kind: Namespace
metadata: {name: default}
spec: {connectionRef: {name: temporal}}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: SearchAttribute
metadata: {name: customer-id}
spec: {connectionRef: {name: temporal}, namespaceRef: {name: orders}, name: CustomerId, type: Keyword}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: NexusEndpoint
metadata: {name: orders-api}
spec:
  connectionRef: {name: temporal}
  namespaceRef: {name: orders}
  name: orders-api
  taskQueue: orders-nexus
  description: Places and tracks orders.
---
apiVersion: temporal.simonemms.com/v1beta1
kind: Schedule
metadata: {name: report}
spec:
  connectionRef: {name: temporal}
  namespaceRef: {name: orders}
  scheduleId: report
  schedule: {cron: ["30 2 1 1 *"], timeZone: Europe/London, jitter: 1m}
  state: {paused: true}
  memo: {team: '"shop"'}
  action:
    workflow: {type: OrderReport, taskQueue: reports, input: ['{"days": 1}']}
---
apiVersion: temporal.io/v1alpha1
kind: WorkerDeployment
metadata: {name: orders}
spec:
  replicas: 1
  workerOptions: {connectionRef: {name: workers}, temporalNamespace: orders}
  rollout: {strategy: AllAtOnce}
  template:
    metadata: {labels: {team: shop}}
    spec:
      containers:
        - name: worker
          image: localhost/orders:v1
          env: [{name: REGION, value: eu}]
          ports: [{containerPort: 9090}]
          resources: {limits: {cpu: "0.5"}}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
---
apiVersion: temporal.io/v1alpha1
kind: WorkerResourceTemplate
metadata: {name: hpa}
spec:
  workerDeploymentRef: {name: orders}
  template:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {scaleTargetRef: {}, minReplicas: 1, maxReplicas: 3}
---
apiVersion: temporal.io/v1alpha1
kind: WorkerResourceTemplate
metadata: {name: pdb}
spec:
  workerDeploymentRef: {name: orders}
  template:
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    spec: {selector: {matchLabels: {}}, maxUnavailable: 1}
---
apiVersion: temporal.io/v1alpha1
kind: TemporalWorkerDeployment
metadata: {name: billing}
spec:
  workerOptions: {connectionRef: {name: secure}, temporalNamespace: default}
  rollout: {strategy: AllAtOnce}
  deployment:
    replicas: 1
    revisionHistoryLimit: 2
    template:
      spec:
        containers:
          - name: worker
            image: localhost/orders:v1
            env: [{name: TASK_QUEUE, value: billing}]
          - name: exporter
            image: localhost/exporter:1
            env: [{name: TEMPORAL_API_KEY, valueFrom: {secretKeyRef: {name: keys, key: narrow}}}]
---
apiVersion: temporal.io/v1alpha1
kind: WorkerPool
metadata: {name: files}
spec:
  replicas: 2
  workerOptions: {connectionRef: {name: secure}, temporalNamespace: orders}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  template:
    spec:
      containers:
        - name: worker
          image: localhost/files:v1
          volumeMounts: [{name: scratch, mountPath: /scratch}]
        - name: exporter
          image: localhost/exporter:1
          env: [{name: TEMPORAL_API_KEY, valueFrom: {secretKeyRef: {name: keys, key: narrow}}}]
  volumeClaimTemplates:
    - metadata: {name: scratch}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
