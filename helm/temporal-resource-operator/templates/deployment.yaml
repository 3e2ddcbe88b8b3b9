{{- $metrics := .Values.metrics }}
{{- if and $metrics.certSecret (not $metrics.secure) }}
{{- fail "metrics.certSecret needs metrics.secure=true" }}
{{- end }}
{{- $century := 3153600000000 }}
{{- include "temporal-resource-operator.checkDuration" (list "resyncPeriod" .Values.resyncPeriod 1 $century "from 1ms to 36500d") }}
{{- include "temporal-resource-operator.checkDuration" (list "workers.pollPeriod" .Values.workers.pollPeriod 1 $century "from 1ms to 36500d") }}
{{- include "temporal-resource-operator.checkDuration" (list "leaderElection.leaseDuration" .Values.leaderElection.leaseDuration 3000 3600999 "from 3s to 1h") }}
{{- $ports := list (int .Values.probes.port) }}
{{- if $metrics.enabled }}{{ $ports = append $ports (int $metrics.port) }}{{ end }}
{{- if include "temporal-resource-operator.hasWebhook" . }}{{ $ports = append $ports (int .Values.webhook.port) }}{{ end }}
{{- if ne (len $ports) (len (uniq $ports)) }}
{{- fail "probes.port, metrics.port and webhook.port must differ" }}
{{- end }}
{{- $volumes := .Values.extraVolumes | default list }}
{{- $mounts := .Values.extraVolumeMounts | default list }}
{{- if and $metrics.enabled $metrics.certSecret }}
{{- $volumes = append $volumes (dict "name" "metrics-cert" "secret" (dict "secretName" $metrics.certSecret)) }}
{{- $mounts = append $mounts (dict "name" "metrics-cert" "mountPath" "/etc/metrics-cert" "readOnly" true) }}
{{- end }}
{{- if and (include "temporal-resource-operator.hasWebhook" .) .Values.webhook.certManager.enabled }}
{{- $volumes = append $volumes (dict "name" "webhook-cert" "secret" (dict "secretName" (print (include "temporal-resource-operator.fullname" .) "-webhook-tls"))) }}
{{- $mounts = append $mounts (dict "name" "webhook-cert" "mountPath" "/etc/webhook-cert" "readOnly" true) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "temporal-resource-operator.metadata" (list $ "") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "temporal-resource-operator.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "temporal-resource-operator.labels" (list $ .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "temporal-resource-operator.serviceAccount" . }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      {{- $pod := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- range $field, $value := merge $pod (dict "securityContext" .Values.podSecurityContext "volumes" $volumes) }}
      {{- with $value }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "temporal-resource-operator.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --leader-elect
            - --leader-election-id={{ include "temporal-resource-operator.fullname" . }}
            - --leader-election-lease-duration={{ .Values.leaderElection.leaseDuration }}
            - --resync-period={{ .Values.resyncPeriod }}
            - --workers={{ .Values.workers.enabled }}
            - --worker-poll-period={{ .Values.workers.pollPeriod }}
            - --log-format={{ .Values.log.format }}
            - --log-level={{ .Values.log.level }}
            - --health-probe-bind-address=:{{ .Values.probes.port }}
            {{- with .Values.limits.connectionNamespaces }}
            - {{ print "--connection-namespaces=" (join "," .) | quote }}
            {{- end }}
            {{- with .Values.limits.allowedAddresses }}
            - {{ print "--allowed-addresses=" (join "," .) | quote }}
            {{- end }}
            {{- if .Values.limits.forbidInlineCredentials }}
            - --forbid-inline-credentials
            {{- end }}
            {{- with .Values.watchNamespaces }}
            - --watch-namespaces={{ join "," . }}
            {{- end }}
            {{- if $metrics.enabled }}
            - --metrics-bind-address=:{{ $metrics.port }}
            - --metrics-named-resources={{ include "temporal-resource-operator.namedResources" . }}
            {{- if $metrics.secure }}
            - --metrics-secure
            {{- end }}
            {{- if $metrics.certSecret }}
            - --metrics-cert-path=/etc/metrics-cert
            {{- end }}
            {{- end }}
            {{- include "temporal-resource-operator.templateArgs" . | nindent 12 }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - name: probes
              containerPort: {{ .Values.probes.port }}
            {{- if $metrics.enabled }}
            - name: metrics
              containerPort: {{ $metrics.port }}
            {{- end }}
            {{- if include "temporal-resource-operator.hasWebhook" . }}
            - name: webhook
              containerPort: {{ .Values.webhook.port }}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          {{- range $field, $value := dict "env" .Values.extraEnv "resources" .Values.resources "securityContext" .Values.securityContext "volumeMounts" $mounts }}
          {{- with $value }}
          {{- dict $field . | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
