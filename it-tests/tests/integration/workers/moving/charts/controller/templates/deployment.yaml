apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels:
    app.kubernetes.io/name: temporal-worker-controller
    app.kubernetes.io/instance: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: stand-in}
  template:
    metadata:
      labels: {app: stand-in}
    spec:
      containers:
        - name: manager
          image: localhost/stand-in
          args: [{{ join "," .Values.rbac.restrictWatchNamespaces | quote }}]
