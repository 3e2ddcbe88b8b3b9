{{- $metrics := .Values.metrics }}
{{- $component := dict "app.kubernetes.io/component" "metrics" }}
{{- if $metrics.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "temporal-resource-operator.serviceMetadata" (list $ "-metrics" $component) | nindent 2 }}
spec:
  selector:
    {{- include "temporal-resource-operator.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ $metrics.port }}
      targetPort: metrics
{{- else if or $metrics.serviceMonitor.enabled $metrics.alerts.enabled $metrics.dashboard.enabled }}
{{- fail "the ServiceMonitor, the alerts and the dashboard need metrics.enabled=true" }}
{{- end }}
{{- if $metrics.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "temporal-resource-operator.metadata" (list $ "" $metrics.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "temporal-resource-operator.selector" . | nindent 6 }}
      {{- toYaml $component | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ $metrics.serviceMonitor.interval }}
      {{- if $metrics.secure }}
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        {{- if $metrics.serviceMonitor.tlsConfig }}
        {{- toYaml $metrics.serviceMonitor.tlsConfig | nindent 8 }}
        {{- else if $metrics.certSecret }}
        serverName: {{ include "temporal-resource-operator.service" . }}-metrics.{{ .Release.Namespace }}.svc
        {{- /* Every such Secret has tls.crt, and Prometheus trusts each certificate that it is given. */}}
        ca:
          secret:
            name: {{ $metrics.certSecret | quote }}
            key: tls.crt
        {{- else }}
        {{- fail "Prometheus would send its token to a server that it cannot verify: with metrics.secure, the ServiceMonitor needs metrics.certSecret or metrics.serviceMonitor.tlsConfig" }}
        {{- end }}
      {{- end }}
{{- end }}
{{- if $metrics.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "temporal-resource-operator.metadata" (list $ "-dashboard" $metrics.dashboard.labels) | nindent 2 }}
data:
  temporal-resource-operator.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
