# Tells Kustomize which fields of our kinds name another resource. See docs/kustomize.md.
nameReference:
  - kind: Connection
    group: temporal.simonemms.com
    fieldSpecs:
      - {group: temporal.simonemms.com, path: spec/connectionRef/name}
  - kind: Namespace
    group: temporal.simonemms.com
    fieldSpecs:
      - {group: temporal.simonemms.com, path: spec/namespaceRef/name}
  - kind: Connection
    group: temporal.io
    fieldSpecs:
      - {group: temporal.io, path: spec/workerOptions/connectionRef/name}
      - {group: temporal.io, path: spec/workerOptions/connectionRef/objectRef/name}
  - kind: TemporalConnection
    group: temporal.io
    fieldSpecs:
      - {group: temporal.io, path: spec/workerOptions/connectionRef/name}
  - kind: ClusterConnection
    group: temporal.io
    fieldSpecs:
      - {group: temporal.io, path: spec/workerOptions/connectionRef/objectRef/name}
  - kind: WorkerDeployment
    group: temporal.io
    fieldSpecs:
      - {group: temporal.io, path: spec/workerDeploymentRef/name}
  - kind: TemporalWorkerDeployment
    group: temporal.io
    fieldSpecs:
      - {group: temporal.io, path: spec/temporalWorkerDeploymentRef/name}
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - {group: temporal.io, path: spec/versionedConfigMaps}
      - {group: temporal.io, path: spec/rollout/gate/inputFrom/configMapKeyRef/name}
      - {group: temporal.io, path: spec/rollout/steps/gate/inputFrom/configMapKeyRef/name}
      - {group: temporal.io, path: spec/template/spec/containers/env/valueFrom/configMapKeyRef/name}
      - {group: temporal.io, path: spec/template/spec/containers/envFrom/configMapRef/name}
      - {group: temporal.io, path: spec/template/spec/initContainers/env/valueFrom/configMapKeyRef/name}
      - {group: temporal.io, path: spec/template/spec/initContainers/envFrom/configMapRef/name}
      - {group: temporal.io, path: spec/template/spec/volumes/configMap/name}
      - {group: temporal.io, path: spec/template/spec/volumes/projected/sources/configMap/name}
      - {group: temporal.io, path: spec/deployment/template/spec/containers/env/valueFrom/configMapKeyRef/name}
      - {group: temporal.io, path: spec/deployment/template/spec/containers/envFrom/configMapRef/name}
      - {group: temporal.io, path: spec/deployment/template/spec/initContainers/env/valueFrom/configMapKeyRef/name}
      - {group: temporal.io, path: spec/deployment/template/spec/initContainers/envFrom/configMapRef/name}
      - {group: temporal.io, path: spec/deployment/template/spec/volumes/configMap/name}
      - {group: temporal.io, path: spec/deployment/template/spec/volumes/projected/sources/configMap/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/containers/env/valueFrom/configMapKeyRef/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/containers/envFrom/configMapRef/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/initContainers/env/valueFrom/configMapKeyRef/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/initContainers/envFrom/configMapRef/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/volumes/configMap/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/volumes/projected/sources/configMap/name}
  - kind: Secret
    version: v1
    fieldSpecs:
      - {group: temporal.simonemms.com, path: spec/credentialsSecretRef/name}
      - {group: temporal.simonemms.com, path: spec/codec/authSecretRef/name}
      - {group: temporal.io, path: spec/workerOptions/codec/authSecretRef/name}
      - {group: temporal.io, path: spec/apiKeySecretRef/name}
      - {group: temporal.io, path: spec/mutualTLSSecretRef/name}
      - {group: temporal.io, path: spec/tls/caCertSecretRef/name}
      - {group: temporal.io, path: spec/rollout/gate/inputFrom/secretKeyRef/name}
      - {group: temporal.io, path: spec/rollout/steps/gate/inputFrom/secretKeyRef/name}
      - {group: temporal.io, path: spec/template/spec/containers/env/valueFrom/secretKeyRef/name}
      - {group: temporal.io, path: spec/template/spec/containers/envFrom/secretRef/name}
      - {group: temporal.io, path: spec/template/spec/initContainers/env/valueFrom/secretKeyRef/name}
      - {group: temporal.io, path: spec/template/spec/initContainers/envFrom/secretRef/name}
      - {group: temporal.io, path: spec/template/spec/imagePullSecrets/name}
      - {group: temporal.io, path: spec/template/spec/volumes/secret/secretName}
      - {group: temporal.io, path: spec/template/spec/volumes/projected/sources/secret/name}
      - {group: temporal.io, path: spec/template/spec/volumes/csi/nodePublishSecretRef/name}
      - {group: temporal.io, path: spec/deployment/template/spec/containers/env/valueFrom/secretKeyRef/name}
      - {group: temporal.io, path: spec/deployment/template/spec/containers/envFrom/secretRef/name}
      - {group: temporal.io, path: spec/deployment/template/spec/initContainers/env/valueFrom/secretKeyRef/name}
      - {group: temporal.io, path: spec/deployment/template/spec/initContainers/envFrom/secretRef/name}
      - {group: temporal.io, path: spec/deployment/template/spec/imagePullSecrets/name}
      - {group: temporal.io, path: spec/deployment/template/spec/volumes/secret/secretName}
      - {group: temporal.io, path: spec/deployment/template/spec/volumes/projected/sources/secret/name}
      - {group: temporal.io, path: spec/deployment/template/spec/volumes/csi/nodePublishSecretRef/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/containers/env/valueFrom/secretKeyRef/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/containers/envFrom/secretRef/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/initContainers/env/valueFrom/secretKeyRef/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/initContainers/envFrom/secretRef/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/imagePullSecrets/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/volumes/secret/secretName}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/volumes/projected/sources/secret/name}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/volumes/csi/nodePublishSecretRef/name}
  - kind: ServiceAccount
    version: v1
    fieldSpecs:
      - {group: temporal.io, path: spec/template/spec/serviceAccountName}
      - {group: temporal.io, path: spec/deployment/template/spec/serviceAccountName}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/serviceAccountName}
  - kind: PersistentVolumeClaim
    version: v1
    fieldSpecs:
      - {group: temporal.io, path: spec/template/spec/volumes/persistentVolumeClaim/claimName}
      - {group: temporal.io, path: spec/deployment/template/spec/volumes/persistentVolumeClaim/claimName}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/volumes/persistentVolumeClaim/claimName}
  - kind: PriorityClass
    group: scheduling.k8s.io
    fieldSpecs:
      - {group: temporal.io, path: spec/template/spec/priorityClassName}
      - {group: temporal.io, path: spec/deployment/template/spec/priorityClassName}
      - {group: temporal.io, path: spec/workerGroups/deployment/template/spec/priorityClassName}
