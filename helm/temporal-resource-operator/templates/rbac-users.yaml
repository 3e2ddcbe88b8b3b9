{{- /* Neither role can write a status, which records what the operator may delete. */}}
{{- if and .Values.rbac.create .Values.rbac.clusterScoped .Values.rbac.aggregate }}
{{- range $role := list "view" "edit" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "temporal-resource-operator.fullname" $ }}-{{ $role }}
  labels:
    {{- include "temporal-resource-operator.labels" (list $ (dict (print "rbac.authorization.k8s.io/aggregate-to-" $role) "true")) | nindent 4 }}
rules:
  {{- range $group, $plurals := include "temporal-resource-operator.kinds" $ | fromYaml }}
  - apiGroups: [{{ $group }}]
    {{- if eq $role "view" }}
    {{- /* A Connection may hold its key inline, and `view` is not meant to read secrets. */}}
    {{- if eq $group "temporal.simonemms.com" }}{{ $plurals = without $plurals "connections" }}{{ end }}
    resources: [{{ join ", " $plurals }}, {{ join "/status, " $plurals }}/status]
    verbs: [get, list, watch]
    {{- else }}
    resources: [{{ join ", " $plurals }}, {{ join "/scale, " $plurals }}/scale]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
