# Scales each version of the worker in orders.yaml by its backlog. Use it in place of an HPA.
# It needs KEDA, and ScaledObject on the operator's allow-list.
apiVersion: temporal.io/v1alpha1
kind: WorkerResourceTemplate
metadata:
  name: keda
spec:
  workerDeploymentRef:
    name: orders
  template:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    spec:
      scaleTargetRef: {}
      minReplicaCount: 1
      maxReplicaCount: 20
      # With a minimum of 0, a new build keeps its pod for this many seconds.
      initialCooldownPeriod: 300
      triggers:
        - type: temporal
          # KEDA's own credentials, as in docs/autoscaling.md. Remove this if Temporal asks for none.
          authenticationRef:
            name: temporal
          metadata:
            endpoint: temporal-frontend.temporal.svc:7233
            taskQueue: orders
            queueTypes: workflow,activity
            targetQueueSize: "10"
            # With a minimum of 0, a build keeps a pod while its workflows run.
            includeRunningWorkflowCount: "true"
            namespace: ""
            workerDeploymentName: ""
            workerDeploymentBuildId: ""
