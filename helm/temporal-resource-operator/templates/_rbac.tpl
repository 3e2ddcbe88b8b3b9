{{/* What the operator may do in each namespace that it serves. */}}
{{- define "temporal-resource-operator.rules" -}}
{{- range $group, $plurals := include "temporal-resource-operator.kinds" . | fromYaml }}
- apiGroups: [{{ $group }}]
  resources: [{{ join ", " $plurals }}]
  verbs: [get, list, watch, patch]
- apiGroups: [{{ $group }}]
  resources: [{{ join "/status, " $plurals }}/status]
  verbs: [patch]
# Some clusters ask for this before a child may block its owner's deletion.
- apiGroups: [{{ $group }}]
  resources: [{{ join "/finalizers, " $plurals }}/finalizers]
  verbs: [update]
{{- end }}
# Secrets are watched as metadata and fetched only when named, but RBAC cannot say that.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- if .Values.workers.enabled }}
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [apps]
  resources: [deployments/scale]
  verbs: [patch]
# Backups of those Deployments, which a deletion in the foreground does not take.
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [list, create, delete]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, patch]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
# ConfigMaps are watched as metadata and fetched only when named. Each build gets copies.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, delete]
# For pools. Garbage collection does their deleting.
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [get, list, watch, create, patch]
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch, create, patch]
# To free a pool's claims from their owner, when its policy turns to Retain.
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [list, patch]
{{- range .Values.workerResourceTemplate.allowedResources }}
- apiGroups: {{ toJson .apiGroups }}
  resources: {{ toJson .resources }}
  verbs: [get, list, watch, create, patch, delete]
{{- end }}
{{- end }}
{{- end }}

{{/*
The plurals that the operator watches, by API group, from the names of the CRD files.
An opt-in kind is among them even while its CRD is absent. A release that serves only some
namespaces reads no ClusterConnection.
*/}}
{{- define "temporal-resource-operator.kinds" -}}
{{- $kinds := dict }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $name := base $path | trimSuffix ".yaml" | splitn "." 2 }}
{{- $inScope := or (empty $.Values.watchNamespaces) (ne $name._0 "clusterconnections") }}
{{- if and $inScope (or $.Values.workers.enabled (ne $name._1 "temporal.io")) }}
{{- $_ := set $kinds $name._1 (append (get $kinds $name._1 | default list) $name._0) }}
{{- end }}
{{- end }}
{{- toYaml $kinds }}
{{- end }}

{{/*
A role and its binding to the operator. Takes (list $ NAME_SUFFIX NAMESPACE RULES).
An empty namespace makes them cluster-wide.
*/}}
{{- define "temporal-resource-operator.grant" -}}
{{- $ := first . }}
{{- $name := print (include "temporal-resource-operator.fullname" $) (index . 1) }}
{{- $namespace := index . 2 }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" $name "labels" (include "temporal-resource-operator.labels" (list $) | fromYaml) }}
{{- with $namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- index . 3 | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "temporal-resource-operator.serviceAccount" $ }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}

{{/* A resource that goes because its CRD does is orphaned, so the operator must see that. */}}
{{- define "temporal-resource-operator.crdRules" -}}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames:
    {{- range $group, $plurals := include "temporal-resource-operator.kinds" . | fromYaml }}
    {{- range $plurals }}
    - {{ . }}.{{ $group }}
    {{- end }}
    {{- end }}
  verbs: [get]
{{- end }}

{{- define "temporal-resource-operator.leaseRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "temporal-resource-operator.fullname" . }}]
  verbs: [get, patch]
{{- end }}

{{- define "temporal-resource-operator.reviewRules" -}}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}
