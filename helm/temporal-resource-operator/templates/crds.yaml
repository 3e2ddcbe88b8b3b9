{{- /* Templates, because Helm never upgrades a crds/ folder. `make generate` writes the files. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $served := or $.Values.workers.enabled (ne $crd.spec.group "temporal.io") }}
{{- $wanted := or $.Values.crds.workerConnection (ne $crd.metadata.name "connections.temporal.io") }}
{{- if and $served $wanted }}
{{- /* A status default would be waited on for ever where this release may write no status. */}}
{{- $shared := and (eq (toString $.Values.crds.connectionStatusDefault) "false") (hasSuffix "connections.temporal.io" $crd.metadata.name) }}
{{- if or $shared (and $.Values.watchNamespaces (eq $crd.spec.scope "Cluster")) }}
{{- range $crd.spec.versions }}
{{- $_ := unset .schema.openAPIV3Schema.properties.status "default" }}
{{- end }}
{{- end }}
{{- /* Deleting a CRD deletes its resources, and a new install could only adopt what they made. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
{{- $labels := include "temporal-resource-operator.labels" (list $) | fromYaml }}
---
{{ merge $crd (dict "metadata" (dict "annotations" $keep "labels" $labels)) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
