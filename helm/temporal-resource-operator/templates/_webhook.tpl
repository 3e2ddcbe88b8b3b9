{{/* Not empty if there is a webhook. Its configuration is cluster-scoped, so a scoped install has none. */}}
{{- define "temporal-resource-operator.hasWebhook" -}}
{{- if and .Values.webhook.enabled .Values.workers.enabled .Values.rbac.clusterScoped }}true{{ end }}
{{- end }}

{{- define "temporal-resource-operator.webhookRules" -}}
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- if not .Values.webhook.certManager.enabled }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [{{ include "temporal-resource-operator.fullname" . }}-webhook]
  verbs: [get, patch]
{{- end }}
{{- end }}

{{- define "temporal-resource-operator.certificateRules" -}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ include "temporal-resource-operator.fullname" . }}-webhook]
  verbs: [get, patch]
{{- end }}

{{/* The operator's arguments for templates and their webhook. */}}
{{- define "temporal-resource-operator.templateArgs" -}}
{{- $templates := .Values.workerResourceTemplate }}
{{- $kinds := list }}
{{- range $templates.allowedResources }}
{{- $kinds = concat $kinds .kinds }}
{{- end -}}
- --allowed-kinds={{ join "," $kinds }}
{{- with $templates.bannedKinds }}
- --banned-kinds={{ join "," . }}
{{- end }}
{{- if $templates.hpaMatchLabelsStripTemporalPrefix }}
- --strip-metric-label-prefix
{{- end }}
{{- if eq (toString $templates.ownerReference) "false" }}
- --no-template-owner-reference
{{- end }}
{{- if include "temporal-resource-operator.hasWebhook" . }}
- --webhook-bind-address=:{{ .Values.webhook.port }}
{{- if .Values.webhook.certManager.enabled }}
- --webhook-cert-dir=/etc/webhook-cert
{{- else }}
- --webhook-configuration={{ include "temporal-resource-operator.fullname" . }}-webhook
{{- end }}
{{- end }}
{{- end }}
