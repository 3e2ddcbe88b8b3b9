{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "temporal-resource-operator.serviceAccount" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "temporal-resource-operator.labels" (list $) | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
