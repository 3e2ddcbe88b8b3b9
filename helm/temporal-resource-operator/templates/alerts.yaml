{{- $alerts := .Values.metrics.alerts }}
{{- if $alerts.enabled }}
{{- $ours := printf "namespace=%q,service=\"%s-metrics\"" .Release.Namespace (include "operator.service" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "operator.metadata" (list $ "" $alerts.labels) | nindent 2 }}
spec:
  groups:
    - name: temporal-resource-operator
      rules:
        # By kind alone, so that a reason that changes does not restart the clock.
        # A rollout may ramp, or wait for a person, for as long as it likes.
        - alert: TemporalResourceNotReady
          expr: max by (namespace, kind) (temporal_operator_resources{ {{- $ours }},ready="false",deleting="false",reason!~"Ramping|WaitingForPromotion"}) > 0
          for: {{ $alerts.notReadyFor }}
          labels:
            severity: warning
          annotations:
            summary: A {{ "{{ $labels.kind }}" }} has not been Ready for {{ $alerts.notReadyFor }}.
            description: Find it with kubectl get temporal --all-namespaces. Its Ready condition says why.
        - alert: TemporalResourceStuckDeleting
          expr: max by (namespace, kind) (temporal_operator_resources{ {{- $ours }},deleting="true"}) > 0
          for: {{ $alerts.deletingFor }}
          labels:
            severity: warning
          annotations:
            summary: A {{ "{{ $labels.kind }}" }} has been deleting for {{ $alerts.deletingFor }}.
            description: Its Ready condition says what blocks it.
        - alert: TemporalWorkerContested
          expr: max by (namespace) (temporal_operator_contested_workers{ {{- $ours -}} }) > 0
          labels:
            severity: warning
          annotations:
            summary: Another controller writes a worker's status, so the operator leaves that worker alone.
            description: Find it with kubectl get events --all-namespaces --field-selector reason=StatusContested.
        - alert: TemporalOperatorHasNoLeader
          expr: absent(temporal_operator_leader{ {{- $ours -}} } == 1)
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: No replica of {{ include "operator.fullname" . }} is acting.
            description: Temporal carries on, but no manifest is applied and no drift is repaired.
{{- end }}
