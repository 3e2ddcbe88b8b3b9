image:
  # No image is published. Build one, push it, and name it here.
  repository: localhost/temporal-resource-operator
  # Default: the chart's appVersion.
  tag: ""
  # Such as sha256:...; it wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica acts. The others stand by with warm caches.
replicas: 1
podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

# The Kubernetes namespaces to serve. Empty means all. With a list, the operator gets a Role in
# each and no rights elsewhere.
watchNamespaces: []

# What any connection may do; see docs/teams.md. An empty list sets no limit, and * stands for any text.
limits:
  # The Kubernetes namespaces whose Connections may manage Temporal objects.
  connectionNamespaces: []
  # Each host or host:port that the operator may dial for a resource.
  allowedAddresses: []
  # Refuse a Connection that holds a key in its spec.
  forbidInlineCredentials: false

# Admits traffic only to the operator's probes, webhook and metrics.
networkPolicy:
  enabled: false
  # The peers that may read the metrics. Default: all.
  metricsFrom: []
  # Egress rules, which must cover DNS, the API server and Temporal. Default: egress is not limited.
  egress: []

# How often to look for drift in Temporal.
resyncPeriod: 5m

workers:
  # The kinds of temporal.io. Turn this off beside Temporal's own worker controller.
  enabled: true
  # How often to ask Temporal about each versioned worker.
  pollPeriod: 10s

workerResourceTemplate:
  # The kinds that a template may hold. The operator gets the right to manage these resources.
  # "*" in all three lists allows every kind that is not banned.
  allowedResources:
    - {kinds: [HorizontalPodAutoscaler], apiGroups: [autoscaling], resources: [horizontalpodautoscalers]}
    - {kinds: [PodDisruptionBudget], apiGroups: [policy], resources: [poddisruptionbudgets]}
  # Never allowed. Default: Deployment, StatefulSet, DaemonSet, ReplicaSet, Job, CronJob and Pod.
  bannedKinds: []
  # Leave temporal_ out of the metric labels that copies get.
  hpaMatchLabelsStripTemporalPrefix: false
  # Let a template belong to its worker. One that has Argo CD's tracking annotation never does.
  # Set false if Argo CD tracks by label, as it prunes nothing that has an owner.
  ownerReference: true

# Admits a template only if its author may manage its kind. With rbac.clusterScoped=false there is none.
webhook:
  enabled: true
  port: 9443
  # Let cert-manager issue the certificate. Default: the operator does.
  certManager:
    enabled: false

log:
  # json or text.
  format: json
  # error, warn, info or debug.
  level: info

leaderElection:
  # How long a standby waits for a leader that has crashed.
  leaseDuration: 15s

crds:
  # Install and upgrade the CRDs. An uninstall always keeps them.
  install: true
  # Add connections.temporal.io, which makes `kubectl get connections` ambiguous.
  workerConnection: false
  # Give a new connection of temporal.io the status "not seen yet". Turn this off while Temporal's worker
  # controller serves some namespaces: it writes no status there, so helm --wait and Flux would wait for ever.
  connectionStatusDefault: true

rbac:
  create: true
  # false renders no ClusterRole or binding, and needs watchNamespaces.
  clusterScoped: true
  # Add our kinds to the built-in view, edit and admin roles. view gets no Connection, which may hold a key.
  aggregate: true

serviceAccount:
  create: true
  # Default: the release's full name.
  name: ""
  annotations: {}

metrics:
  enabled: true
  port: 8080
  # HTTPS, and only for callers that are bound to the ClusterRole <full name>-metrics-reader.
  secure: false
  # A Secret with tls.crt and tls.key. Default: a self-signed certificate.
  certSecret: ""
  # How many resources may have series that name them, up to seven each. With 0 there are none,
  # and an alert names only a kind.
  namedResources: 1000
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
    # How Prometheus verifies secure metrics. Default: by certSecret. One of the two is required.
    tlsConfig: {}
  alerts:
    enabled: false
    labels: {}
    notReadyFor: 15m
    deletingFor: 30m
    unreachableFor: 5m
    buildDownFor: 5m
    routingHeldFor: 1h
    # Where your people can read docs/runbook.md. Each alert links to a section of it.
    runbookUrl: docs/runbook.md
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"

probes:
  port: 8081

# The request covers the memory measured with 5,000 objects; see docs/performance.md.
resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    memory: 256Mi

podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# On every object.
commonLabels: {}
podLabels: {}
podAnnotations: {}

nameOverride: ""
fullnameOverride: ""
