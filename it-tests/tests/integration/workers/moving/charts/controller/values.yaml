replicas: 1
rbac:
  restrictWatchNamespaces: []
