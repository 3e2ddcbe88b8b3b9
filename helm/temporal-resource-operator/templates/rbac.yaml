{{- if not (or .Values.rbac.clusterScoped .Values.watchNamespaces) }}
{{- fail "rbac.clusterScoped=false needs watchNamespaces: name the Kubernetes namespaces to serve" }}
{{- end }}
{{- if .Values.rbac.create }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- include "operator.grant" (list $ "" . (include "operator.rules" $)) }}
{{- end }}
{{- include "operator.grant" (list $ "-leader-election" .Release.Namespace (include "operator.leaseRules" $)) }}
{{- if .Values.rbac.clusterScoped }}
{{- include "operator.grant" (list $ "-crds" "" (include "operator.crdRules" $)) }}
{{- end }}
{{- if and .Values.metrics.enabled .Values.metrics.secure .Values.rbac.clusterScoped }}
{{- include "operator.grant" (list $ "-metrics-auth" "" (include "operator.reviewRules" $)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "operator.fullname" . }}-metrics-reader
  labels:
    {{- include "operator.labels" (list $) | nindent 4 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
{{- end }}
{{- end }}
