{{- $alerts := .Values.metrics.alerts }}
{{- if $alerts.enabled }}
{{- $ours := printf "namespace=%q,service=\"%s-metrics\"" .Release.Namespace (include "temporal-resource-operator.service" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "temporal-resource-operator.metadata" (list $ "" $alerts.labels) | nindent 2 }}
spec:
  groups:
    - name: temporal-resource-operator
      rules:
        {{- if include "temporal-resource-operator.namedResources" . | int }}
        {{- $resource := "(group, kind, resource_namespace, name)" }}
        {{- /* What an outage explains has the label `outage`, and TemporalUnreachable speaks for it. */}}
        {{- $own := print $ours `,outage=""` }}
        {{- $buildDown := printf "temporal_operator_worker_current_build_healthy{%s} == 0" $own }}
        - alert: TemporalUnreachable
          expr: max by {{ $resource }} (temporal_operator_connection_unreachable{ {{- $ours -}} })
          for: {{ $alerts.unreachableFor | default "5m" }}
          {{- include "temporal-resource-operator.resourceAlert" (list $ "critical" "temporal-is-unreachable" "gets no answer from Temporal.") | nindent 10 }}
        - alert: TemporalCurrentBuildDown
          expr: count by {{ $resource }} ({{ $buildDown }})
          for: {{ $alerts.buildDownFor | default "5m" }}
          {{- include "temporal-resource-operator.resourceAlert" (list $ "critical" "the-current-build-is-down" "has a current build that is down.") | nindent 10 }}
        - alert: TemporalPinnedWorkUnserved
          expr: max by {{ $resource }} (temporal_operator_worker_unserved_builds{ {{- $own -}} } > 0)
          for: {{ $alerts.buildDownFor | default "5m" }}
          {{- include "temporal-resource-operator.resourceAlert" (list $ "critical" "pinned-work-has-no-pod" "has an old build with pinned workflows and no pod.") | nindent 10 }}
        - alert: TemporalRolloutFailed
          expr: max by {{ $resource }} (temporal_operator_worker_phase{ {{- $own }},phase="Failed"})
          {{- include "temporal-resource-operator.resourceAlert" (list $ "warning" "a-rollout-has-failed" "cannot roll out its build.") | nindent 10 }}
        - alert: TemporalRoutingHeld
          expr: max by {{ $resource }} (temporal_operator_worker_phase{ {{- $own }},phase="Handback"})
          for: {{ $alerts.routingHeldFor | default "1h" }}
          {{- include "temporal-resource-operator.resourceAlert" (list $ "warning" "someone-holds-the-routing" "waits for someone to hand its routing back.") | nindent 10 }}
        - alert: TemporalResourceStuckDeleting
          expr: max by {{ $resource }} (temporal_operator_resource_deleting{ {{- $own -}} })
          for: {{ $alerts.deletingFor }}
          {{- include "temporal-resource-operator.resourceAlert" (list $ "warning" "a-deletion-is-stuck" (printf "has been deleting for %s." $alerts.deletingFor)) | nindent 10 }}
        # This covers what no other alert does. A rollout may ramp, or wait for a person, for as long as it likes.
        - alert: TemporalResourceNotReady
          expr: |-
            max by {{ $resource }} (temporal_operator_resource_not_ready{ {{- $own }},reason!~"ConnectionNotReady|NamespaceNotReady"})
            unless on {{ $resource }} (
              temporal_operator_resource_deleting{ {{- $ours -}} }
              or on {{ $resource }} {{ $buildDown }}
              or on {{ $resource }} temporal_operator_worker_phase{ {{- $ours }},phase="Failed"}
              or on {{ $resource }} (
                temporal_operator_worker_phase{ {{- $ours }},phase=~"Pause|Promotion|Resume|Handback"}
                and on {{ $resource }} temporal_operator_resource_not_ready{ {{- $ours }},reason=~"Ramping|WaitingForPromotion"}
              )
            )
          for: {{ $alerts.notReadyFor }}
          {{- include "temporal-resource-operator.resourceAlert" (list $ "warning" "a-resource-is-not-ready" (printf "has not been Ready for %s." $alerts.notReadyFor)) | nindent 10 }}
        - alert: TemporalResourcesUnnamed
          expr: max by (namespace) (temporal_operator_unnamed_resources{ {{- $ours }},state="troubled"}) > 0
          for: {{ $alerts.notReadyFor }}
          {{- include "temporal-resource-operator.alert" (list $ "warning" "resources-are-unnamed" "{{ $value }} resources in trouble have no alert of their own." "There are more than metrics.namedResources. Find them with kubectl get temporal --all-namespaces.") | nindent 10 }}
        {{- else }}
        # By kind alone, so that a reason that changes does not restart the clock.
        # A rollout may ramp, or wait for a person, for as long as it likes.
        - alert: TemporalResourceNotReady
          expr: max by (namespace, kind) (temporal_operator_resources{ {{- $ours }},ready="false",deleting="false",reason!~"Ramping|WaitingForPromotion"}) > 0
          for: {{ $alerts.notReadyFor }}
          {{- include "temporal-resource-operator.alert" (list $ "warning" "a-resource-is-not-ready" (printf "A {{ $labels.kind }} has not been Ready for %s." $alerts.notReadyFor) "Find it with kubectl get temporal --all-namespaces. Its Ready condition says why.") | nindent 10 }}
        - alert: TemporalResourceStuckDeleting
          expr: max by (namespace, kind) (temporal_operator_resources{ {{- $ours }},deleting="true"}) > 0
          for: {{ $alerts.deletingFor }}
          {{- include "temporal-resource-operator.alert" (list $ "warning" "a-deletion-is-stuck" (printf "A {{ $labels.kind }} has been deleting for %s." $alerts.deletingFor) "Its Ready condition says what blocks it.") | nindent 10 }}
        {{- end }}
        - alert: TemporalWorkerContested
          expr: max by (namespace) (temporal_operator_contested_workers{ {{- $ours -}} }) > 0
          {{- include "temporal-resource-operator.alert" (list $ "warning" "a-worker-is-contested" "Another controller writes a worker's status, so the operator leaves that worker alone." "Find it with kubectl get events --all-namespaces --field-selector reason=StatusContested.") | nindent 10 }}
        - alert: TemporalOperatorHasNoLeader
          expr: absent(temporal_operator_leader{ {{- $ours -}} } == 1)
          for: 5m
          {{- include "temporal-resource-operator.alert" (list $ "warning" "the-operator-has-no-leader" (printf "No replica of %s is acting." (include "temporal-resource-operator.fullname" .)) "Temporal carries on, but no manifest is applied and no drift is repaired.") | nindent 10 }}
{{- end }}
