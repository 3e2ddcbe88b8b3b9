# A worker that never polls, its template and a pool, each with fields that the test removes.
apiVersion: temporal.io/v1alpha1
kind: TemporalConnection
metadata: {name: workers}
spec: {hostPort: ADDRESS}
---
apiVersion: temporal.io/v1alpha1
kind: WorkerDeployment
metadata: {name: idle}
spec:
  replicas: 1
  workerOptions: {connectionRef: {name: workers}, temporalNamespace: default}
  rollout: {strategy: AllAtOnce}
  template: {spec: {containers: [{name: worker, image: 'localhost/idle:1'}]}}
---
apiVersion: temporal.io/v1alpha1
kind: WorkerResourceTemplate
metadata: {name: budget}
spec:
  workerDeploymentRef: {name: idle}
  template:
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    spec: {selector: {}, maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow}
---
apiVersion: temporal.io/v1alpha1
kind: WorkerPool
metadata: {name: files}
spec:
  workerOptions: {connectionRef: {name: workers}, temporalNamespace: default}
  template:
    spec:
      containers:
        - {name: worker, image: 'localhost/files:v1', livenessProbe: {tcpSocket: {port: 80}}}
        - {name: sidecar, image: 'localhost/proxy:1'}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  volumeClaimTemplates:
    - metadata: {name: scratch}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
