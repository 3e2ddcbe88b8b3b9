{{/* An upgrade with --reuse-values brings no new defaults, so the alerts' newer values have theirs in the templates too. */}}
{{- define "temporal-resource-operator.namedResources" -}}
{{ dig "namedResources" 1000 .Values.metrics | int }}
{{- end }}

{{/* The rest of an alert. Takes (list $ SEVERITY RUNBOOK_SECTION SUMMARY DESCRIPTION). */}}
{{- define "temporal-resource-operator.alert" -}}
{{- $runbook := (first .).Values.metrics.alerts.runbookUrl | default "docs/runbook.md" -}}
annotations:
  summary: {{ index . 3 | quote }}
  description: {{ index . 4 | quote }}
  runbook_url: {{ printf "%s#%s" $runbook (index . 2) | quote }}
labels:
  severity: {{ index . 1 }}
{{- end }}

{{/*
The rest of an alert about one resource. Takes (list $ SEVERITY RUNBOOK_SECTION PREDICATE).
Alertmanager routes by `namespace`, which on a scraped series is the operator's own.
*/}}
{{- define "temporal-resource-operator.resourceAlert" -}}
{{- $summary := print "{{ $labels.kind }} {{ with $labels.resource_namespace }}{{ . }}/{{ end }}{{ $labels.name }} " (index . 3) }}
{{- $command := "kubectl describe {{ $labels.kind }}.{{ $labels.group }} {{ $labels.name }}{{ with $labels.resource_namespace }} --namespace {{ . }}{{ end }}" }}
{{- /* The reason is no label of the alert, since a change of label would restart its clock. */}}
{{- $series := "printf `temporal_operator_resource_not_ready{group=%q,kind=%q,resource_namespace=%q,name=%q,reason!=''}` $labels.group $labels.kind $labels.resource_namespace $labels.name" }}
{{- $reason := print "{{ with " $series " | query }}Its reason is {{ . | first | label `reason` }}. {{ end }}" }}
{{- include "temporal-resource-operator.alert" (list (first .) (index . 1) (index . 2) $summary (print $reason "For its message, run: " $command)) }}
  namespace: {{ quote "{{ $labels.resource_namespace }}" }}
{{- end }}
