{{- if include "temporal-resource-operator.hasWebhook" . }}
{{- $name := print (include "temporal-resource-operator.fullname" .) "-webhook" }}
{{- $service := print (include "temporal-resource-operator.service" .) "-webhook" }}
{{- $certManager := .Values.webhook.certManager.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "temporal-resource-operator.serviceMetadata" (list $ "-webhook") | nindent 2 }}
spec:
  selector:
    {{- include "temporal-resource-operator.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "temporal-resource-operator.labels" (list $) | nindent 4 }}
  {{- if $certManager }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  - name: workerresourcetemplates.temporal.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 20
    # The caBundle is set by whoever issues the certificate.
    clientConfig:
      service: {name: {{ $service }}, namespace: {{ .Release.Namespace | quote }}, path: /validate}
    rules:
      - apiGroups: [temporal.io]
        apiVersions: ["*"]
        resources: [workerresourcetemplates]
        operations: [CREATE, UPDATE, DELETE]
        scope: Namespaced
    matchConditions:
      # So that a webhook that is down holds up no finalizer and no owner reference.
      - name: new-spec-or-deletion
        expression: request.operation != 'UPDATE' || object.spec != oldObject.spec
      # Whoever may delete everything needs no check. That covers the garbage collector and the
      # namespace controller under any user name, so neither ever waits for the webhook.
      - name: may-not-delete-everything
        expression: >-
          request.operation != 'DELETE' ||
          !authorizer.group('*').resource('*').namespace(request.namespace).check('delete').allowed()
    {{- with .Values.watchNamespaces }}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
    {{- end }}
{{- if .Values.rbac.create }}
{{- include "temporal-resource-operator.grant" (list $ "-webhook" "" (include "temporal-resource-operator.webhookRules" $)) }}
{{- if not $certManager }}
{{- include "temporal-resource-operator.grant" (list $ "-webhook-certificate" .Release.Namespace (include "temporal-resource-operator.certificateRules" $)) }}
{{- end }}
{{- end }}
{{- if $certManager }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "temporal-resource-operator.metadata" (list $ "-webhook") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "temporal-resource-operator.metadata" (list $ "-webhook") | nindent 2 }}
spec:
  secretName: {{ $name }}-tls
  dnsNames: [{{ $service }}.{{ .Release.Namespace }}.svc]
  issuerRef: {kind: Issuer, name: {{ $name }}}
{{- end }}
{{- end }}
