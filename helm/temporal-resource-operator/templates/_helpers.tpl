{{- define "temporal-resource-operator.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimAll "-_" }}
{{- end }}

{{/* Short enough to take a suffix such as -metrics. */}}
{{- define "temporal-resource-operator.fullname" -}}
{{- /* A subchart's name is its alias, which may hold capitals and underscores. */}}
{{- $name := include "temporal-resource-operator.name" . | lower | replace "_" "-" }}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- .Values.fullnameOverride | default $joined | trunc 54 | trimSuffix "-" }}
{{- end }}

{{/* What a Service's name starts with. Unlike a release's name, it can hold no dot and start with no digit. */}}
{{- define "temporal-resource-operator.service" -}}
{{- $name := include "temporal-resource-operator.fullname" . | replace "." "-" }}
{{- regexMatch "^[0-9]" $name | ternary (print "r" $name) $name }}
{{- end }}

{{/* Takes (list $ NAME_SUFFIX MORE_LABELS...). */}}
{{- define "temporal-resource-operator.serviceMetadata" -}}
{{- $name := print (include "temporal-resource-operator.service" (first .)) (index . 1) }}
{{- set (include "temporal-resource-operator.metadata" . | fromYaml) "name" $name | toYaml }}
{{- end }}

{{/* Fails unless a duration is within the operator's bounds. Takes (list VALUE_NAME DURATION LEAST_MS MOST_MS IN_WORDS). */}}
{{- define "temporal-resource-operator.checkDuration" -}}
{{- $units := dict "ms" 1 "s" 1000 "m" 60000 "h" 3600000 "d" 86400000 }}
{{- $total := 0 }}
{{- range regexFindAll "[0-9]+[a-z]+" (index . 1) -1 }}
{{- $total = mulf (regexFind "[0-9]+" . | float64) (regexFind "[a-z]+" . | get $units) | addf $total }}
{{- end }}
{{- if or (lt $total (index . 2 | float64)) (gt $total (index . 3 | float64)) }}
{{- fail (printf "%s must be %s" (index . 0) (index . 4)) }}
{{- end }}
{{- end }}

{{- define "temporal-resource-operator.serviceAccount" -}}
{{- if .Values.serviceAccount.create }}
{{- .Values.serviceAccount.name | default (include "temporal-resource-operator.fullname" .) }}
{{- else }}
{{- required "serviceAccount.create=false needs serviceAccount.name" .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "temporal-resource-operator.selector" -}}
app.kubernetes.io/name: {{ include "temporal-resource-operator.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes (list $ MORE_LABELS...). Earlier labels win, so that none can break the selector. */}}
{{- define "temporal-resource-operator.labels" -}}
{{- $ := first . }}
{{- $labels := include "temporal-resource-operator.selector" $ | fromYaml }}
{{- $_ := set $labels "app.kubernetes.io/version" $.Chart.AppVersion }}
{{- $_ := set $labels "app.kubernetes.io/managed-by" $.Release.Service }}
{{- range append (rest .) $.Values.commonLabels }}
{{- $labels = merge $labels (. | default dict) }}
{{- end }}
{{- toYaml $labels }}
{{- end }}

{{/* The metadata of an object in the release's namespace. Takes (list $ NAME_SUFFIX MORE_LABELS...). */}}
{{- define "temporal-resource-operator.metadata" -}}
{{- $ := first . -}}
name: {{ include "temporal-resource-operator.fullname" $ }}{{ index . 1 }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "temporal-resource-operator.labels" (prepend (slice . 2) $) | nindent 2 }}
{{- end }}

{{- define "temporal-resource-operator.image" -}}
{{- with .Values.image }}
{{- if .digest }}{{ .repository }}@{{ .digest }}{{ else }}{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}
