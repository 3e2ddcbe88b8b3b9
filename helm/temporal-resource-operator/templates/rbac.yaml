{{- if not (or .Values.rbac.clusterScoped .Values.watchNamespaces) }}
{{- fail "rbac.clusterScoped=false needs watchNamespaces: name the Kubernetes namespaces to serve" }}
{{- end }}
{{- if .Values.rbac.create }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- include "temporal-resource-operator.grant" (list $ "" . (include "temporal-resource-operator.rules" $)) }}
{{- end }}
{{- include "temporal-resource-operator.grant" (list $ "-leader-election" .Release.Namespace (include "temporal-resource-operator.leaseRules" $)) }}
{{- if .Values.rbac.clusterScoped }}
{{- include "temporal-resource-operator.grant" (list $ "-crds" "" (include "temporal-resource-operator.crdRules" $)) }}
{{- end }}
{{- if and .Values.metrics.enabled .Values.metrics.secure .Values.rbac.clusterScoped }}
{{- include "temporal-resource-operator.grant" (list $ "-metrics-auth" "" (include "temporal-resource-operator.reviewRules" $)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "temporal-resource-operator.fullname" . }}-metrics-reader
  labels:
    {{- include "temporal-resource-operator.labels" (list $) | nindent 4 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
{{- end }}
{{- end }}
