# Every name that starts with "my-" is a reference, or what one refers to.
{apiVersion: v1, kind: ServiceAccount, metadata: {name: my-account}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: my-disk}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: my-priority}}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: Connection
metadata: {name: my-service}
spec: {credentialsSecretRef: {name: my-secret}, codec: {authSecretRef: {name: my-secret}}}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: Namespace
metadata: {name: orders}
spec: {connectionRef: {name: my-service}}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: SearchAttribute
metadata: {name: my-object}
spec: {connectionRef: {name: my-service}, namespaceRef: {name: orders}}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: NexusEndpoint
metadata: {name: my-object}
spec: {connectionRef: {name: my-service}, namespaceRef: {name: orders}}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: Schedule
metadata: {name: my-object}
spec: {connectionRef: {name: my-service}, namespaceRef: {name: orders}}
---
apiVersion: temporal.simonemms.com/v1beta1
kind: TaskQueue
metadata: {name: my-object}
spec: {connectionRef: {name: my-service}, namespaceRef: {name: orders}}
---
apiVersion: temporal.io/v1alpha1
kind: Connection
metadata: {name: my-connection}
spec: {apiKeySecretRef: {name: my-secret}}
---
apiVersion: temporal.io/v1alpha1
kind: TemporalConnection
metadata: {name: my-older}
spec: {mutualTLSSecretRef: {name: my-secret}}
---
apiVersion: temporal.io/v1alpha1
kind: ClusterConnection
metadata: {name: my-shared}
spec: {tls: {caCertSecretRef: {name: my-secret}}}
---
apiVersion: temporal.io/v1alpha1
kind: WorkerDeployment
metadata: {name: my-worker}
spec:
  workerOptions: {connectionRef: {name: my-connection}, codec: {authSecretRef: {name: my-secret}}}
  versionedConfigMaps: [my-config]
  rollout:
    gate: {inputFrom: {configMapKeyRef: {name: my-config}}}
    steps:
      - gate: {inputFrom: {secretKeyRef: {name: my-secret}}}
  template: &pod
    spec:
      serviceAccountName: my-account
      priorityClassName: my-priority
      imagePullSecrets: [{name: my-secret}]
      containers: &containers
        - name: worker
          envFrom: [{configMapRef: {name: my-config}}, {secretRef: {name: my-secret}}]
          env:
            - {name: A, valueFrom: {configMapKeyRef: {name: my-config}}}
            - {name: B, valueFrom: {secretKeyRef: {name: my-secret}}}
      initContainers: *containers
      volumes:
        - {name: a, configMap: {name: my-config}}
        - {name: b, secret: {secretName: my-secret}}
        - {name: c, projected: {sources: [{configMap: {name: my-config}}, {secret: {name: my-secret}}]}}
        - {name: d, csi: {nodePublishSecretRef: {name: my-secret}}}
        - {name: e, persistentVolumeClaim: {claimName: my-disk}}
  deployment: {template: *pod}
  workerGroups: [{name: group, deployment: {template: *pod}}]
---
apiVersion: temporal.io/v1alpha1
kind: TemporalWorkerDeployment
metadata: {name: my-older-worker}
spec:
  workerOptions: {connectionRef: {name: my-older}}
  template: {spec: {serviceAccountName: my-account}}
---
apiVersion: temporal.io/v1alpha1
kind: WorkerPool
metadata: {name: my-pool}
spec:
  workerOptions: {connectionRef: {objectRef: {kind: ClusterConnection, name: my-shared}}}
  template: {spec: {volumes: [{name: a, configMap: {name: my-config}}]}}
---
apiVersion: temporal.io/v1alpha1
kind: WorkerResourceTemplate
metadata: {name: my-template}
spec:
  workerDeploymentRef: {name: my-worker}
  temporalWorkerDeploymentRef: {name: my-older-worker}
