# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: temporalworkerdeployments.temporal.io
spec:
  group: temporal.io
  names:
    categories:
    - temporal
    kind: TemporalWorkerDeployment
    plural: temporalworkerdeployments
    shortNames:
    - twd
    - twdeployment
    - tworkerdeployment
    singular: temporalworkerdeployment
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.currentVersion.buildID
      name: Current
      type: string
    - jsonPath: .status.targetVersion.buildID
      name: Target
      type: string
    - jsonPath: .status.targetVersion.rampPercentage
      name: Ramp %
      type: number
    - jsonPath: .status.waitingFor
      name: Waiting For
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A versioned worker. Each build runs as a Deployment of its own until its
          workflows have ended.
        properties:
          spec:
            description: >-
              A versioned worker. Each build runs as a Deployment of its own until its
              workflows have ended.
            properties:
              autoscaling:
                description: "In place of `replicas`: sizes each version from its task queues."
                nullable: true
                properties:
                  drainingMinReplicas:
                    description: >-
                      The fewest pods of a draining version. The default is 0 if `minReplicas` is,
                      and else 1.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  idleAfter:
                    description: "How long a version must be idle to go to zero: at least `2m`, and `10m` by default."
                    maxLength: 64
                    minLength: 1
                    nullable: true
                    pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                    type: string
                  maxReplicas:
                    description: The most pods of each version.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 1.0
                    type: integer
                  minReplicas:
                    description: The fewest pods of a version that takes new work. The default is 1.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  protectBusyPods:
                    description: >-
                      Whether busy pods get a deletion cost, so that idle ones go first. The default
                      is true.
                    nullable: true
                    type: boolean
                  scaleDownDelay:
                    description: How long a size is kept after it was last needed. The default is `5m`.
                    maxLength: 64
                    minLength: 1
                    nullable: true
                    pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                    type: string
                  targetBacklog:
                    description: The waiting tasks for each pod. The default is 10.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  targetSlotPercent:
                    description: The share of a pod's slots that should be in use. The default is 80.
                    format: int32
                    maximum: 100.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  taskQueues:
                    description: >-
                      The task queues whose load adds pods. The default is all. Work on any queue
                      gets one pod.
                    items:
                      maxLength: 1000
                      minLength: 1
                      type: string
                    maxItems: 100
                    type: array
                required:
                - maxReplicas
                type: object
                x-kubernetes-validations:
                - message: autoscaling.minReplicas and drainingMinReplicas must not exceed maxReplicas
                  rule: "!has(self.minReplicas) || self.minReplicas <= self.maxReplicas"
                - message: autoscaling.minReplicas and drainingMinReplicas must not exceed maxReplicas
                  rule: "!has(self.drainingMinReplicas) || self.drainingMinReplicas <= self.maxReplicas"
              deployment:
                description: The same four fields, and more, in the shape of a Deployment's spec.
                nullable: true
                properties:
                  minReadySeconds:
                    description: Overrides `spec.minReadySeconds`.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  paused:
                    description: >-
                      Pauses the target's Deployment, if it exists. A new one is never paused, as it
                      would get no pods.
                    nullable: true
                    type: boolean
                  progressDeadlineSeconds:
                    description: Overrides `spec.progressDeadlineSeconds`.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  replicas:
                    description: In place of `spec.replicas`.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  revisionHistoryLimit:
                    description: How many old ReplicaSets a version's Deployment keeps.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  selector:
                    description: "Accepted and ignored: each version has a selector of its own."
                    nullable: true
                    properties:
                      matchExpressions:
                        items:
                          properties:
                            key:
                              type: string
                            operator:
                              type: string
                            values:
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  strategy:
                    description: How pods are replaced within one version.
                    nullable: true
                    properties:
                      rollingUpdate:
                        properties:
                          maxSurge:
                            nullable: true
                            x-kubernetes-int-or-string: true
                          maxUnavailable:
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                      type:
                        type: string
                    type: object
                  template:
                    description: In place of `spec.template`.
                    nullable: true
                    properties:
                      metadata:
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                          creationTimestamp:
                            format: date-time
                            nullable: true
                            type: string
                          deletionGracePeriodSeconds:
                            format: int64
                            type: integer
                          deletionTimestamp:
                            format: date-time
                            type: string
                          finalizers:
                            items:
                              type: string
                            type: array
                          generateName:
                            type: string
                          generation:
                            format: int64
                            type: integer
                          labels:
                            additionalProperties:
                              type: string
                            type: object
                          managedFields:
                            items:
                              properties:
                                apiVersion:
                                  type: string
                                fieldsType:
                                  type: string
                                fieldsV1:
                                  type: object
                                manager:
                                  type: string
                                operation:
                                  type: string
                                subresource:
                                  type: string
                                time:
                                  format: date-time
                                  type: string
                              type: object
                            type: array
                          name:
                            type: string
                          namespace:
                            type: string
                          ownerReferences:
                            items:
                              properties:
                                apiVersion:
                                  type: string
                                blockOwnerDeletion:
                                  type: boolean
                                controller:
                                  type: boolean
                                kind:
                                  type: string
                                name:
                                  type: string
                                uid:
                                  type: string
                              type: object
                            type: array
                          resourceVersion:
                            type: string
                          selfLink:
                            type: string
                          uid:
                            type: string
                        type: object
                      spec:
                        properties:
                          activeDeadlineSeconds:
                            format: int64
                            type: integer
                          affinity:
                            properties:
                              nodeAffinity:
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        preference:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchFields:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                          type: object
                                        weight:
                                          format: int32
                                          type: integer
                                      required:
                                      - weight
                                      type: object
                                    type: array
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    properties:
                                      nodeSelectorTerms:
                                        items:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchFields:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                          type: object
                                        type: array
                                    required:
                                    - nodeSelectorTerms
                                    type: object
                                type: object
                              podAffinity:
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        podAffinityTerm:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                            topologyKey:
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        weight:
                                          format: int32
                                          type: integer
                                      required:
                                      - podAffinityTerm
                                      - weight
                                      type: object
                                    type: array
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    type: array
                                type: object
                              podAntiAffinity:
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        podAffinityTerm:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                            topologyKey:
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        weight:
                                          format: int32
                                          type: integer
                                      required:
                                      - podAffinityTerm
                                      - weight
                                      type: object
                                    type: array
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    type: array
                                type: object
                            type: object
                          automountServiceAccountToken:
                            type: boolean
                          containers:
                            items:
                              properties:
                                args:
                                  items:
                                    type: string
                                  type: array
                                command:
                                  items:
                                    type: string
                                  type: array
                                env:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                      valueFrom:
                                        properties:
                                          configMapKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            required:
                                            - key
                                            - name
                                            type: object
                                          fieldRef:
                                            properties:
                                              apiVersion:
                                                type: string
                                              fieldPath:
                                                type: string
                                            required:
                                            - fieldPath
                                            type: object
                                          fileKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              optional:
                                                type: boolean
                                              path:
                                                type: string
                                              volumeName:
                                                type: string
                                            required:
                                            - key
                                            - path
                                            - volumeName
                                            type: object
                                          resourceFieldRef:
                                            properties:
                                              containerName:
                                                type: string
                                              divisor:
                                                nullable: true
                                                pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                x-kubernetes-int-or-string: true
                                              resource:
                                                type: string
                                            required:
                                            - resource
                                            type: object
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            required:
                                            - key
                                            - name
                                            type: object
                                        type: object
                                    required:
                                    - name
                                    type: object
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      configMapRef:
                                        properties:
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        type: string
                                      secretRef:
                                        properties:
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                    type: object
                                  type: array
                                image:
                                  type: string
                                imagePullPolicy:
                                  pattern: ^(Always|IfNotPresent|Never)?$
                                  type: string
                                lifecycle:
                                  properties:
                                    postStart:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          type: object
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    preStop:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          type: object
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    stopSignal:
                                      type: string
                                  type: object
                                livenessProbe:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      type: integer
                                    grpc:
                                      properties:
                                        mode:
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        service:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      type: integer
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      type: integer
                                  type: object
                                name:
                                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                  type: string
                                ports:
                                  items:
                                    properties:
                                      containerPort:
                                        format: int32
                                        maximum: 65535.0
                                        minimum: 1.0
                                        type: integer
                                      hostIP:
                                        type: string
                                      hostPort:
                                        format: int32
                                        type: integer
                                      name:
                                        type: string
                                      protocol:
                                        pattern: ^(TCP|UDP|SCTP)?$
                                        type: string
                                    required:
                                    - containerPort
                                    type: object
                                  type: array
                                readinessProbe:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      type: integer
                                    grpc:
                                      properties:
                                        mode:
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        service:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      type: integer
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      type: integer
                                  type: object
                                resizePolicy:
                                  items:
                                    properties:
                                      resourceName:
                                        type: string
                                      restartPolicy:
                                        type: string
                                    required:
                                    - resourceName
                                    - restartPolicy
                                    type: object
                                  type: array
                                resources:
                                  properties:
                                    claims:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          request:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    limits:
                                      additionalProperties:
                                        pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                restartPolicy:
                                  type: string
                                restartPolicyRules:
                                  items:
                                    properties:
                                      action:
                                        type: string
                                      exitCodes:
                                        properties:
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              format: int32
                                              type: integer
                                            type: array
                                        required:
                                        - operator
                                        type: object
                                    required:
                                    - action
                                    type: object
                                  type: array
                                securityContext:
                                  properties:
                                    allowPrivilegeEscalation:
                                      type: boolean
                                    appArmorProfile:
                                      properties:
                                        localhostProfile:
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    capabilities:
                                      properties:
                                        add:
                                          items:
                                            type: string
                                          type: array
                                        drop:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    privileged:
                                      type: boolean
                                    procMount:
                                      type: string
                                    readOnlyRootFilesystem:
                                      type: boolean
                                    runAsGroup:
                                      format: int64
                                      type: integer
                                    runAsNonRoot:
                                      type: boolean
                                    runAsUser:
                                      format: int64
                                      type: integer
                                    seLinuxOptions:
                                      properties:
                                        level:
                                          type: string
                                        role:
                                          type: string
                                        type:
                                          type: string
                                        user:
                                          type: string
                                      type: object
                                    seccompProfile:
                                      properties:
                                        localhostProfile:
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    windowsOptions:
                                      properties:
                                        gmsaCredentialSpec:
                                          type: string
                                        gmsaCredentialSpecName:
                                          type: string
                                        hostProcess:
                                          type: boolean
                                        runAsUserName:
                                          type: string
                                      type: object
                                  type: object
                                startupProbe:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      type: integer
                                    grpc:
                                      properties:
                                        mode:
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        service:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      type: integer
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      type: integer
                                  type: object
                                stdin:
                                  type: boolean
                                stdinOnce:
                                  type: boolean
                                terminationMessagePath:
                                  type: string
                                terminationMessagePolicy:
                                  type: string
                                tty:
                                  type: boolean
                                volumeDevices:
                                  items:
                                    properties:
                                      devicePath:
                                        type: string
                                      name:
                                        type: string
                                    required:
                                    - devicePath
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - devicePath
                                  x-kubernetes-list-type: map
                                volumeMounts:
                                  items:
                                    properties:
                                      bindMountOptions:
                                        items:
                                          type: string
                                        type: array
                                      mountPath:
                                        type: string
                                      mountPropagation:
                                        type: string
                                      name:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      recursiveReadOnly:
                                        type: string
                                      subPath:
                                        type: string
                                      subPathExpr:
                                        type: string
                                    required:
                                    - mountPath
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - mountPath
                                  x-kubernetes-list-type: map
                                workingDir:
                                  type: string
                              required:
                              - name
                              type: object
                            minItems: 1
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          dnsConfig:
                            properties:
                              nameservers:
                                items:
                                  type: string
                                type: array
                              options:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              searches:
                                items:
                                  type: string
                                type: array
                            type: object
                          dnsPolicy:
                            pattern: ^(ClusterFirst|ClusterFirstWithHostNet|Default|None)?$
                            type: string
                          enableServiceLinks:
                            type: boolean
                          ephemeralContainers:
                            items:
                              properties:
                                args:
                                  items:
                                    type: string
                                  type: array
                                command:
                                  items:
                                    type: string
                                  type: array
                                env:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                      valueFrom:
                                        properties:
                                          configMapKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            required:
                                            - key
                                            - name
                                            type: object
                                          fieldRef:
                                            properties:
                                              apiVersion:
                                                type: string
                                              fieldPath:
                                                type: string
                                            required:
                                            - fieldPath
                                            type: object
                                          fileKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              optional:
                                                type: boolean
                                              path:
                                                type: string
                                              volumeName:
                                                type: string
                                            required:
                                            - key
                                            - path
                                            - volumeName
                                            type: object
                                          resourceFieldRef:
                                            properties:
                                              containerName:
                                                type: string
                                              divisor:
                                                nullable: true
                                                pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                x-kubernetes-int-or-string: true
                                              resource:
                                                type: string
                                            required:
                                            - resource
                                            type: object
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            required:
                                            - key
                                            - name
                                            type: object
                                        type: object
                                    required:
                                    - name
                                    type: object
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      configMapRef:
                                        properties:
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        type: string
                                      secretRef:
                                        properties:
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                    type: object
                                  type: array
                                image:
                                  type: string
                                imagePullPolicy:
                                  pattern: ^(Always|IfNotPresent|Never)?$
                                  type: string
                                lifecycle:
                                  properties:
                                    postStart:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          type: object
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    preStop:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          type: object
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    stopSignal:
                                      type: string
                                  type: object
                                livenessProbe:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      type: integer
                                    grpc:
                                      properties:
                                        mode:
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        service:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      type: integer
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      type: integer
                                  type: object
                                name:
                                  type: string
                                ports:
                                  items:
                                    properties:
                                      containerPort:
                                        format: int32
                                        maximum: 65535.0
                                        minimum: 1.0
                                        type: integer
                                      hostIP:
                                        type: string
                                      hostPort:
                                        format: int32
                                        type: integer
                                      name:
                                        type: string
                                      protocol:
                                        pattern: ^(TCP|UDP|SCTP)?$
                                        type: string
                                    required:
                                    - containerPort
                                    type: object
                                  type: array
                                readinessProbe:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      type: integer
                                    grpc:
                                      properties:
                                        mode:
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        service:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      type: integer
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      type: integer
                                  type: object
                                resizePolicy:
                                  items:
                                    properties:
                                      resourceName:
                                        type: string
                                      restartPolicy:
                                        type: string
                                    required:
                                    - resourceName
                                    - restartPolicy
                                    type: object
                                  type: array
                                resources:
                                  properties:
                                    claims:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          request:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    limits:
                                      additionalProperties:
                                        pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                restartPolicy:
                                  type: string
                                restartPolicyRules:
                                  items:
                                    properties:
                                      action:
                                        type: string
                                      exitCodes:
                                        properties:
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              format: int32
                                              type: integer
                                            type: array
                                        required:
                                        - operator
                                        type: object
                                    required:
                                    - action
                                    type: object
                                  type: array
                                securityContext:
                                  properties:
                                    allowPrivilegeEscalation:
                                      type: boolean
                                    appArmorProfile:
                                      properties:
                                        localhostProfile:
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    capabilities:
                                      properties:
                                        add:
                                          items:
                                            type: string
                                          type: array
                                        drop:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    privileged:
                                      type: boolean
                                    procMount:
                                      type: string
                                    readOnlyRootFilesystem:
                                      type: boolean
                                    runAsGroup:
                                      format: int64
                                      type: integer
                                    runAsNonRoot:
                                      type: boolean
                                    runAsUser:
                                      format: int64
                                      type: integer
                                    seLinuxOptions:
                                      properties:
                                        level:
                                          type: string
                                        role:
                                          type: string
                                        type:
                                          type: string
                                        user:
                                          type: string
                                      type: object
                                    seccompProfile:
                                      properties:
                                        localhostProfile:
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    windowsOptions:
                                      properties:
                                        gmsaCredentialSpec:
                                          type: string
                                        gmsaCredentialSpecName:
                                          type: string
                                        hostProcess:
                                          type: boolean
                                        runAsUserName:
                                          type: string
                                      type: object
                                  type: object
                                startupProbe:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      type: integer
                                    grpc:
                                      properties:
                                        mode:
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        service:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      type: integer
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      type: integer
                                  type: object
                                stdin:
                                  type: boolean
                                stdinOnce:
                                  type: boolean
                                targetContainerName:
                                  type: string
                                terminationMessagePath:
                                  type: string
                                terminationMessagePolicy:
                                  type: string
                                tty:
                                  type: boolean
                                volumeDevices:
                                  items:
                                    properties:
                                      devicePath:
                                        type: string
                                      name:
                                        type: string
                                    required:
                                    - devicePath
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - devicePath
                                  x-kubernetes-list-type: map
                                volumeMounts:
                                  items:
                                    properties:
                                      bindMountOptions:
                                        items:
                                          type: string
                                        type: array
                                      mountPath:
                                        type: string
                                      mountPropagation:
                                        type: string
                                      name:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      recursiveReadOnly:
                                        type: string
                                      subPath:
                                        type: string
                                      subPathExpr:
                                        type: string
                                    required:
                                    - mountPath
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - mountPath
                                  x-kubernetes-list-type: map
                                workingDir:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          evictionResponders:
                            items:
                              properties:
                                name:
                                  type: string
                                priority:
                                  format: int32
                                  type: integer
                              required:
                              - name
                              - priority
                              type: object
                            type: array
                          hostAliases:
                            items:
                              properties:
                                hostnames:
                                  items:
                                    type: string
                                  type: array
                                ip:
                                  type: string
                              required:
                              - ip
                              type: object
                            type: array
                          hostIPC:
                            type: boolean
                          hostNetwork:
                            type: boolean
                          hostPID:
                            type: boolean
                          hostUsers:
                            type: boolean
                          hostname:
                            type: string
                          hostnameOverride:
                            type: string
                          imagePullSecrets:
                            items:
                              properties:
                                name:
                                  type: string
                              type: object
                            type: array
                          initContainers:
                            items:
                              properties:
                                args:
                                  items:
                                    type: string
                                  type: array
                                command:
                                  items:
                                    type: string
                                  type: array
                                env:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                      valueFrom:
                                        properties:
                                          configMapKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            required:
                                            - key
                                            - name
                                            type: object
                                          fieldRef:
                                            properties:
                                              apiVersion:
                                                type: string
                                              fieldPath:
                                                type: string
                                            required:
                                            - fieldPath
                                            type: object
                                          fileKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              optional:
                                                type: boolean
                                              path:
                                                type: string
                                              volumeName:
                                                type: string
                                            required:
                                            - key
                                            - path
                                            - volumeName
                                            type: object
                                          resourceFieldRef:
                                            properties:
                                              containerName:
                                                type: string
                                              divisor:
                                                nullable: true
                                                pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                x-kubernetes-int-or-string: true
                                              resource:
                                                type: string
                                            required:
                                            - resource
                                            type: object
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            required:
                                            - key
                                            - name
                                            type: object
                                        type: object
                                    required:
                                    - name
                                    type: object
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      configMapRef:
                                        properties:
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        type: string
                                      secretRef:
                                        properties:
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                    type: object
                                  type: array
                                image:
                                  type: string
                                imagePullPolicy:
                                  pattern: ^(Always|IfNotPresent|Never)?$
                                  type: string
                                lifecycle:
                                  properties:
                                    postStart:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          type: object
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    preStop:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          type: object
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    stopSignal:
                                      type: string
                                  type: object
                                livenessProbe:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      type: integer
                                    grpc:
                                      properties:
                                        mode:
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        service:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      type: integer
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      type: integer
                                  type: object
                                name:
                                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                  type: string
                                ports:
                                  items:
                                    properties:
                                      containerPort:
                                        format: int32
                                        maximum: 65535.0
                                        minimum: 1.0
                                        type: integer
                                      hostIP:
                                        type: string
                                      hostPort:
                                        format: int32
                                        type: integer
                                      name:
                                        type: string
                                      protocol:
                                        pattern: ^(TCP|UDP|SCTP)?$
                                        type: string
                                    required:
                                    - containerPort
                                    type: object
                                  type: array
                                readinessProbe:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      type: integer
                                    grpc:
                                      properties:
                                        mode:
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        service:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      type: integer
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      type: integer
                                  type: object
                                resizePolicy:
                                  items:
                                    properties:
                                      resourceName:
                                        type: string
                                      restartPolicy:
                                        type: string
                                    required:
                                    - resourceName
                                    - restartPolicy
                                    type: object
                                  type: array
                                resources:
                                  properties:
                                    claims:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          request:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    limits:
                                      additionalProperties:
                                        pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                restartPolicy:
                                  type: string
                                restartPolicyRules:
                                  items:
                                    properties:
                                      action:
                                        type: string
                                      exitCodes:
                                        properties:
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              format: int32
                                              type: integer
                                            type: array
                                        required:
                                        - operator
                                        type: object
                                    required:
                                    - action
                                    type: object
                                  type: array
                                securityContext:
                                  properties:
                                    allowPrivilegeEscalation:
                                      type: boolean
                                    appArmorProfile:
                                      properties:
                                        localhostProfile:
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    capabilities:
                                      properties:
                                        add:
                                          items:
                                            type: string
                                          type: array
                                        drop:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    privileged:
                                      type: boolean
                                    procMount:
                                      type: string
                                    readOnlyRootFilesystem:
                                      type: boolean
                                    runAsGroup:
                                      format: int64
                                      type: integer
                                    runAsNonRoot:
                                      type: boolean
                                    runAsUser:
                                      format: int64
                                      type: integer
                                    seLinuxOptions:
                                      properties:
                                        level:
                                          type: string
                                        role:
                                          type: string
                                        type:
                                          type: string
                                        user:
                                          type: string
                                      type: object
                                    seccompProfile:
                                      properties:
                                        localhostProfile:
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    windowsOptions:
                                      properties:
                                        gmsaCredentialSpec:
                                          type: string
                                        gmsaCredentialSpecName:
                                          type: string
                                        hostProcess:
                                          type: boolean
                                        runAsUserName:
                                          type: string
                                      type: object
                                  type: object
                                startupProbe:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      type: integer
                                    grpc:
                                      properties:
                                        mode:
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        service:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      type: integer
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      type: integer
                                  type: object
                                stdin:
                                  type: boolean
                                stdinOnce:
                                  type: boolean
                                terminationMessagePath:
                                  type: string
                                terminationMessagePolicy:
                                  type: string
                                tty:
                                  type: boolean
                                volumeDevices:
                                  items:
                                    properties:
                                      devicePath:
                                        type: string
                                      name:
                                        type: string
                                    required:
                                    - devicePath
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - devicePath
                                  x-kubernetes-list-type: map
                                volumeMounts:
                                  items:
                                    properties:
                                      bindMountOptions:
                                        items:
                                          type: string
                                        type: array
                                      mountPath:
                                        type: string
                                      mountPropagation:
                                        type: string
                                      name:
                                        type: string
                                      readOnly:
                                        type: boolean
                                      recursiveReadOnly:
                                        type: string
                                      subPath:
                                        type: string
                                      subPathExpr:
                                        type: string
                                    required:
                                    - mountPath
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - mountPath
                                  x-kubernetes-list-type: map
                                workingDir:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          nodeName:
                            type: string
                          nodeSelector:
                            additionalProperties:
                              type: string
                            type: object
                          os:
                            properties:
                              name:
                                type: string
                            required:
                            - name
                            type: object
                          overhead:
                            additionalProperties:
                              pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                              x-kubernetes-int-or-string: true
                            type: object
                          preemptionPolicy:
                            type: string
                          priority:
                            format: int32
                            type: integer
                          priorityClassName:
                            type: string
                          readinessGates:
                            items:
                              properties:
                                conditionType:
                                  type: string
                              required:
                              - conditionType
                              type: object
                            type: array
                          resourceClaims:
                            items:
                              properties:
                                name:
                                  type: string
                                resourceClaimName:
                                  type: string
                                resourceClaimTemplateName:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          resources:
                            properties:
                              claims:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    request:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                              limits:
                                additionalProperties:
                                  pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                  x-kubernetes-int-or-string: true
                                type: object
                              requests:
                                additionalProperties:
                                  pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                  x-kubernetes-int-or-string: true
                                type: object
                            type: object
                          restartPolicy:
                            pattern: ^(Always)?$
                            type: string
                          runtimeClassName:
                            type: string
                          schedulerName:
                            type: string
                          schedulingGates:
                            items:
                              properties:
                                name:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          schedulingGroup:
                            properties:
                              podGroupName:
                                type: string
                            type: object
                          securityContext:
                            properties:
                              appArmorProfile:
                                properties:
                                  localhostProfile:
                                    type: string
                                  type:
                                    type: string
                                required:
                                - type
                                type: object
                              fsGroup:
                                format: int64
                                type: integer
                              fsGroupChangePolicy:
                                type: string
                              runAsGroup:
                                format: int64
                                type: integer
                              runAsNonRoot:
                                type: boolean
                              runAsUser:
                                format: int64
                                type: integer
                              seLinuxChangePolicy:
                                type: string
                              seLinuxOptions:
                                properties:
                                  level:
                                    type: string
                                  role:
                                    type: string
                                  type:
                                    type: string
                                  user:
                                    type: string
                                type: object
                              seccompProfile:
                                properties:
                                  localhostProfile:
                                    type: string
                                  type:
                                    type: string
                                required:
                                - type
                                type: object
                              supplementalGroups:
                                items:
                                  format: int64
                                  type: integer
                                type: array
                              supplementalGroupsPolicy:
                                type: string
                              sysctls:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                              windowsOptions:
                                properties:
                                  gmsaCredentialSpec:
                                    type: string
                                  gmsaCredentialSpecName:
                                    type: string
                                  hostProcess:
                                    type: boolean
                                  runAsUserName:
                                    type: string
                                type: object
                            type: object
                          serviceAccount:
                            type: string
                          serviceAccountName:
                            type: string
                          setHostnameAsFQDN:
                            type: boolean
                          shareProcessNamespace:
                            type: boolean
                          subdomain:
                            type: string
                          terminationGracePeriodSeconds:
                            format: int64
                            type: integer
                          tolerations:
                            items:
                              properties:
                                effect:
                                  type: string
                                key:
                                  type: string
                                operator:
                                  type: string
                                tolerationSeconds:
                                  format: int64
                                  type: integer
                                value:
                                  type: string
                              type: object
                            type: array
                          topologySpreadConstraints:
                            items:
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                maxSkew:
                                  format: int32
                                  type: integer
                                minDomains:
                                  format: int32
                                  type: integer
                                nodeAffinityPolicy:
                                  type: string
                                nodeTaintsPolicy:
                                  type: string
                                topologyKey:
                                  type: string
                                whenUnsatisfiable:
                                  type: string
                              required:
                              - maxSkew
                              - topologyKey
                              - whenUnsatisfiable
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - topologyKey
                            - whenUnsatisfiable
                            x-kubernetes-list-type: map
                          volumes:
                            items:
                              properties:
                                awsElasticBlockStore:
                                  properties:
                                    fsType:
                                      type: string
                                    partition:
                                      format: int32
                                      type: integer
                                    readOnly:
                                      type: boolean
                                    volumeID:
                                      type: string
                                  required:
                                  - volumeID
                                  type: object
                                azureDisk:
                                  properties:
                                    cachingMode:
                                      type: string
                                    diskName:
                                      type: string
                                    diskURI:
                                      type: string
                                    fsType:
                                      type: string
                                    kind:
                                      type: string
                                    readOnly:
                                      type: boolean
                                  required:
                                  - diskName
                                  - diskURI
                                  type: object
                                azureFile:
                                  properties:
                                    readOnly:
                                      type: boolean
                                    secretName:
                                      type: string
                                    shareName:
                                      type: string
                                  required:
                                  - secretName
                                  - shareName
                                  type: object
                                cephfs:
                                  properties:
                                    monitors:
                                      items:
                                        type: string
                                      type: array
                                    path:
                                      type: string
                                    readOnly:
                                      type: boolean
                                    secretFile:
                                      type: string
                                    secretRef:
                                      properties:
                                        name:
                                          type: string
                                      type: object
                                    user:
                                      type: string
                                  required:
                                  - monitors
                                  type: object
                                cinder:
                                  properties:
                                    fsType:
                                      type: string
                                    readOnly:
                                      type: boolean
                                    secretRef:
                                      properties:
                                        name:
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    volumeID:
                                      type: string
                                  required:
                                  - volumeID
                                  type: object
                                configMap:
                                  properties:
                                    defaultMode:
                                      format: int32
                                      type: integer
                                    defaultUser:
                                      format: int64
                                      type: integer
                                    items:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          mode:
                                            format: int32
                                            type: integer
                                          path:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                        required:
                                        - key
                                        - path
                                        type: object
                                      type: array
                                    name:
                                      type: string
                                    optional:
                                      type: boolean
                                  required:
                                  - name
                                  type: object
                                csi:
                                  properties:
                                    driver:
                                      type: string
                                    fsType:
                                      type: string
                                    nodePublishSecretRef:
                                      properties:
                                        name:
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    readOnly:
                                      type: boolean
                                    volumeAttributes:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  required:
                                  - driver
                                  type: object
                                downwardAPI:
                                  properties:
                                    defaultMode:
                                      format: int32
                                      type: integer
                                    defaultUser:
                                      format: int64
                                      type: integer
                                    items:
                                      items:
                                        properties:
                                          fieldRef:
                                            properties:
                                              apiVersion:
                                                type: string
                                              fieldPath:
                                                type: string
                                            required:
                                            - fieldPath
                                            type: object
                                          mode:
                                            format: int32
                                            type: integer
                                          path:
                                            type: string
                                          resourceFieldRef:
                                            properties:
                                              containerName:
                                                type: string
                                              divisor:
                                                nullable: true
                                                pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                x-kubernetes-int-or-string: true
                                              resource:
                                                type: string
                                            required:
                                            - resource
                                            type: object
                                          user:
                                            format: int64
                                            type: integer
                                        required:
                                        - path
                                        type: object
                                      type: array
                                  type: object
                                emptyDir:
                                  properties:
                                    medium:
                                      type: string
                                    mode:
                                      format: int32
                                      type: integer
                                    sizeLimit:
                                      nullable: true
                                      pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                      x-kubernetes-int-or-string: true
                                  type: object
                                ephemeral:
                                  properties:
                                    volumeClaimTemplate:
                                      properties:
                                        metadata:
                                          properties:
                                            annotations:
                                              additionalProperties:
                                                type: string
                                              type: object
                                            creationTimestamp:
                                              format: date-time
                                              nullable: true
                                              type: string
                                            deletionGracePeriodSeconds:
                                              format: int64
                                              type: integer
                                            deletionTimestamp:
                                              format: date-time
                                              type: string
                                            finalizers:
                                              items:
                                                type: string
                                              type: array
                                            generateName:
                                              type: string
                                            generation:
                                              format: int64
                                              type: integer
                                            labels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                            managedFields:
                                              items:
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  fieldsType:
                                                    type: string
                                                  fieldsV1:
                                                    type: object
                                                  manager:
                                                    type: string
                                                  operation:
                                                    type: string
                                                  subresource:
                                                    type: string
                                                  time:
                                                    format: date-time
                                                    type: string
                                                type: object
                                              type: array
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            ownerReferences:
                                              items:
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  blockOwnerDeletion:
                                                    type: boolean
                                                  controller:
                                                    type: boolean
                                                  kind:
                                                    type: string
                                                  name:
                                                    type: string
                                                  uid:
                                                    type: string
                                                required:
                                                - apiVersion
                                                - kind
                                                - name
                                                - uid
                                                type: object
                                              type: array
                                            resourceVersion:
                                              type: string
                                            selfLink:
                                              type: string
                                            uid:
                                              type: string
                                          type: object
                                        spec:
                                          properties:
                                            accessModes:
                                              items:
                                                type: string
                                              type: array
                                            dataSource:
                                              properties:
                                                apiGroup:
                                                  type: string
                                                kind:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - kind
                                              - name
                                              type: object
                                            dataSourceRef:
                                              properties:
                                                apiGroup:
                                                  type: string
                                                kind:
                                                  type: string
                                                name:
                                                  type: string
                                                namespace:
                                                  type: string
                                              required:
                                              - kind
                                              - name
                                              type: object
                                            resources:
                                              properties:
                                                limits:
                                                  additionalProperties:
                                                    pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                    x-kubernetes-int-or-string: true
                                                  type: object
                                                requests:
                                                  additionalProperties:
                                                    pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                    x-kubernetes-int-or-string: true
                                                  type: object
                                              type: object
                                            selector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            storageClassName:
                                              type: string
                                            volumeAttributesClassName:
                                              type: string
                                            volumeMode:
                                              type: string
                                            volumeName:
                                              type: string
                                          type: object
                                      required:
                                      - spec
                                      type: object
                                  type: object
                                fc:
                                  properties:
                                    fsType:
                                      type: string
                                    lun:
                                      format: int32
                                      type: integer
                                    readOnly:
                                      type: boolean
                                    targetWWNs:
                                      items:
                                        type: string
                                      type: array
                                    wwids:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                flexVolume:
                                  properties:
                                    driver:
                                      type: string
                                    fsType:
                                      type: string
                                    options:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    readOnly:
                                      type: boolean
                                    secretRef:
                                      properties:
                                        name:
                                          type: string
                                      type: object
                                  required:
                                  - driver
                                  type: object
                                flocker:
                                  properties:
                                    datasetName:
                                      type: string
                                    datasetUUID:
                                      type: string
                                  type: object
                                gcePersistentDisk:
                                  properties:
                                    fsType:
                                      type: string
                                    partition:
                                      format: int32
                                      type: integer
                                    pdName:
                                      type: string
                                    readOnly:
                                      type: boolean
                                  required:
                                  - pdName
                                  type: object
                                gitRepo:
                                  properties:
                                    directory:
                                      type: string
                                    repository:
                                      type: string
                                    revision:
                                      type: string
                                  required:
                                  - repository
                                  type: object
                                glusterfs:
                                  properties:
                                    endpoints:
                                      type: string
                                    path:
                                      type: string
                                    readOnly:
                                      type: boolean
                                  required:
                                  - endpoints
                                  - path
                                  type: object
                                hostPath:
                                  properties:
                                    path:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - path
                                  type: object
                                image:
                                  properties:
                                    pullPolicy:
                                      type: string
                                    reference:
                                      type: string
                                  type: object
                                iscsi:
                                  properties:
                                    chapAuthDiscovery:
                                      type: boolean
                                    chapAuthSession:
                                      type: boolean
                                    fsType:
                                      type: string
                                    initiatorName:
                                      type: string
                                    iqn:
                                      type: string
                                    iscsiInterface:
                                      type: string
                                    lun:
                                      format: int32
                                      type: integer
                                    portals:
                                      items:
                                        type: string
                                      type: array
                                    readOnly:
                                      type: boolean
                                    secretRef:
                                      properties:
                                        name:
                                          type: string
                                      type: object
                                    targetPortal:
                                      type: string
                                  required:
                                  - iqn
                                  - targetPortal
                                  type: object
                                name:
                                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                  type: string
                                nfs:
                                  properties:
                                    path:
                                      type: string
                                    readOnly:
                                      type: boolean
                                    server:
                                      type: string
                                  required:
                                  - path
                                  - server
                                  type: object
                                persistentVolumeClaim:
                                  properties:
                                    claimName:
                                      type: string
                                    readOnly:
                                      type: boolean
                                  required:
                                  - claimName
                                  type: object
                                photonPersistentDisk:
                                  properties:
                                    fsType:
                                      type: string
                                    pdID:
                                      type: string
                                  required:
                                  - pdID
                                  type: object
                                portworxVolume:
                                  properties:
                                    fsType:
                                      type: string
                                    readOnly:
                                      type: boolean
                                    volumeID:
                                      type: string
                                  required:
                                  - volumeID
                                  type: object
                                projected:
                                  properties:
                                    defaultMode:
                                      format: int32
                                      type: integer
                                    defaultUser:
                                      format: int64
                                      type: integer
                                    sources:
                                      items:
                                        properties:
                                          clusterTrustBundle:
                                            properties:
                                              labelSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                              path:
                                                type: string
                                              signerName:
                                                type: string
                                              user:
                                                format: int64
                                                type: integer
                                            required:
                                            - path
                                            type: object
                                          configMap:
                                            properties:
                                              items:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    mode:
                                                      format: int32
                                                      type: integer
                                                    path:
                                                      type: string
                                                    user:
                                                      format: int64
                                                      type: integer
                                                  required:
                                                  - key
                                                  - path
                                                  type: object
                                                type: array
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            required:
                                            - name
                                            type: object
                                          downwardAPI:
                                            properties:
                                              items:
                                                items:
                                                  properties:
                                                    fieldRef:
                                                      properties:
                                                        apiVersion:
                                                          type: string
                                                        fieldPath:
                                                          type: string
                                                      required:
                                                      - fieldPath
                                                      type: object
                                                    mode:
                                                      format: int32
                                                      type: integer
                                                    path:
                                                      type: string
                                                    resourceFieldRef:
                                                      properties:
                                                        containerName:
                                                          type: string
                                                        divisor:
                                                          nullable: true
                                                          pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                          x-kubernetes-int-or-string: true
                                                        resource:
                                                          type: string
                                                      required:
                                                      - resource
                                                      type: object
                                                    user:
                                                      format: int64
                                                      type: integer
                                                  required:
                                                  - path
                                                  type: object
                                                type: array
                                            type: object
                                          podCertificate:
                                            properties:
                                              certificateChainPath:
                                                type: string
                                              credentialBundlePath:
                                                type: string
                                              keyPath:
                                                type: string
                                              keyType:
                                                type: string
                                              maxExpirationSeconds:
                                                format: int32
                                                type: integer
                                              signerName:
                                                type: string
                                              user:
                                                format: int64
                                                type: integer
                                              userAnnotations:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            required:
                                            - keyType
                                            - signerName
                                            type: object
                                          secret:
                                            properties:
                                              items:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    mode:
                                                      format: int32
                                                      type: integer
                                                    path:
                                                      type: string
                                                    user:
                                                      format: int64
                                                      type: integer
                                                  required:
                                                  - key
                                                  - path
                                                  type: object
                                                type: array
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            required:
                                            - name
                                            type: object
                                          serviceAccountToken:
                                            properties:
                                              audience:
                                                type: string
                                              expirationSeconds:
                                                format: int64
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                format: int64
                                                type: integer
                                            required:
                                            - path
                                            type: object
                                        type: object
                                      type: array
                                  type: object
                                quobyte:
                                  properties:
                                    group:
                                      type: string
                                    readOnly:
                                      type: boolean
                                    registry:
                                      type: string
                                    tenant:
                                      type: string
                                    user:
                                      type: string
                                    volume:
                                      type: string
                                  required:
                                  - registry
                                  - volume
                                  type: object
                                rbd:
                                  properties:
                                    fsType:
                                      type: string
                                    image:
                                      type: string
                                    keyring:
                                      type: string
                                    monitors:
                                      items:
                                        type: string
                                      type: array
                                    pool:
                                      type: string
                                    readOnly:
                                      type: boolean
                                    secretRef:
                                      properties:
                                        name:
                                          type: string
                                      type: object
                                    user:
                                      type: string
                                  required:
                                  - image
                                  - monitors
                                  type: object
                                scaleIO:
                                  properties:
                                    fsType:
                                      type: string
                                    gateway:
                                      type: string
                                    protectionDomain:
                                      type: string
                                    readOnly:
                                      type: boolean
                                    secretRef:
                                      properties:
                                        name:
                                          type: string
                                      type: object
                                    sslEnabled:
                                      type: boolean
                                    storageMode:
                                      type: string
                                    storagePool:
                                      type: string
                                    system:
                                      type: string
                                    volumeName:
                                      type: string
                                  required:
                                  - gateway
                                  - system
                                  type: object
                                secret:
                                  properties:
                                    defaultMode:
                                      format: int32
                                      type: integer
                                    defaultUser:
                                      format: int64
                                      type: integer
                                    items:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          mode:
                                            format: int32
                                            type: integer
                                          path:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                        required:
                                        - key
                                        - path
                                        type: object
                                      type: array
                                    optional:
                                      type: boolean
                                    secretName:
                                      type: string
                                  type: object
                                storageos:
                                  properties:
                                    fsType:
                                      type: string
                                    readOnly:
                                      type: boolean
                                    secretRef:
                                      properties:
                                        name:
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    volumeName:
                                      type: string
                                    volumeNamespace:
                                      type: string
                                  type: object
                                vsphereVolume:
                                  properties:
                                    fsType:
                                      type: string
                                    storagePolicyID:
                                      type: string
                                    storagePolicyName:
                                      type: string
                                    volumePath:
                                      type: string
                                  required:
                                  - volumePath
                                  type: object
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                        required:
                        - containers
                        type: object
                    required:
                    - spec
                    type: object
                type: object
              deploymentLabels:
                additionalProperties:
                  type: string
                description: Labels for every version's Deployment. A change restarts no pod.
                type: object
                x-kubernetes-validations:
                - message: >-
                    deploymentLabels cannot set temporal.io/deployment-name, temporal.io/build-id
                    or temporal.io/worker-group, which select the pods
                  rule: "!('temporal.io/deployment-name' in self) && !('temporal.io/build-id' in self) && !('temporal.io/worker-group' in self)"
              drainingDeployment:
                description: The size of a version that is draining.
                nullable: true
                properties:
                  replicas:
                    description: The pods of a draining version. It applies only while `replicas` is set.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                type: object
              minReadySeconds:
                default: 0
                description: How long a pod must be ready to count as available.
                format: int32
                maximum: 2147483647.0
                minimum: 0.0
                nullable: true
                type: integer
              progressDeadlineSeconds:
                default: 600
                description: How long a version's Deployment may make no progress before Kubernetes says so.
                format: int32
                maximum: 2147483647.0
                minimum: 0.0
                nullable: true
                type: integer
              replicas:
                description: >-
                  The pods of each version that takes new work. Omit it to leave the count to an
                  autoscaler.
                format: int32
                maximum: 2147483647.0
                minimum: 0.0
                nullable: true
                type: integer
              rollout:
                description: How new work moves to a new build.
                properties:
                  analysis:
                    description: |-
                      How the build is judged by its results. Without it, a `Progressive` ramp is still aborted if
                      it fails, and otherwise goes on by its timer.
                    nullable: true
                    properties:
                      afterPromotion:
                        description: |-
                          How long judging goes on once the build is current, while the one before keeps its pods. The
                          default is `10m` under `AllAtOnce`, and otherwise `0s`.
                        maxLength: 64
                        minLength: 1
                        nullable: true
                        pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                        type: string
                      failureLimit:
                        description: How many looks in a row must fail. The default is 2.
                        format: int32
                        maximum: 2147483647.0
                        minimum: 1.0
                        nullable: true
                        type: integer
                      interval:
                        description: "The time between two looks: at least `1s`, and `30s` by default."
                        maxLength: 64
                        minLength: 1
                        nullable: true
                        pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                        type: string
                      maxActivityFailurePercent:
                        description: The same for attempts of activities. The default is 20.
                        format: int32
                        maximum: 100.0
                        minimum: 0.0
                        nullable: true
                        type: integer
                      maxFailedPercent:
                        description: >-
                          By how many points the share of failed workflows may exceed the current
                          build's. The default is 5.
                        format: int32
                        maximum: 100.0
                        minimum: 0.0
                        nullable: true
                        type: integer
                      maxPodRestarts:
                        description: How often the build's pods may restart. The default is 3.
                        format: int32
                        maximum: 2147483647.0
                        minimum: 0.0
                        nullable: true
                        type: integer
                      maxStuckWorkflows:
                        description: >-
                          How many more workflows may be stuck than the current build's share predicts.
                          The default is 2.
                        format: int32
                        maximum: 2147483647.0
                        minimum: 0.0
                        nullable: true
                        type: integer
                      minWorkflows:
                        description: How many workflows must have closed before a ratio counts. The default is 20.
                        format: int32
                        maximum: 2147483647.0
                        minimum: 0.0
                        nullable: true
                        type: integer
                      onFailure:
                        description: What a failed analysis does. The default is `Abort`.
                        enum:
                        - Abort
                        - Pause
                        - Report
                        - null
                        nullable: true
                        type: string
                      onInconclusive:
                        description: Whether a step with too little traffic waits for more. The default is `Hold`.
                        enum:
                        - Hold
                        - Proceed
                        - null
                        nullable: true
                        type: string
                    type: object
                  gate:
                    description: >-
                      A workflow that must complete on each of a build's task queues before it takes
                      traffic.
                    nullable: true
                    properties:
                      attempts:
                        description: How many runs on one task queue may fail before the gate does. The default is 1.
                        format: int32
                        maximum: 10.0
                        minimum: 1.0
                        nullable: true
                        type: integer
                      encoding:
                        description: >-
                          How the argument is encoded. The default is `json/plain`. A binary one needs
                          `inputFrom`.
                        enum:
                        - json/plain
                        - binary/plain
                        - json/protobuf
                        - binary/protobuf
                        - null
                        nullable: true
                        type: string
                      input:
                        description: "Its one argument: any JSON. Excludes `inputFrom`."
                        x-kubernetes-preserve-unknown-fields: true
                      inputFrom:
                        description: |-
                          A key that holds its one argument. A run whose input came from a Secret is deleted
                          once it has ended, or its build is replaced.
                        nullable: true
                        properties:
                          configMapKeyRef:
                            description: A key of a ConfigMap.
                            nullable: true
                            properties:
                              key:
                                description: The key.
                                type: string
                              name:
                                default: ""
                                description: The object's name.
                                type: string
                              optional:
                                description: "Accepted and ignored: a missing object or key is always an error."
                                nullable: true
                                type: boolean
                            required:
                            - key
                            type: object
                          secretKeyRef:
                            description: A key of a Secret. Temporal stores the value in the workflow's history.
                            nullable: true
                            properties:
                              key:
                                description: The key.
                                type: string
                              name:
                                default: ""
                                description: The object's name.
                                type: string
                              optional:
                                description: "Accepted and ignored: a missing object or key is always an error."
                                nullable: true
                                type: boolean
                            required:
                            - key
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: inputFrom needs exactly one of configMapKeyRef and secretKeyRef
                          rule: has(self.configMapKeyRef) != has(self.secretKeyRef)
                      messageType:
                        description: The full name of the argument's Protobuf message. `binary/protobuf` needs it.
                        minLength: 1
                        nullable: true
                        type: string
                      taskQueues:
                        description: >-
                          The task queues to run it on. Omitted, they are the build's workflow task
                          queues.
                        items:
                          maxLength: 1000
                          minLength: 1
                          type: string
                        maxItems: 100
                        type: array
                      timeout:
                        description: "How long one run may take: at least `1s`, and `1h` by default."
                        maxLength: 64
                        minLength: 1
                        nullable: true
                        pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                        type: string
                      workflowType:
                        description: The workflow to run.
                        minLength: 1
                        type: string
                    required:
                    - workflowType
                    type: object
                    x-kubernetes-validations:
                    - message: give the gate input or inputFrom, not both
                      optionalOldSelf: true
                      rule: "!(has(dyn(self).input) && has(self.inputFrom)) || (oldSelf.hasValue() && has(dyn(oldSelf.value()).input) && has(oldSelf.value().inputFrom))"
                    - message: a binary encoding needs inputFrom
                      rule: >-
                        has(self.inputFrom) || !has(self.encoding) || self.encoding == 'json/plain' ||
                        self.encoding == 'json/protobuf'
                    - message: the encoding binary/protobuf needs messageType
                      rule: >-
                        has(self.messageType) || !has(self.encoding) || self.encoding !=
                        'binary/protobuf'
                    - message: messageType needs the encoding json/protobuf or binary/protobuf
                      rule: "!has(self.messageType) || (has(self.encoding) && (self.encoding == 'json/protobuf' || self.encoding == 'binary/protobuf'))"
                  ignoreMissingTaskQueues:
                    description: >-
                      Lets a build take traffic though it does not poll a task queue of the current
                      build.
                    nullable: true
                    type: boolean
                  steps:
                    description: The ramp, in rising order. Only `Progressive` reads it.
                    items:
                      properties:
                        gate:
                          description: A workflow that starts with this step, and must complete before the step ends.
                          nullable: true
                          properties:
                            attempts:
                              description: How many runs on one task queue may fail before the gate does. The default is 1.
                              format: int32
                              maximum: 10.0
                              minimum: 1.0
                              nullable: true
                              type: integer
                            encoding:
                              description: >-
                                How the argument is encoded. The default is `json/plain`. A binary one needs
                                `inputFrom`.
                              enum:
                              - json/plain
                              - binary/plain
                              - json/protobuf
                              - binary/protobuf
                              - null
                              nullable: true
                              type: string
                            input:
                              description: "Its one argument: any JSON. Excludes `inputFrom`."
                              x-kubernetes-preserve-unknown-fields: true
                            inputFrom:
                              description: |-
                                A key that holds its one argument. A run whose input came from a Secret is deleted
                                once it has ended, or its build is replaced.
                              nullable: true
                              properties:
                                configMapKeyRef:
                                  description: A key of a ConfigMap.
                                  nullable: true
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      default: ""
                                      description: The object's name.
                                      type: string
                                    optional:
                                      description: "Accepted and ignored: a missing object or key is always an error."
                                      nullable: true
                                      type: boolean
                                  required:
                                  - key
                                  type: object
                                secretKeyRef:
                                  description: A key of a Secret. Temporal stores the value in the workflow's history.
                                  nullable: true
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      default: ""
                                      description: The object's name.
                                      type: string
                                    optional:
                                      description: "Accepted and ignored: a missing object or key is always an error."
                                      nullable: true
                                      type: boolean
                                  required:
                                  - key
                                  type: object
                              type: object
                              x-kubernetes-validations:
                              - message: inputFrom needs exactly one of configMapKeyRef and secretKeyRef
                                rule: has(self.configMapKeyRef) != has(self.secretKeyRef)
                            messageType:
                              description: The full name of the argument's Protobuf message. `binary/protobuf` needs it.
                              minLength: 1
                              nullable: true
                              type: string
                            taskQueues:
                              description: >-
                                The task queues to run it on. Omitted, they are the build's workflow task
                                queues.
                              items:
                                maxLength: 1000
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            timeout:
                              description: "How long one run may take: at least `1s`, and `1h` by default."
                              maxLength: 64
                              minLength: 1
                              nullable: true
                              pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                              type: string
                            workflowType:
                              description: The workflow to run.
                              minLength: 1
                              type: string
                          required:
                          - workflowType
                          type: object
                          x-kubernetes-validations:
                          - message: give the gate input or inputFrom, not both
                            rule: "!(has(dyn(self).input) && has(self.inputFrom))"
                          - message: a binary encoding needs inputFrom
                            rule: >-
                              has(self.inputFrom) || !has(self.encoding) || self.encoding == 'json/plain' ||
                              self.encoding == 'json/protobuf'
                          - message: the encoding binary/protobuf needs messageType
                            rule: >-
                              has(self.messageType) || !has(self.encoding) || self.encoding !=
                              'binary/protobuf'
                          - message: messageType needs the encoding json/protobuf or binary/protobuf
                            rule: "!has(self.messageType) || (has(self.encoding) && (self.encoding == 'json/protobuf' || self.encoding == 'binary/protobuf'))"
                        pause:
                          description: "In place of `pauseDuration`: the step lasts until a person promotes the build."
                          enum:
                          - UntilPromoted
                          - null
                          nullable: true
                          type: string
                        pauseDuration:
                          description: "How long to stay at this step: at least `30s`. A day is `1d`."
                          maxLength: 64
                          nullable: true
                          type: string
                          x-kubernetes-validations:
                          - message: pauseDuration must be a duration such as 30s, 1.5h or 1d12h
                            rule: >-
                              self.matches('^[+]?(0|([0-9]+d)?(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))*)$')
                          - message: pauseDuration must be at least 30s
                            rule: "!self.matches('^[+]?(0|([0-9]+d)?(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))*)$') || self.matches('^[+]?0*[1-9][0-9]*d') || duration(self.substring(self.indexOf('d') + 1) + '0s') >= duration('30s')"
                        rampPercentage:
                          description: The share of new workflows that the build takes.
                          format: int32
                          maximum: 99.0
                          minimum: 1.0
                          type: integer
                      required:
                      - rampPercentage
                      type: object
                      x-kubernetes-validations:
                      - message: give each step exactly one of pauseDuration and pause
                        rule: has(self.pauseDuration) != has(self.pause)
                    maxItems: 20
                    type: array
                  strategy:
                    description: |-
                      `Manual` never changes the routing, `AllAtOnce` promotes a ready build, and `Progressive`
                      ramps through `steps` first.
                    enum:
                    - Manual
                    - AllAtOnce
                    - Progressive
                    type: string
                required:
                - strategy
                type: object
                x-kubernetes-validations:
                - message: the Progressive strategy needs at least one step
                  rule: self.strategy != 'Progressive' || (has(self.steps) && size(self.steps) > 0)
                - message: each step's rampPercentage must be higher than the one before
                  optionalOldSelf: true
                  rule: >-
                    self.strategy != 'Progressive' || !has(self.steps) || (self.steps.map(s,
                    s.rampPercentage).isSorted() && self.steps.all(a, self.steps.exists_one(b,
                    b.rampPercentage == a.rampPercentage))) || (oldSelf.hasValue() && oldSelf.value().strategy ==
                    self.strategy && has(oldSelf.value().steps) && oldSelf.value().steps.map(s,
                    s.rampPercentage) == self.steps.map(s, s.rampPercentage))
              sunset:
                default: {}
                description: When a version that Temporal calls drained goes.
                properties:
                  deleteDelay:
                    default: 24h
                    description: From then until it is deleted, in Kubernetes and in Temporal.
                    maxLength: 64
                    minLength: 1
                    nullable: true
                    pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                    type: string
                  scaledownDelay:
                    default: 1h
                    description: From drained until its pods are stopped.
                    maxLength: 64
                    minLength: 1
                    nullable: true
                    pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                    type: string
                type: object
              template:
                description: The pod template. A change makes a new build.
                nullable: true
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      creationTimestamp:
                        format: date-time
                        nullable: true
                        type: string
                      deletionGracePeriodSeconds:
                        format: int64
                        type: integer
                      deletionTimestamp:
                        format: date-time
                        type: string
                      finalizers:
                        items:
                          type: string
                        type: array
                      generateName:
                        type: string
                      generation:
                        format: int64
                        type: integer
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                      managedFields:
                        items:
                          properties:
                            apiVersion:
                              type: string
                            fieldsType:
                              type: string
                            fieldsV1:
                              type: object
                            manager:
                              type: string
                            operation:
                              type: string
                            subresource:
                              type: string
                            time:
                              format: date-time
                              type: string
                          type: object
                        type: array
                      name:
                        type: string
                      namespace:
                        type: string
                      ownerReferences:
                        items:
                          properties:
                            apiVersion:
                              type: string
                            blockOwnerDeletion:
                              type: boolean
                            controller:
                              type: boolean
                            kind:
                              type: string
                            name:
                              type: string
                            uid:
                              type: string
                          type: object
                        type: array
                      resourceVersion:
                        type: string
                      selfLink:
                        type: string
                      uid:
                        type: string
                    type: object
                  spec:
                    properties:
                      activeDeadlineSeconds:
                        format: int64
                        type: integer
                      affinity:
                        properties:
                          nodeAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    preference:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - weight
                                  type: object
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                properties:
                                  nodeSelectorTerms:
                                    items:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                      type: object
                                    type: array
                                required:
                                - nodeSelectorTerms
                                type: object
                            type: object
                          podAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                            type: object
                          podAntiAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                            type: object
                        type: object
                      automountServiceAccountToken:
                        type: boolean
                      containers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                            command:
                              items:
                                type: string
                              type: array
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            nullable: true
                                            pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              type: array
                            image:
                              type: string
                            imagePullPolicy:
                              pattern: ^(Always|IfNotPresent|Never)?$
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            name:
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    maximum: 65535.0
                                    minimum: 1.0
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    pattern: ^(TCP|UDP|SCTP)?$
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                limits:
                                  additionalProperties:
                                    pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        minItems: 1
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      dnsConfig:
                        properties:
                          nameservers:
                            items:
                              type: string
                            type: array
                          options:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          searches:
                            items:
                              type: string
                            type: array
                        type: object
                      dnsPolicy:
                        pattern: ^(ClusterFirst|ClusterFirstWithHostNet|Default|None)?$
                        type: string
                      enableServiceLinks:
                        type: boolean
                      ephemeralContainers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                            command:
                              items:
                                type: string
                              type: array
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            nullable: true
                                            pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              type: array
                            image:
                              type: string
                            imagePullPolicy:
                              pattern: ^(Always|IfNotPresent|Never)?$
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    maximum: 65535.0
                                    minimum: 1.0
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    pattern: ^(TCP|UDP|SCTP)?$
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                limits:
                                  additionalProperties:
                                    pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            targetContainerName:
                              type: string
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      evictionResponders:
                        items:
                          properties:
                            name:
                              type: string
                            priority:
                              format: int32
                              type: integer
                          required:
                          - name
                          - priority
                          type: object
                        type: array
                      hostAliases:
                        items:
                          properties:
                            hostnames:
                              items:
                                type: string
                              type: array
                            ip:
                              type: string
                          required:
                          - ip
                          type: object
                        type: array
                      hostIPC:
                        type: boolean
                      hostNetwork:
                        type: boolean
                      hostPID:
                        type: boolean
                      hostUsers:
                        type: boolean
                      hostname:
                        type: string
                      hostnameOverride:
                        type: string
                      imagePullSecrets:
                        items:
                          properties:
                            name:
                              type: string
                          type: object
                        type: array
                      initContainers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                            command:
                              items:
                                type: string
                              type: array
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            nullable: true
                                            pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              type: array
                            image:
                              type: string
                            imagePullPolicy:
                              pattern: ^(Always|IfNotPresent|Never)?$
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            name:
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    maximum: 65535.0
                                    minimum: 1.0
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    pattern: ^(TCP|UDP|SCTP)?$
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                limits:
                                  additionalProperties:
                                    pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      nodeName:
                        type: string
                      nodeSelector:
                        additionalProperties:
                          type: string
                        type: object
                      os:
                        properties:
                          name:
                            type: string
                        required:
                        - name
                        type: object
                      overhead:
                        additionalProperties:
                          pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                          x-kubernetes-int-or-string: true
                        type: object
                      preemptionPolicy:
                        type: string
                      priority:
                        format: int32
                        type: integer
                      priorityClassName:
                        type: string
                      readinessGates:
                        items:
                          properties:
                            conditionType:
                              type: string
                          required:
                          - conditionType
                          type: object
                        type: array
                      resourceClaims:
                        items:
                          properties:
                            name:
                              type: string
                            resourceClaimName:
                              type: string
                            resourceClaimTemplateName:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      resources:
                        properties:
                          claims:
                            items:
                              properties:
                                name:
                                  type: string
                                request:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                          limits:
                            additionalProperties:
                              pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      restartPolicy:
                        pattern: ^(Always)?$
                        type: string
                      runtimeClassName:
                        type: string
                      schedulerName:
                        type: string
                      schedulingGates:
                        items:
                          properties:
                            name:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      schedulingGroup:
                        properties:
                          podGroupName:
                            type: string
                        type: object
                      securityContext:
                        properties:
                          appArmorProfile:
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          fsGroup:
                            format: int64
                            type: integer
                          fsGroupChangePolicy:
                            type: string
                          runAsGroup:
                            format: int64
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            format: int64
                            type: integer
                          seLinuxChangePolicy:
                            type: string
                          seLinuxOptions:
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                            type: object
                          seccompProfile:
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          supplementalGroups:
                            items:
                              format: int64
                              type: integer
                            type: array
                          supplementalGroupsPolicy:
                            type: string
                          sysctls:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      serviceAccount:
                        type: string
                      serviceAccountName:
                        type: string
                      setHostnameAsFQDN:
                        type: boolean
                      shareProcessNamespace:
                        type: boolean
                      subdomain:
                        type: string
                      terminationGracePeriodSeconds:
                        format: int64
                        type: integer
                      tolerations:
                        items:
                          properties:
                            effect:
                              type: string
                            key:
                              type: string
                            operator:
                              type: string
                            tolerationSeconds:
                              format: int64
                              type: integer
                            value:
                              type: string
                          type: object
                        type: array
                      topologySpreadConstraints:
                        items:
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                            matchLabelKeys:
                              items:
                                type: string
                              type: array
                            maxSkew:
                              format: int32
                              type: integer
                            minDomains:
                              format: int32
                              type: integer
                            nodeAffinityPolicy:
                              type: string
                            nodeTaintsPolicy:
                              type: string
                            topologyKey:
                              type: string
                            whenUnsatisfiable:
                              type: string
                          required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - topologyKey
                        - whenUnsatisfiable
                        x-kubernetes-list-type: map
                      volumes:
                        items:
                          properties:
                            awsElasticBlockStore:
                              properties:
                                fsType:
                                  type: string
                                partition:
                                  format: int32
                                  type: integer
                                readOnly:
                                  type: boolean
                                volumeID:
                                  type: string
                              required:
                              - volumeID
                              type: object
                            azureDisk:
                              properties:
                                cachingMode:
                                  type: string
                                diskName:
                                  type: string
                                diskURI:
                                  type: string
                                fsType:
                                  type: string
                                kind:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - diskName
                              - diskURI
                              type: object
                            azureFile:
                              properties:
                                readOnly:
                                  type: boolean
                                secretName:
                                  type: string
                                shareName:
                                  type: string
                              required:
                              - secretName
                              - shareName
                              type: object
                            cephfs:
                              properties:
                                monitors:
                                  items:
                                    type: string
                                  type: array
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretFile:
                                  type: string
                                secretRef:
                                  properties:
                                    name:
                                      type: string
                                  type: object
                                user:
                                  type: string
                              required:
                              - monitors
                              type: object
                            cinder:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                volumeID:
                                  type: string
                              required:
                              - volumeID
                              type: object
                            configMap:
                              properties:
                                defaultMode:
                                  format: int32
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        format: int32
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - key
                                    - path
                                    type: object
                                  type: array
                                name:
                                  type: string
                                optional:
                                  type: boolean
                              required:
                              - name
                              type: object
                            csi:
                              properties:
                                driver:
                                  type: string
                                fsType:
                                  type: string
                                nodePublishSecretRef:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                readOnly:
                                  type: boolean
                                volumeAttributes:
                                  additionalProperties:
                                    type: string
                                  type: object
                              required:
                              - driver
                              type: object
                            downwardAPI:
                              properties:
                                defaultMode:
                                  format: int32
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                      mode:
                                        format: int32
                                        type: integer
                                      path:
                                        type: string
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            nullable: true
                                            pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - path
                                    type: object
                                  type: array
                              type: object
                            emptyDir:
                              properties:
                                medium:
                                  type: string
                                mode:
                                  format: int32
                                  type: integer
                                sizeLimit:
                                  nullable: true
                                  pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                  x-kubernetes-int-or-string: true
                              type: object
                            ephemeral:
                              properties:
                                volumeClaimTemplate:
                                  properties:
                                    metadata:
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        creationTimestamp:
                                          format: date-time
                                          nullable: true
                                          type: string
                                        deletionGracePeriodSeconds:
                                          format: int64
                                          type: integer
                                        deletionTimestamp:
                                          format: date-time
                                          type: string
                                        finalizers:
                                          items:
                                            type: string
                                          type: array
                                        generateName:
                                          type: string
                                        generation:
                                          format: int64
                                          type: integer
                                        labels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        managedFields:
                                          items:
                                            properties:
                                              apiVersion:
                                                type: string
                                              fieldsType:
                                                type: string
                                              fieldsV1:
                                                type: object
                                              manager:
                                                type: string
                                              operation:
                                                type: string
                                              subresource:
                                                type: string
                                              time:
                                                format: date-time
                                                type: string
                                            type: object
                                          type: array
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                        ownerReferences:
                                          items:
                                            properties:
                                              apiVersion:
                                                type: string
                                              blockOwnerDeletion:
                                                type: boolean
                                              controller:
                                                type: boolean
                                              kind:
                                                type: string
                                              name:
                                                type: string
                                              uid:
                                                type: string
                                            required:
                                            - apiVersion
                                            - kind
                                            - name
                                            - uid
                                            type: object
                                          type: array
                                        resourceVersion:
                                          type: string
                                        selfLink:
                                          type: string
                                        uid:
                                          type: string
                                      type: object
                                    spec:
                                      properties:
                                        accessModes:
                                          items:
                                            type: string
                                          type: array
                                        dataSource:
                                          properties:
                                            apiGroup:
                                              type: string
                                            kind:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - kind
                                          - name
                                          type: object
                                        dataSourceRef:
                                          properties:
                                            apiGroup:
                                              type: string
                                            kind:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                          required:
                                          - kind
                                          - name
                                          type: object
                                        resources:
                                          properties:
                                            limits:
                                              additionalProperties:
                                                pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                x-kubernetes-int-or-string: true
                                              type: object
                                            requests:
                                              additionalProperties:
                                                pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        selector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        storageClassName:
                                          type: string
                                        volumeAttributesClassName:
                                          type: string
                                        volumeMode:
                                          type: string
                                        volumeName:
                                          type: string
                                      type: object
                                  required:
                                  - spec
                                  type: object
                              type: object
                            fc:
                              properties:
                                fsType:
                                  type: string
                                lun:
                                  format: int32
                                  type: integer
                                readOnly:
                                  type: boolean
                                targetWWNs:
                                  items:
                                    type: string
                                  type: array
                                wwids:
                                  items:
                                    type: string
                                  type: array
                              type: object
                            flexVolume:
                              properties:
                                driver:
                                  type: string
                                fsType:
                                  type: string
                                options:
                                  additionalProperties:
                                    type: string
                                  type: object
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      type: string
                                  type: object
                              required:
                              - driver
                              type: object
                            flocker:
                              properties:
                                datasetName:
                                  type: string
                                datasetUUID:
                                  type: string
                              type: object
                            gcePersistentDisk:
                              properties:
                                fsType:
                                  type: string
                                partition:
                                  format: int32
                                  type: integer
                                pdName:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - pdName
                              type: object
                            gitRepo:
                              properties:
                                directory:
                                  type: string
                                repository:
                                  type: string
                                revision:
                                  type: string
                              required:
                              - repository
                              type: object
                            glusterfs:
                              properties:
                                endpoints:
                                  type: string
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - endpoints
                              - path
                              type: object
                            hostPath:
                              properties:
                                path:
                                  type: string
                                type:
                                  type: string
                              required:
                              - path
                              type: object
                            image:
                              properties:
                                pullPolicy:
                                  type: string
                                reference:
                                  type: string
                              type: object
                            iscsi:
                              properties:
                                chapAuthDiscovery:
                                  type: boolean
                                chapAuthSession:
                                  type: boolean
                                fsType:
                                  type: string
                                initiatorName:
                                  type: string
                                iqn:
                                  type: string
                                iscsiInterface:
                                  type: string
                                lun:
                                  format: int32
                                  type: integer
                                portals:
                                  items:
                                    type: string
                                  type: array
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      type: string
                                  type: object
                                targetPortal:
                                  type: string
                              required:
                              - iqn
                              - targetPortal
                              type: object
                            name:
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              type: string
                            nfs:
                              properties:
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                                server:
                                  type: string
                              required:
                              - path
                              - server
                              type: object
                            persistentVolumeClaim:
                              properties:
                                claimName:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - claimName
                              type: object
                            photonPersistentDisk:
                              properties:
                                fsType:
                                  type: string
                                pdID:
                                  type: string
                              required:
                              - pdID
                              type: object
                            portworxVolume:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                volumeID:
                                  type: string
                              required:
                              - volumeID
                              type: object
                            projected:
                              properties:
                                defaultMode:
                                  format: int32
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                sources:
                                  items:
                                    properties:
                                      clusterTrustBundle:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          signerName:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                        required:
                                        - path
                                        type: object
                                      configMap:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  format: int32
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - key
                                              - path
                                              type: object
                                            type: array
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      downwardAPI:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                fieldRef:
                                                  properties:
                                                    apiVersion:
                                                      type: string
                                                    fieldPath:
                                                      type: string
                                                  required:
                                                  - fieldPath
                                                  type: object
                                                mode:
                                                  format: int32
                                                  type: integer
                                                path:
                                                  type: string
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      nullable: true
                                                      pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  required:
                                                  - resource
                                                  type: object
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - path
                                              type: object
                                            type: array
                                        type: object
                                      podCertificate:
                                        properties:
                                          certificateChainPath:
                                            type: string
                                          credentialBundlePath:
                                            type: string
                                          keyPath:
                                            type: string
                                          keyType:
                                            type: string
                                          maxExpirationSeconds:
                                            format: int32
                                            type: integer
                                          signerName:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                          userAnnotations:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        required:
                                        - keyType
                                        - signerName
                                        type: object
                                      secret:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  format: int32
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - key
                                              - path
                                              type: object
                                            type: array
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      serviceAccountToken:
                                        properties:
                                          audience:
                                            type: string
                                          expirationSeconds:
                                            format: int64
                                            type: integer
                                          path:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                        required:
                                        - path
                                        type: object
                                    type: object
                                  type: array
                              type: object
                            quobyte:
                              properties:
                                group:
                                  type: string
                                readOnly:
                                  type: boolean
                                registry:
                                  type: string
                                tenant:
                                  type: string
                                user:
                                  type: string
                                volume:
                                  type: string
                              required:
                              - registry
                              - volume
                              type: object
                            rbd:
                              properties:
                                fsType:
                                  type: string
                                image:
                                  type: string
                                keyring:
                                  type: string
                                monitors:
                                  items:
                                    type: string
                                  type: array
                                pool:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      type: string
                                  type: object
                                user:
                                  type: string
                              required:
                              - image
                              - monitors
                              type: object
                            scaleIO:
                              properties:
                                fsType:
                                  type: string
                                gateway:
                                  type: string
                                protectionDomain:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      type: string
                                  type: object
                                sslEnabled:
                                  type: boolean
                                storageMode:
                                  type: string
                                storagePool:
                                  type: string
                                system:
                                  type: string
                                volumeName:
                                  type: string
                              required:
                              - gateway
                              - system
                              type: object
                            secret:
                              properties:
                                defaultMode:
                                  format: int32
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        format: int32
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - key
                                    - path
                                    type: object
                                  type: array
                                optional:
                                  type: boolean
                                secretName:
                                  type: string
                              type: object
                            storageos:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                volumeName:
                                  type: string
                                volumeNamespace:
                                  type: string
                              type: object
                            vsphereVolume:
                              properties:
                                fsType:
                                  type: string
                                storagePolicyID:
                                  type: string
                                storagePolicyName:
                                  type: string
                                volumePath:
                                  type: string
                              required:
                              - volumePath
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    required:
                    - containers
                    type: object
                required:
                - spec
                type: object
              versionedConfigMaps:
                description: |-
                  ConfigMaps whose content is part of the build. A change is a release, and each build's pods
                  read immutable copies.
                items:
                  maxLength: 253
                  minLength: 1
                  type: string
                maxItems: 64
                type: array
              workerGroups:
                description: "In place of one template: several, which are released as one build."
                items:
                  description: A part of every build, with a Deployment of its own.
                  properties:
                    autoscaling:
                      description: "In place of `deployment.replicas`: sizes the group from its `taskQueues`."
                      nullable: true
                      properties:
                        drainingMinReplicas:
                          description: >-
                            The fewest pods of a draining version. The default is 0 if `minReplicas` is,
                            and else 1.
                          format: int32
                          maximum: 2147483647.0
                          minimum: 0.0
                          nullable: true
                          type: integer
                        idleAfter:
                          description: "How long a version must be idle to go to zero: at least `2m`, and `10m` by default."
                          maxLength: 64
                          minLength: 1
                          nullable: true
                          pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                          type: string
                        maxReplicas:
                          description: The most pods of each version.
                          format: int32
                          maximum: 2147483647.0
                          minimum: 1.0
                          type: integer
                        minReplicas:
                          description: The fewest pods of a version that takes new work. The default is 1.
                          format: int32
                          maximum: 2147483647.0
                          minimum: 0.0
                          nullable: true
                          type: integer
                        protectBusyPods:
                          description: >-
                            Whether busy pods get a deletion cost, so that idle ones go first. The default
                            is true.
                          nullable: true
                          type: boolean
                        scaleDownDelay:
                          description: How long a size is kept after it was last needed. The default is `5m`.
                          maxLength: 64
                          minLength: 1
                          nullable: true
                          pattern: ^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                          type: string
                        targetBacklog:
                          description: The waiting tasks for each pod. The default is 10.
                          format: int32
                          maximum: 2147483647.0
                          minimum: 1.0
                          nullable: true
                          type: integer
                        targetSlotPercent:
                          description: The share of a pod's slots that should be in use. The default is 80.
                          format: int32
                          maximum: 100.0
                          minimum: 1.0
                          nullable: true
                          type: integer
                        taskQueues:
                          description: >-
                            The task queues whose load adds pods. The default is all. Work on any queue
                            gets one pod.
                          items:
                            maxLength: 1000
                            minLength: 1
                            type: string
                          maxItems: 100
                          type: array
                      required:
                      - maxReplicas
                      type: object
                      x-kubernetes-validations:
                      - message: autoscaling.minReplicas and drainingMinReplicas must not exceed maxReplicas
                        rule: "!has(self.minReplicas) || self.minReplicas <= self.maxReplicas"
                      - message: autoscaling.minReplicas and drainingMinReplicas must not exceed maxReplicas
                        rule: "!has(self.drainingMinReplicas) || self.drainingMinReplicas <= self.maxReplicas"
                    deployment:
                      description: The group's pods, in the shape of a Deployment's spec.
                      properties:
                        minReadySeconds:
                          description: Overrides `spec.minReadySeconds`.
                          format: int32
                          maximum: 2147483647.0
                          minimum: 0.0
                          nullable: true
                          type: integer
                        paused:
                          description: >-
                            Pauses the target's Deployment, if it exists. A new one is never paused, as it
                            would get no pods.
                          nullable: true
                          type: boolean
                        progressDeadlineSeconds:
                          description: Overrides `spec.progressDeadlineSeconds`.
                          format: int32
                          maximum: 2147483647.0
                          minimum: 0.0
                          nullable: true
                          type: integer
                        replicas:
                          description: In place of `spec.replicas`.
                          format: int32
                          maximum: 2147483647.0
                          minimum: 0.0
                          nullable: true
                          type: integer
                        revisionHistoryLimit:
                          description: How many old ReplicaSets a version's Deployment keeps.
                          format: int32
                          maximum: 2147483647.0
                          minimum: 0.0
                          nullable: true
                          type: integer
                        selector:
                          description: "Accepted and ignored: each version has a selector of its own."
                          nullable: true
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        strategy:
                          description: How pods are replaced within one version.
                          nullable: true
                          properties:
                            rollingUpdate:
                              properties:
                                maxSurge:
                                  nullable: true
                                  x-kubernetes-int-or-string: true
                                maxUnavailable:
                                  nullable: true
                                  x-kubernetes-int-or-string: true
                              type: object
                            type:
                              type: string
                          type: object
                        template:
                          description: In place of `spec.template`.
                          nullable: true
                          properties:
                            metadata:
                              properties:
                                annotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                creationTimestamp:
                                  format: date-time
                                  nullable: true
                                  type: string
                                deletionGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                deletionTimestamp:
                                  format: date-time
                                  type: string
                                finalizers:
                                  items:
                                    type: string
                                  type: array
                                generateName:
                                  type: string
                                generation:
                                  format: int64
                                  type: integer
                                labels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                managedFields:
                                  items:
                                    properties:
                                      apiVersion:
                                        type: string
                                      fieldsType:
                                        type: string
                                      fieldsV1:
                                        type: object
                                      manager:
                                        type: string
                                      operation:
                                        type: string
                                      subresource:
                                        type: string
                                      time:
                                        format: date-time
                                        type: string
                                    type: object
                                  type: array
                                name:
                                  type: string
                                namespace:
                                  type: string
                                ownerReferences:
                                  items:
                                    properties:
                                      apiVersion:
                                        type: string
                                      blockOwnerDeletion:
                                        type: boolean
                                      controller:
                                        type: boolean
                                      kind:
                                        type: string
                                      name:
                                        type: string
                                      uid:
                                        type: string
                                    type: object
                                  type: array
                                resourceVersion:
                                  type: string
                                selfLink:
                                  type: string
                                uid:
                                  type: string
                              type: object
                            spec:
                              properties:
                                activeDeadlineSeconds:
                                  format: int64
                                  type: integer
                                affinity:
                                  properties:
                                    nodeAffinity:
                                      properties:
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              preference:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                  matchFields:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                type: object
                                              weight:
                                                format: int32
                                                type: integer
                                            required:
                                            - weight
                                            type: object
                                          type: array
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          properties:
                                            nodeSelectorTerms:
                                              items:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                  matchFields:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                type: object
                                              type: array
                                          required:
                                          - nodeSelectorTerms
                                          type: object
                                      type: object
                                    podAffinity:
                                      properties:
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              podAffinityTerm:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  matchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                  mismatchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                  namespaceSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  namespaces:
                                                    items:
                                                      type: string
                                                    type: array
                                                  topologyKey:
                                                    type: string
                                                required:
                                                - topologyKey
                                                type: object
                                              weight:
                                                format: int32
                                                type: integer
                                            required:
                                            - podAffinityTerm
                                            - weight
                                            type: object
                                          type: array
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              labelSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              matchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                              mismatchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                              namespaceSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              namespaces:
                                                items:
                                                  type: string
                                                type: array
                                              topologyKey:
                                                type: string
                                            required:
                                            - topologyKey
                                            type: object
                                          type: array
                                      type: object
                                    podAntiAffinity:
                                      properties:
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              podAffinityTerm:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  matchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                  mismatchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                  namespaceSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  namespaces:
                                                    items:
                                                      type: string
                                                    type: array
                                                  topologyKey:
                                                    type: string
                                                required:
                                                - topologyKey
                                                type: object
                                              weight:
                                                format: int32
                                                type: integer
                                            required:
                                            - podAffinityTerm
                                            - weight
                                            type: object
                                          type: array
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              labelSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              matchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                              mismatchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                              namespaceSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    type: array
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              namespaces:
                                                items:
                                                  type: string
                                                type: array
                                              topologyKey:
                                                type: string
                                            required:
                                            - topologyKey
                                            type: object
                                          type: array
                                      type: object
                                  type: object
                                automountServiceAccountToken:
                                  type: boolean
                                containers:
                                  items:
                                    properties:
                                      args:
                                        items:
                                          type: string
                                        type: array
                                      command:
                                        items:
                                          type: string
                                        type: array
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                            valueFrom:
                                              properties:
                                                configMapKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  required:
                                                  - key
                                                  - name
                                                  type: object
                                                fieldRef:
                                                  properties:
                                                    apiVersion:
                                                      type: string
                                                    fieldPath:
                                                      type: string
                                                  required:
                                                  - fieldPath
                                                  type: object
                                                fileKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                    path:
                                                      type: string
                                                    volumeName:
                                                      type: string
                                                  required:
                                                  - key
                                                  - path
                                                  - volumeName
                                                  type: object
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      nullable: true
                                                      pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  required:
                                                  - resource
                                                  type: object
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  required:
                                                  - key
                                                  - name
                                                  type: object
                                              type: object
                                          required:
                                          - name
                                          type: object
                                        type: array
                                      envFrom:
                                        items:
                                          properties:
                                            configMapRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              required:
                                              - name
                                              type: object
                                            prefix:
                                              type: string
                                            secretRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              required:
                                              - name
                                              type: object
                                          type: object
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        pattern: ^(Always|IfNotPresent|Never)?$
                                        type: string
                                      lifecycle:
                                        properties:
                                          postStart:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    format: int64
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                            type: object
                                          preStop:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    format: int64
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                            type: object
                                          stopSignal:
                                            type: string
                                        type: object
                                      livenessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            format: int32
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                format: int32
                                                type: integer
                                              service:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          initialDelaySeconds:
                                            format: int32
                                            type: integer
                                          periodSeconds:
                                            format: int32
                                            type: integer
                                          successThreshold:
                                            format: int32
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                          terminationGracePeriodSeconds:
                                            format: int64
                                            type: integer
                                          timeoutSeconds:
                                            format: int32
                                            type: integer
                                        type: object
                                      name:
                                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              format: int32
                                              maximum: 65535.0
                                              minimum: 1.0
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              format: int32
                                              type: integer
                                            name:
                                              type: string
                                            protocol:
                                              pattern: ^(TCP|UDP|SCTP)?$
                                              type: string
                                          required:
                                          - containerPort
                                          type: object
                                        type: array
                                      readinessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            format: int32
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                format: int32
                                                type: integer
                                              service:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          initialDelaySeconds:
                                            format: int32
                                            type: integer
                                          periodSeconds:
                                            format: int32
                                            type: integer
                                          successThreshold:
                                            format: int32
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                          terminationGracePeriodSeconds:
                                            format: int64
                                            type: integer
                                          timeoutSeconds:
                                            format: int32
                                            type: integer
                                        type: object
                                      resizePolicy:
                                        items:
                                          properties:
                                            resourceName:
                                              type: string
                                            restartPolicy:
                                              type: string
                                          required:
                                          - resourceName
                                          - restartPolicy
                                          type: object
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                request:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                            type: array
                                          limits:
                                            additionalProperties:
                                              pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          properties:
                                            action:
                                              type: string
                                            exitCodes:
                                              properties:
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    format: int32
                                                    type: integer
                                                  type: array
                                              required:
                                              - operator
                                              type: object
                                          required:
                                          - action
                                          type: object
                                        type: array
                                      securityContext:
                                        properties:
                                          allowPrivilegeEscalation:
                                            type: boolean
                                          appArmorProfile:
                                            properties:
                                              localhostProfile:
                                                type: string
                                              type:
                                                type: string
                                            required:
                                            - type
                                            type: object
                                          capabilities:
                                            properties:
                                              add:
                                                items:
                                                  type: string
                                                type: array
                                              drop:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          privileged:
                                            type: boolean
                                          procMount:
                                            type: string
                                          readOnlyRootFilesystem:
                                            type: boolean
                                          runAsGroup:
                                            format: int64
                                            type: integer
                                          runAsNonRoot:
                                            type: boolean
                                          runAsUser:
                                            format: int64
                                            type: integer
                                          seLinuxOptions:
                                            properties:
                                              level:
                                                type: string
                                              role:
                                                type: string
                                              type:
                                                type: string
                                              user:
                                                type: string
                                            type: object
                                          seccompProfile:
                                            properties:
                                              localhostProfile:
                                                type: string
                                              type:
                                                type: string
                                            required:
                                            - type
                                            type: object
                                          windowsOptions:
                                            properties:
                                              gmsaCredentialSpec:
                                                type: string
                                              gmsaCredentialSpecName:
                                                type: string
                                              hostProcess:
                                                type: boolean
                                              runAsUserName:
                                                type: string
                                            type: object
                                        type: object
                                      startupProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            format: int32
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                format: int32
                                                type: integer
                                              service:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          initialDelaySeconds:
                                            format: int32
                                            type: integer
                                          periodSeconds:
                                            format: int32
                                            type: integer
                                          successThreshold:
                                            format: int32
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                          terminationGracePeriodSeconds:
                                            format: int64
                                            type: integer
                                          timeoutSeconds:
                                            format: int32
                                            type: integer
                                        type: object
                                      stdin:
                                        type: boolean
                                      stdinOnce:
                                        type: boolean
                                      terminationMessagePath:
                                        type: string
                                      terminationMessagePolicy:
                                        type: string
                                      tty:
                                        type: boolean
                                      volumeDevices:
                                        items:
                                          properties:
                                            devicePath:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - devicePath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - devicePath
                                        x-kubernetes-list-type: map
                                      volumeMounts:
                                        items:
                                          properties:
                                            bindMountOptions:
                                              items:
                                                type: string
                                              type: array
                                            mountPath:
                                              type: string
                                            mountPropagation:
                                              type: string
                                            name:
                                              type: string
                                            readOnly:
                                              type: boolean
                                            recursiveReadOnly:
                                              type: string
                                            subPath:
                                              type: string
                                            subPathExpr:
                                              type: string
                                          required:
                                          - mountPath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - mountPath
                                        x-kubernetes-list-type: map
                                      workingDir:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  minItems: 1
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                dnsConfig:
                                  properties:
                                    nameservers:
                                      items:
                                        type: string
                                      type: array
                                    options:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                    searches:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                dnsPolicy:
                                  pattern: ^(ClusterFirst|ClusterFirstWithHostNet|Default|None)?$
                                  type: string
                                enableServiceLinks:
                                  type: boolean
                                ephemeralContainers:
                                  items:
                                    properties:
                                      args:
                                        items:
                                          type: string
                                        type: array
                                      command:
                                        items:
                                          type: string
                                        type: array
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                            valueFrom:
                                              properties:
                                                configMapKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  required:
                                                  - key
                                                  - name
                                                  type: object
                                                fieldRef:
                                                  properties:
                                                    apiVersion:
                                                      type: string
                                                    fieldPath:
                                                      type: string
                                                  required:
                                                  - fieldPath
                                                  type: object
                                                fileKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                    path:
                                                      type: string
                                                    volumeName:
                                                      type: string
                                                  required:
                                                  - key
                                                  - path
                                                  - volumeName
                                                  type: object
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      nullable: true
                                                      pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  required:
                                                  - resource
                                                  type: object
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  required:
                                                  - key
                                                  - name
                                                  type: object
                                              type: object
                                          required:
                                          - name
                                          type: object
                                        type: array
                                      envFrom:
                                        items:
                                          properties:
                                            configMapRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              required:
                                              - name
                                              type: object
                                            prefix:
                                              type: string
                                            secretRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              required:
                                              - name
                                              type: object
                                          type: object
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        pattern: ^(Always|IfNotPresent|Never)?$
                                        type: string
                                      lifecycle:
                                        properties:
                                          postStart:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    format: int64
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                            type: object
                                          preStop:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    format: int64
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                            type: object
                                          stopSignal:
                                            type: string
                                        type: object
                                      livenessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            format: int32
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                format: int32
                                                type: integer
                                              service:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          initialDelaySeconds:
                                            format: int32
                                            type: integer
                                          periodSeconds:
                                            format: int32
                                            type: integer
                                          successThreshold:
                                            format: int32
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                          terminationGracePeriodSeconds:
                                            format: int64
                                            type: integer
                                          timeoutSeconds:
                                            format: int32
                                            type: integer
                                        type: object
                                      name:
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              format: int32
                                              maximum: 65535.0
                                              minimum: 1.0
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              format: int32
                                              type: integer
                                            name:
                                              type: string
                                            protocol:
                                              pattern: ^(TCP|UDP|SCTP)?$
                                              type: string
                                          required:
                                          - containerPort
                                          type: object
                                        type: array
                                      readinessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            format: int32
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                format: int32
                                                type: integer
                                              service:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          initialDelaySeconds:
                                            format: int32
                                            type: integer
                                          periodSeconds:
                                            format: int32
                                            type: integer
                                          successThreshold:
                                            format: int32
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                          terminationGracePeriodSeconds:
                                            format: int64
                                            type: integer
                                          timeoutSeconds:
                                            format: int32
                                            type: integer
                                        type: object
                                      resizePolicy:
                                        items:
                                          properties:
                                            resourceName:
                                              type: string
                                            restartPolicy:
                                              type: string
                                          required:
                                          - resourceName
                                          - restartPolicy
                                          type: object
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                request:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                            type: array
                                          limits:
                                            additionalProperties:
                                              pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          properties:
                                            action:
                                              type: string
                                            exitCodes:
                                              properties:
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    format: int32
                                                    type: integer
                                                  type: array
                                              required:
                                              - operator
                                              type: object
                                          required:
                                          - action
                                          type: object
                                        type: array
                                      securityContext:
                                        properties:
                                          allowPrivilegeEscalation:
                                            type: boolean
                                          appArmorProfile:
                                            properties:
                                              localhostProfile:
                                                type: string
                                              type:
                                                type: string
                                            required:
                                            - type
                                            type: object
                                          capabilities:
                                            properties:
                                              add:
                                                items:
                                                  type: string
                                                type: array
                                              drop:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          privileged:
                                            type: boolean
                                          procMount:
                                            type: string
                                          readOnlyRootFilesystem:
                                            type: boolean
                                          runAsGroup:
                                            format: int64
                                            type: integer
                                          runAsNonRoot:
                                            type: boolean
                                          runAsUser:
                                            format: int64
                                            type: integer
                                          seLinuxOptions:
                                            properties:
                                              level:
                                                type: string
                                              role:
                                                type: string
                                              type:
                                                type: string
                                              user:
                                                type: string
                                            type: object
                                          seccompProfile:
                                            properties:
                                              localhostProfile:
                                                type: string
                                              type:
                                                type: string
                                            required:
                                            - type
                                            type: object
                                          windowsOptions:
                                            properties:
                                              gmsaCredentialSpec:
                                                type: string
                                              gmsaCredentialSpecName:
                                                type: string
                                              hostProcess:
                                                type: boolean
                                              runAsUserName:
                                                type: string
                                            type: object
                                        type: object
                                      startupProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            format: int32
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                format: int32
                                                type: integer
                                              service:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          initialDelaySeconds:
                                            format: int32
                                            type: integer
                                          periodSeconds:
                                            format: int32
                                            type: integer
                                          successThreshold:
                                            format: int32
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                          terminationGracePeriodSeconds:
                                            format: int64
                                            type: integer
                                          timeoutSeconds:
                                            format: int32
                                            type: integer
                                        type: object
                                      stdin:
                                        type: boolean
                                      stdinOnce:
                                        type: boolean
                                      targetContainerName:
                                        type: string
                                      terminationMessagePath:
                                        type: string
                                      terminationMessagePolicy:
                                        type: string
                                      tty:
                                        type: boolean
                                      volumeDevices:
                                        items:
                                          properties:
                                            devicePath:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - devicePath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - devicePath
                                        x-kubernetes-list-type: map
                                      volumeMounts:
                                        items:
                                          properties:
                                            bindMountOptions:
                                              items:
                                                type: string
                                              type: array
                                            mountPath:
                                              type: string
                                            mountPropagation:
                                              type: string
                                            name:
                                              type: string
                                            readOnly:
                                              type: boolean
                                            recursiveReadOnly:
                                              type: string
                                            subPath:
                                              type: string
                                            subPathExpr:
                                              type: string
                                          required:
                                          - mountPath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - mountPath
                                        x-kubernetes-list-type: map
                                      workingDir:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                evictionResponders:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      priority:
                                        format: int32
                                        type: integer
                                    required:
                                    - name
                                    - priority
                                    type: object
                                  type: array
                                hostAliases:
                                  items:
                                    properties:
                                      hostnames:
                                        items:
                                          type: string
                                        type: array
                                      ip:
                                        type: string
                                    required:
                                    - ip
                                    type: object
                                  type: array
                                hostIPC:
                                  type: boolean
                                hostNetwork:
                                  type: boolean
                                hostPID:
                                  type: boolean
                                hostUsers:
                                  type: boolean
                                hostname:
                                  type: string
                                hostnameOverride:
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    type: object
                                  type: array
                                initContainers:
                                  items:
                                    properties:
                                      args:
                                        items:
                                          type: string
                                        type: array
                                      command:
                                        items:
                                          type: string
                                        type: array
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                            valueFrom:
                                              properties:
                                                configMapKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  required:
                                                  - key
                                                  - name
                                                  type: object
                                                fieldRef:
                                                  properties:
                                                    apiVersion:
                                                      type: string
                                                    fieldPath:
                                                      type: string
                                                  required:
                                                  - fieldPath
                                                  type: object
                                                fileKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                    path:
                                                      type: string
                                                    volumeName:
                                                      type: string
                                                  required:
                                                  - key
                                                  - path
                                                  - volumeName
                                                  type: object
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      nullable: true
                                                      pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  required:
                                                  - resource
                                                  type: object
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  required:
                                                  - key
                                                  - name
                                                  type: object
                                              type: object
                                          required:
                                          - name
                                          type: object
                                        type: array
                                      envFrom:
                                        items:
                                          properties:
                                            configMapRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              required:
                                              - name
                                              type: object
                                            prefix:
                                              type: string
                                            secretRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              required:
                                              - name
                                              type: object
                                          type: object
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        pattern: ^(Always|IfNotPresent|Never)?$
                                        type: string
                                      lifecycle:
                                        properties:
                                          postStart:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    format: int64
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                            type: object
                                          preStop:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    format: int64
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                            type: object
                                          stopSignal:
                                            type: string
                                        type: object
                                      livenessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            format: int32
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                format: int32
                                                type: integer
                                              service:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          initialDelaySeconds:
                                            format: int32
                                            type: integer
                                          periodSeconds:
                                            format: int32
                                            type: integer
                                          successThreshold:
                                            format: int32
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                          terminationGracePeriodSeconds:
                                            format: int64
                                            type: integer
                                          timeoutSeconds:
                                            format: int32
                                            type: integer
                                        type: object
                                      name:
                                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              format: int32
                                              maximum: 65535.0
                                              minimum: 1.0
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              format: int32
                                              type: integer
                                            name:
                                              type: string
                                            protocol:
                                              pattern: ^(TCP|UDP|SCTP)?$
                                              type: string
                                          required:
                                          - containerPort
                                          type: object
                                        type: array
                                      readinessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            format: int32
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                format: int32
                                                type: integer
                                              service:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          initialDelaySeconds:
                                            format: int32
                                            type: integer
                                          periodSeconds:
                                            format: int32
                                            type: integer
                                          successThreshold:
                                            format: int32
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                          terminationGracePeriodSeconds:
                                            format: int64
                                            type: integer
                                          timeoutSeconds:
                                            format: int32
                                            type: integer
                                        type: object
                                      resizePolicy:
                                        items:
                                          properties:
                                            resourceName:
                                              type: string
                                            restartPolicy:
                                              type: string
                                          required:
                                          - resourceName
                                          - restartPolicy
                                          type: object
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                request:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                            type: array
                                          limits:
                                            additionalProperties:
                                              pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          properties:
                                            action:
                                              type: string
                                            exitCodes:
                                              properties:
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    format: int32
                                                    type: integer
                                                  type: array
                                              required:
                                              - operator
                                              type: object
                                          required:
                                          - action
                                          type: object
                                        type: array
                                      securityContext:
                                        properties:
                                          allowPrivilegeEscalation:
                                            type: boolean
                                          appArmorProfile:
                                            properties:
                                              localhostProfile:
                                                type: string
                                              type:
                                                type: string
                                            required:
                                            - type
                                            type: object
                                          capabilities:
                                            properties:
                                              add:
                                                items:
                                                  type: string
                                                type: array
                                              drop:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          privileged:
                                            type: boolean
                                          procMount:
                                            type: string
                                          readOnlyRootFilesystem:
                                            type: boolean
                                          runAsGroup:
                                            format: int64
                                            type: integer
                                          runAsNonRoot:
                                            type: boolean
                                          runAsUser:
                                            format: int64
                                            type: integer
                                          seLinuxOptions:
                                            properties:
                                              level:
                                                type: string
                                              role:
                                                type: string
                                              type:
                                                type: string
                                              user:
                                                type: string
                                            type: object
                                          seccompProfile:
                                            properties:
                                              localhostProfile:
                                                type: string
                                              type:
                                                type: string
                                            required:
                                            - type
                                            type: object
                                          windowsOptions:
                                            properties:
                                              gmsaCredentialSpec:
                                                type: string
                                              gmsaCredentialSpecName:
                                                type: string
                                              hostProcess:
                                                type: boolean
                                              runAsUserName:
                                                type: string
                                            type: object
                                        type: object
                                      startupProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            format: int32
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                format: int32
                                                type: integer
                                              service:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    value:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          initialDelaySeconds:
                                            format: int32
                                            type: integer
                                          periodSeconds:
                                            format: int32
                                            type: integer
                                          successThreshold:
                                            format: int32
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                          terminationGracePeriodSeconds:
                                            format: int64
                                            type: integer
                                          timeoutSeconds:
                                            format: int32
                                            type: integer
                                        type: object
                                      stdin:
                                        type: boolean
                                      stdinOnce:
                                        type: boolean
                                      terminationMessagePath:
                                        type: string
                                      terminationMessagePolicy:
                                        type: string
                                      tty:
                                        type: boolean
                                      volumeDevices:
                                        items:
                                          properties:
                                            devicePath:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - devicePath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - devicePath
                                        x-kubernetes-list-type: map
                                      volumeMounts:
                                        items:
                                          properties:
                                            bindMountOptions:
                                              items:
                                                type: string
                                              type: array
                                            mountPath:
                                              type: string
                                            mountPropagation:
                                              type: string
                                            name:
                                              type: string
                                            readOnly:
                                              type: boolean
                                            recursiveReadOnly:
                                              type: string
                                            subPath:
                                              type: string
                                            subPathExpr:
                                              type: string
                                          required:
                                          - mountPath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - mountPath
                                        x-kubernetes-list-type: map
                                      workingDir:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                nodeName:
                                  type: string
                                nodeSelector:
                                  additionalProperties:
                                    type: string
                                  type: object
                                os:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                overhead:
                                  additionalProperties:
                                    pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                preemptionPolicy:
                                  type: string
                                priority:
                                  format: int32
                                  type: integer
                                priorityClassName:
                                  type: string
                                readinessGates:
                                  items:
                                    properties:
                                      conditionType:
                                        type: string
                                    required:
                                    - conditionType
                                    type: object
                                  type: array
                                resourceClaims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      resourceClaimName:
                                        type: string
                                      resourceClaimTemplateName:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                resources:
                                  properties:
                                    claims:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          request:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    limits:
                                      additionalProperties:
                                        pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                restartPolicy:
                                  pattern: ^(Always)?$
                                  type: string
                                runtimeClassName:
                                  type: string
                                schedulerName:
                                  type: string
                                schedulingGates:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                schedulingGroup:
                                  properties:
                                    podGroupName:
                                      type: string
                                  type: object
                                securityContext:
                                  properties:
                                    appArmorProfile:
                                      properties:
                                        localhostProfile:
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    fsGroup:
                                      format: int64
                                      type: integer
                                    fsGroupChangePolicy:
                                      type: string
                                    runAsGroup:
                                      format: int64
                                      type: integer
                                    runAsNonRoot:
                                      type: boolean
                                    runAsUser:
                                      format: int64
                                      type: integer
                                    seLinuxChangePolicy:
                                      type: string
                                    seLinuxOptions:
                                      properties:
                                        level:
                                          type: string
                                        role:
                                          type: string
                                        type:
                                          type: string
                                        user:
                                          type: string
                                      type: object
                                    seccompProfile:
                                      properties:
                                        localhostProfile:
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    supplementalGroups:
                                      items:
                                        format: int64
                                        type: integer
                                      type: array
                                    supplementalGroupsPolicy:
                                      type: string
                                    sysctls:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                    windowsOptions:
                                      properties:
                                        gmsaCredentialSpec:
                                          type: string
                                        gmsaCredentialSpecName:
                                          type: string
                                        hostProcess:
                                          type: boolean
                                        runAsUserName:
                                          type: string
                                      type: object
                                  type: object
                                serviceAccount:
                                  type: string
                                serviceAccountName:
                                  type: string
                                setHostnameAsFQDN:
                                  type: boolean
                                shareProcessNamespace:
                                  type: boolean
                                subdomain:
                                  type: string
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                tolerations:
                                  items:
                                    properties:
                                      effect:
                                        type: string
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      tolerationSeconds:
                                        format: int64
                                        type: integer
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                topologySpreadConstraints:
                                  items:
                                    properties:
                                      labelSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                      matchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                      maxSkew:
                                        format: int32
                                        type: integer
                                      minDomains:
                                        format: int32
                                        type: integer
                                      nodeAffinityPolicy:
                                        type: string
                                      nodeTaintsPolicy:
                                        type: string
                                      topologyKey:
                                        type: string
                                      whenUnsatisfiable:
                                        type: string
                                    required:
                                    - maxSkew
                                    - topologyKey
                                    - whenUnsatisfiable
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - topologyKey
                                  - whenUnsatisfiable
                                  x-kubernetes-list-type: map
                                volumes:
                                  items:
                                    properties:
                                      awsElasticBlockStore:
                                        properties:
                                          fsType:
                                            type: string
                                          partition:
                                            format: int32
                                            type: integer
                                          readOnly:
                                            type: boolean
                                          volumeID:
                                            type: string
                                        required:
                                        - volumeID
                                        type: object
                                      azureDisk:
                                        properties:
                                          cachingMode:
                                            type: string
                                          diskName:
                                            type: string
                                          diskURI:
                                            type: string
                                          fsType:
                                            type: string
                                          kind:
                                            type: string
                                          readOnly:
                                            type: boolean
                                        required:
                                        - diskName
                                        - diskURI
                                        type: object
                                      azureFile:
                                        properties:
                                          readOnly:
                                            type: boolean
                                          secretName:
                                            type: string
                                          shareName:
                                            type: string
                                        required:
                                        - secretName
                                        - shareName
                                        type: object
                                      cephfs:
                                        properties:
                                          monitors:
                                            items:
                                              type: string
                                            type: array
                                          path:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretFile:
                                            type: string
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                            type: object
                                          user:
                                            type: string
                                        required:
                                        - monitors
                                        type: object
                                      cinder:
                                        properties:
                                          fsType:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          volumeID:
                                            type: string
                                        required:
                                        - volumeID
                                        type: object
                                      configMap:
                                        properties:
                                          defaultMode:
                                            format: int32
                                            type: integer
                                          defaultUser:
                                            format: int64
                                            type: integer
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  format: int32
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - key
                                              - path
                                              type: object
                                            type: array
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      csi:
                                        properties:
                                          driver:
                                            type: string
                                          fsType:
                                            type: string
                                          nodePublishSecretRef:
                                            properties:
                                              name:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          readOnly:
                                            type: boolean
                                          volumeAttributes:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        required:
                                        - driver
                                        type: object
                                      downwardAPI:
                                        properties:
                                          defaultMode:
                                            format: int32
                                            type: integer
                                          defaultUser:
                                            format: int64
                                            type: integer
                                          items:
                                            items:
                                              properties:
                                                fieldRef:
                                                  properties:
                                                    apiVersion:
                                                      type: string
                                                    fieldPath:
                                                      type: string
                                                  required:
                                                  - fieldPath
                                                  type: object
                                                mode:
                                                  format: int32
                                                  type: integer
                                                path:
                                                  type: string
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      nullable: true
                                                      pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  required:
                                                  - resource
                                                  type: object
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - path
                                              type: object
                                            type: array
                                        type: object
                                      emptyDir:
                                        properties:
                                          medium:
                                            type: string
                                          mode:
                                            format: int32
                                            type: integer
                                          sizeLimit:
                                            nullable: true
                                            pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                            x-kubernetes-int-or-string: true
                                        type: object
                                      ephemeral:
                                        properties:
                                          volumeClaimTemplate:
                                            properties:
                                              metadata:
                                                properties:
                                                  annotations:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  creationTimestamp:
                                                    format: date-time
                                                    nullable: true
                                                    type: string
                                                  deletionGracePeriodSeconds:
                                                    format: int64
                                                    type: integer
                                                  deletionTimestamp:
                                                    format: date-time
                                                    type: string
                                                  finalizers:
                                                    items:
                                                      type: string
                                                    type: array
                                                  generateName:
                                                    type: string
                                                  generation:
                                                    format: int64
                                                    type: integer
                                                  labels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  managedFields:
                                                    items:
                                                      properties:
                                                        apiVersion:
                                                          type: string
                                                        fieldsType:
                                                          type: string
                                                        fieldsV1:
                                                          type: object
                                                        manager:
                                                          type: string
                                                        operation:
                                                          type: string
                                                        subresource:
                                                          type: string
                                                        time:
                                                          format: date-time
                                                          type: string
                                                      type: object
                                                    type: array
                                                  name:
                                                    type: string
                                                  namespace:
                                                    type: string
                                                  ownerReferences:
                                                    items:
                                                      properties:
                                                        apiVersion:
                                                          type: string
                                                        blockOwnerDeletion:
                                                          type: boolean
                                                        controller:
                                                          type: boolean
                                                        kind:
                                                          type: string
                                                        name:
                                                          type: string
                                                        uid:
                                                          type: string
                                                      required:
                                                      - apiVersion
                                                      - kind
                                                      - name
                                                      - uid
                                                      type: object
                                                    type: array
                                                  resourceVersion:
                                                    type: string
                                                  selfLink:
                                                    type: string
                                                  uid:
                                                    type: string
                                                type: object
                                              spec:
                                                properties:
                                                  accessModes:
                                                    items:
                                                      type: string
                                                    type: array
                                                  dataSource:
                                                    properties:
                                                      apiGroup:
                                                        type: string
                                                      kind:
                                                        type: string
                                                      name:
                                                        type: string
                                                    required:
                                                    - kind
                                                    - name
                                                    type: object
                                                  dataSourceRef:
                                                    properties:
                                                      apiGroup:
                                                        type: string
                                                      kind:
                                                        type: string
                                                      name:
                                                        type: string
                                                      namespace:
                                                        type: string
                                                    required:
                                                    - kind
                                                    - name
                                                    type: object
                                                  resources:
                                                    properties:
                                                      limits:
                                                        additionalProperties:
                                                          pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                          x-kubernetes-int-or-string: true
                                                        type: object
                                                      requests:
                                                        additionalProperties:
                                                          pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                          x-kubernetes-int-or-string: true
                                                        type: object
                                                    type: object
                                                  selector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  storageClassName:
                                                    type: string
                                                  volumeAttributesClassName:
                                                    type: string
                                                  volumeMode:
                                                    type: string
                                                  volumeName:
                                                    type: string
                                                type: object
                                            required:
                                            - spec
                                            type: object
                                        type: object
                                      fc:
                                        properties:
                                          fsType:
                                            type: string
                                          lun:
                                            format: int32
                                            type: integer
                                          readOnly:
                                            type: boolean
                                          targetWWNs:
                                            items:
                                              type: string
                                            type: array
                                          wwids:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      flexVolume:
                                        properties:
                                          driver:
                                            type: string
                                          fsType:
                                            type: string
                                          options:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                            type: object
                                        required:
                                        - driver
                                        type: object
                                      flocker:
                                        properties:
                                          datasetName:
                                            type: string
                                          datasetUUID:
                                            type: string
                                        type: object
                                      gcePersistentDisk:
                                        properties:
                                          fsType:
                                            type: string
                                          partition:
                                            format: int32
                                            type: integer
                                          pdName:
                                            type: string
                                          readOnly:
                                            type: boolean
                                        required:
                                        - pdName
                                        type: object
                                      gitRepo:
                                        properties:
                                          directory:
                                            type: string
                                          repository:
                                            type: string
                                          revision:
                                            type: string
                                        required:
                                        - repository
                                        type: object
                                      glusterfs:
                                        properties:
                                          endpoints:
                                            type: string
                                          path:
                                            type: string
                                          readOnly:
                                            type: boolean
                                        required:
                                        - endpoints
                                        - path
                                        type: object
                                      hostPath:
                                        properties:
                                          path:
                                            type: string
                                          type:
                                            type: string
                                        required:
                                        - path
                                        type: object
                                      image:
                                        properties:
                                          pullPolicy:
                                            type: string
                                          reference:
                                            type: string
                                        type: object
                                      iscsi:
                                        properties:
                                          chapAuthDiscovery:
                                            type: boolean
                                          chapAuthSession:
                                            type: boolean
                                          fsType:
                                            type: string
                                          initiatorName:
                                            type: string
                                          iqn:
                                            type: string
                                          iscsiInterface:
                                            type: string
                                          lun:
                                            format: int32
                                            type: integer
                                          portals:
                                            items:
                                              type: string
                                            type: array
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                            type: object
                                          targetPortal:
                                            type: string
                                        required:
                                        - iqn
                                        - targetPortal
                                        type: object
                                      name:
                                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                        type: string
                                      nfs:
                                        properties:
                                          path:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          server:
                                            type: string
                                        required:
                                        - path
                                        - server
                                        type: object
                                      persistentVolumeClaim:
                                        properties:
                                          claimName:
                                            type: string
                                          readOnly:
                                            type: boolean
                                        required:
                                        - claimName
                                        type: object
                                      photonPersistentDisk:
                                        properties:
                                          fsType:
                                            type: string
                                          pdID:
                                            type: string
                                        required:
                                        - pdID
                                        type: object
                                      portworxVolume:
                                        properties:
                                          fsType:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          volumeID:
                                            type: string
                                        required:
                                        - volumeID
                                        type: object
                                      projected:
                                        properties:
                                          defaultMode:
                                            format: int32
                                            type: integer
                                          defaultUser:
                                            format: int64
                                            type: integer
                                          sources:
                                            items:
                                              properties:
                                                clusterTrustBundle:
                                                  properties:
                                                    labelSelector:
                                                      properties:
                                                        matchExpressions:
                                                          items:
                                                            properties:
                                                              key:
                                                                type: string
                                                              operator:
                                                                type: string
                                                              values:
                                                                items:
                                                                  type: string
                                                                type: array
                                                            required:
                                                            - key
                                                            - operator
                                                            type: object
                                                          type: array
                                                        matchLabels:
                                                          additionalProperties:
                                                            type: string
                                                          type: object
                                                      type: object
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                    path:
                                                      type: string
                                                    signerName:
                                                      type: string
                                                    user:
                                                      format: int64
                                                      type: integer
                                                  required:
                                                  - path
                                                  type: object
                                                configMap:
                                                  properties:
                                                    items:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          mode:
                                                            format: int32
                                                            type: integer
                                                          path:
                                                            type: string
                                                          user:
                                                            format: int64
                                                            type: integer
                                                        required:
                                                        - key
                                                        - path
                                                        type: object
                                                      type: array
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  required:
                                                  - name
                                                  type: object
                                                downwardAPI:
                                                  properties:
                                                    items:
                                                      items:
                                                        properties:
                                                          fieldRef:
                                                            properties:
                                                              apiVersion:
                                                                type: string
                                                              fieldPath:
                                                                type: string
                                                            required:
                                                            - fieldPath
                                                            type: object
                                                          mode:
                                                            format: int32
                                                            type: integer
                                                          path:
                                                            type: string
                                                          resourceFieldRef:
                                                            properties:
                                                              containerName:
                                                                type: string
                                                              divisor:
                                                                nullable: true
                                                                pattern: ^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$
                                                                x-kubernetes-int-or-string: true
                                                              resource:
                                                                type: string
                                                            required:
                                                            - resource
                                                            type: object
                                                          user:
                                                            format: int64
                                                            type: integer
                                                        required:
                                                        - path
                                                        type: object
                                                      type: array
                                                  type: object
                                                podCertificate:
                                                  properties:
                                                    certificateChainPath:
                                                      type: string
                                                    credentialBundlePath:
                                                      type: string
                                                    keyPath:
                                                      type: string
                                                    keyType:
                                                      type: string
                                                    maxExpirationSeconds:
                                                      format: int32
                                                      type: integer
                                                    signerName:
                                                      type: string
                                                    user:
                                                      format: int64
                                                      type: integer
                                                    userAnnotations:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  required:
                                                  - keyType
                                                  - signerName
                                                  type: object
                                                secret:
                                                  properties:
                                                    items:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          mode:
                                                            format: int32
                                                            type: integer
                                                          path:
                                                            type: string
                                                          user:
                                                            format: int64
                                                            type: integer
                                                        required:
                                                        - key
                                                        - path
                                                        type: object
                                                      type: array
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  required:
                                                  - name
                                                  type: object
                                                serviceAccountToken:
                                                  properties:
                                                    audience:
                                                      type: string
                                                    expirationSeconds:
                                                      format: int64
                                                      type: integer
                                                    path:
                                                      type: string
                                                    user:
                                                      format: int64
                                                      type: integer
                                                  required:
                                                  - path
                                                  type: object
                                              type: object
                                            type: array
                                        type: object
                                      quobyte:
                                        properties:
                                          group:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          registry:
                                            type: string
                                          tenant:
                                            type: string
                                          user:
                                            type: string
                                          volume:
                                            type: string
                                        required:
                                        - registry
                                        - volume
                                        type: object
                                      rbd:
                                        properties:
                                          fsType:
                                            type: string
                                          image:
                                            type: string
                                          keyring:
                                            type: string
                                          monitors:
                                            items:
                                              type: string
                                            type: array
                                          pool:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                            type: object
                                          user:
                                            type: string
                                        required:
                                        - image
                                        - monitors
                                        type: object
                                      scaleIO:
                                        properties:
                                          fsType:
                                            type: string
                                          gateway:
                                            type: string
                                          protectionDomain:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                            type: object
                                          sslEnabled:
                                            type: boolean
                                          storageMode:
                                            type: string
                                          storagePool:
                                            type: string
                                          system:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - gateway
                                        - system
                                        type: object
                                      secret:
                                        properties:
                                          defaultMode:
                                            format: int32
                                            type: integer
                                          defaultUser:
                                            format: int64
                                            type: integer
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  format: int32
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - key
                                              - path
                                              type: object
                                            type: array
                                          optional:
                                            type: boolean
                                          secretName:
                                            type: string
                                        type: object
                                      storageos:
                                        properties:
                                          fsType:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          volumeName:
                                            type: string
                                          volumeNamespace:
                                            type: string
                                        type: object
                                      vsphereVolume:
                                        properties:
                                          fsType:
                                            type: string
                                          storagePolicyID:
                                            type: string
                                          storagePolicyName:
                                            type: string
                                          volumePath:
                                            type: string
                                        required:
                                        - volumePath
                                        type: object
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                              required:
                              - containers
                              type: object
                          required:
                          - spec
                          type: object
                      type: object
                    deploymentLabels:
                      additionalProperties:
                        type: string
                      description: Labels for the group's Deployment in every build. A change restarts no pod.
                      type: object
                      x-kubernetes-validations:
                      - message: >-
                          deploymentLabels cannot set temporal.io/deployment-name, temporal.io/build-id
                          or temporal.io/worker-group, which select the pods
                        rule: "!('temporal.io/deployment-name' in self) && !('temporal.io/build-id' in self) && !('temporal.io/worker-group' in self)"
                    drainingDeployment:
                      description: The group's size in a build that is draining.
                      nullable: true
                      properties:
                        replicas:
                          description: The pods of a draining version. It applies only while `replicas` is set.
                          format: int32
                          maximum: 2147483647.0
                          minimum: 1.0
                          nullable: true
                          type: integer
                      type: object
                    name:
                      description: A DNS label other than `default`.
                      maxLength: 24
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    taskQueues:
                      description: >-
                        The task queues that the group polls. A build takes no traffic until it has
                        them all.
                      items:
                        properties:
                          name:
                            description: The task queue.
                            maxLength: 1000
                            minLength: 1
                            type: string
                          types:
                            description: The types of task that are polled from it. Omitted, any one will do.
                            items:
                              enum:
                              - Workflow
                              - Activity
                              - Nexus
                              type: string
                            maxItems: 3
                            type: array
                        required:
                        - name
                        type: object
                      maxItems: 100
                      type: array
                  required:
                  - deployment
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: a group's name must be a DNS label of at most 24 characters, and not default
                    rule: self.name != 'default'
                  - message: each group needs deployment.template
                    rule: has(self.deployment.template)
                  - message: give autoscaling or replicas, not both
                    rule: "!has(self.autoscaling) || !has(self.deployment.replicas)"
                  - message: a group with autoscaling must declare its taskQueues
                    rule: "!has(self.autoscaling) || (has(self.taskQueues) && size(self.taskQueues) > 0)"
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              workerOptions:
                description: Where the workers connect.
                properties:
                  codec:
                    description: The codec server that encodes a gate's input, in place of the Connection's.
                    nullable: true
                    properties:
                      authSecretRef:
                        description: >-
                          A Secret with `authorization`, the whole value of that header, or `caCert` (or
                          `ca.crt`).
                        nullable: true
                        properties:
                          name:
                            default: ""
                            description: The name of the resource.
                            maxLength: 253
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: authSecretRef.name is required
                          rule: has(self.name) && size(self.name) > 0
                      endpoint:
                        description: |-
                          The codec server's URL, without `/encode` or `/decode`. `{namespace}` in it stands for the
                          Temporal namespace.
                        maxLength: 2048
                        minLength: 1
                        type: string
                    required:
                    - endpoint
                    type: object
                  connectionRef:
                    description: The connection, by `name` or by `objectRef`.
                    properties:
                      name:
                        description: >-
                          A Connection of either API group, or a TemporalConnection, in the same
                          Kubernetes namespace.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                      objectRef:
                        description: "In place of `name`: a connection with its kind."
                        nullable: true
                        properties:
                          apiGroup:
                            description: Only `temporal.io`.
                            enum:
                            - temporal.io
                            - null
                            nullable: true
                            type: string
                          kind:
                            description: "`Connection` means the same as `connectionRef.name`."
                            enum:
                            - Connection
                            - ClusterConnection
                            type: string
                          name:
                            description: Its name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: "Refused: a reference never leads to another Kubernetes namespace."
                            maxLength: 63
                            nullable: true
                            type: string
                            x-kubernetes-validations:
                            - message: objectRef takes no namespace; to share a connection, use a ClusterConnection
                              rule: size(self) == 0
                        required:
                        - kind
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: connectionRef needs exactly one of name and objectRef
                      rule: has(self.name) != has(self.objectRef)
                  restartOnCredentialChange:
                    description: |-
                      Whether pods restart when a value that they get from the connection's Secrets changes.
                      Omitted, they do.
                    nullable: true
                    type: boolean
                  taskQueues:
                    description: |-
                      The task queues that a build must poll before it takes traffic. Omitted, they are those that
                      the current build polls, except a pod's own.
                    items:
                      properties:
                        name:
                          description: The task queue.
                          maxLength: 1000
                          minLength: 1
                          type: string
                        types:
                          description: The types of task that are polled from it. Omitted, any one will do.
                          items:
                            enum:
                            - Workflow
                            - Activity
                            - Nexus
                            type: string
                          maxItems: 3
                          type: array
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                  temporalNamespace:
                    description: The Temporal namespace that the workers poll.
                    maxLength: 1000
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        temporalNamespace is immutable, as workflows are pinned to the versions there;
                        create another resource
                      rule: self == oldSelf
                  unsafeCustomBuildID:
                    description: |-
                      A build ID of your own. While it stays the same, a changed template is rolled out in
                      place, so the new code must be able to replay the version's workflows.
                    maxLength: 63
                    nullable: true
                    pattern: ^[a-zA-Z0-9]([a-zA-Z0-9._-]*[a-zA-Z0-9])?$
                    type: string
                required:
                - connectionRef
                - temporalNamespace
                type: object
            required:
            - rollout
            - workerOptions
            type: object
            x-kubernetes-validations:
            - message: >-
                give the pod template at exactly one of template and deployment.template, or
                give workerGroups
              rule: >-
                has(self.workerGroups) || has(self.template) != (has(self.deployment) &&
                has(self.deployment.template))
            - message: >-
                with workerGroups, give template, replicas, autoscaling, deployment,
                drainingDeployment and deploymentLabels in each group, and not at the top
              rule: "!has(self.workerGroups) || !(has(self.template) || has(self.replicas) || has(self.deployment) || has(self.drainingDeployment) || has(self.deploymentLabels))"
            - message: give replicas or deployment.replicas, not both
              rule: "!(has(self.replicas) && has(self.deployment) && has(self.deployment.replicas))"
            - message: give autoscaling or replicas, not both
              rule: "!has(self.autoscaling) || !(has(self.replicas) || (has(self.deployment) && has(self.deployment.replicas)))"
            - message: >-
                with workerGroups, give template, replicas, autoscaling, deployment,
                drainingDeployment and deploymentLabels in each group, and not at the top
              rule: "!has(self.autoscaling) || !has(self.workerGroups)"
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw.
            properties:
              conditions:
                description: The state of the resource, by aspect.
                items:
                  description: One aspect of the resource's state.
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for a person.
                      type: string
                    observedGeneration:
                      default: 0
                      description: The generation of the spec that this describes.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in one word.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: Which aspect this is.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              currentVersion:
                description: The build that takes new work.
                nullable: true
                properties:
                  analysis:
                    description: How its results compare with those of the build before. Only for the target.
                    nullable: true
                    properties:
                      checks:
                        description: Each check that was made.
                        items:
                          properties:
                            limit:
                              default: 0
                              format: int64
                              type: integer
                            name:
                              default: ""
                              type: string
                            value:
                              default: 0
                              description: What the build shows, above what the build before it predicts.
                              format: int64
                              type: integer
                            verdict:
                              default: Inconclusive
                              enum:
                              - Passed
                              - Failed
                              - Inconclusive
                              type: string
                          type: object
                        type: array
                      examples:
                        description: A few of the build's failing workflows.
                        items:
                          properties:
                            error:
                              default: ""
                              type: string
                            workflowID:
                              default: ""
                              type: string
                          type: object
                        type: array
                      message:
                        description: Why the verdict is what it is.
                        type: string
                      missingSignals:
                        description: The signals that the server or the SDK lacks, and that are left out.
                        items:
                          type: string
                        type: array
                      verdict:
                        default: Inconclusive
                        description: What the last look found.
                        enum:
                        - Passed
                        - Failed
                        - Inconclusive
                        type: string
                    type: object
                  autoscaler:
                    description: The autoscaler that holds its replica count. Without one, `spec.replicas` does.
                    nullable: true
                    type: string
                  autoscalerRemovedAt:
                    description: When its autoscaler went. For 30 seconds after that, the count is not lowered.
                    format: date-time
                    nullable: true
                    type: string
                  availableReplicas:
                    description: How many of its pods are available.
                    format: int32
                    nullable: true
                    type: integer
                  buildID:
                    description: The build.
                    type: string
                  changedImages:
                    description: >-
                      The images that were changed by hand, each as `container=image` or
                      `group/container=image`.
                    items:
                      type: string
                    type: array
                  connection:
                    description: >-
                      The connection that its pods use. A draining version keeps its own when
                      `connectionRef` changes.
                    nullable: true
                    type: string
                  deployment:
                    description: Its Deployment, if it has one and no groups.
                    nullable: true
                    properties:
                      apiVersion:
                        default: ""
                        type: string
                      kind:
                        default: ""
                        type: string
                      name:
                        default: ""
                        type: string
                      namespace:
                        default: ""
                        type: string
                      uid:
                        default: ""
                        type: string
                    type: object
                  drainedSince:
                    description: When its sunset delays began.
                    format: date-time
                    nullable: true
                    type: string
                  drainingSince:
                    description: When it stopped taking new work. Only for a deprecated or aborted version.
                    format: date-time
                    nullable: true
                    type: string
                  eligibleForDeletion:
                    description: >-
                      It has drained, has no pods, and no workflow is known to be pinned to it. Only
                      for a deprecated version.
                    nullable: true
                    type: boolean
                  gateRunToDelete:
                    description: >-
                      Temporal may hold a gate run of this build whose input came from a Secret. The
                      operator deletes it.
                    type: boolean
                  healthySince:
                    description: Since when its Deployments are all available.
                    format: date-time
                    nullable: true
                    type: string
                  message:
                    description: Why a version that is due to go is still here.
                    nullable: true
                    type: string
                  pinnedWorkflows:
                    description: >-
                      About how many open workflows are pinned to it. Only for a deprecated or
                      aborted version.
                    format: int64
                    nullable: true
                    type: integer
                  rampLastModifiedAt:
                    description: When its ramp last changed.
                    format: date-time
                    nullable: true
                    type: string
                  rampPercentage:
                    description: Its share of new workflows, while it ramps.
                    format: float
                    nullable: true
                    type: number
                  rampingSince:
                    description: When its ramp began.
                    format: date-time
                    nullable: true
                    type: string
                  replicas:
                    description: How many pods it is meant to have, in all groups.
                    format: int32
                    nullable: true
                    type: integer
                  rollout:
                    description: >-
                      What people and the analysis have decided about it. The version's metadata has
                      the same.
                    nullable: true
                    properties:
                      abort:
                        description: Why the build gets no traffic until a retry or a new template.
                        nullable: true
                        properties:
                          at:
                            description: >-
                              Time is a wrapper around time.Time which supports correct marshaling to YAML
                              and JSON.  Wrappers are provided for many of the factory methods that the time
                              package offers.
                            format: date-time
                            type: string
                          isComplete:
                            default: false
                            description: Whether its traffic has been taken away.
                            type: boolean
                          message:
                            description: Who or what aborted the build.
                            type: string
                        required:
                        - at
                        - message
                        type: object
                      judgedSince:
                        description: When a person last set a failure aside. What came before is not judged again.
                        format: date-time
                        nullable: true
                        type: string
                      pause:
                        description: Why a failed analysis holds the ramp until a person decides.
                        nullable: true
                        type: string
                      promoted:
                        description: A person has ended the steps up to this percentage. 100 stands for all of them.
                        format: int32
                        nullable: true
                        type: integer
                      retries:
                        default: 0
                        description: How often the build was retried. Each retry has gate runs of its own.
                        format: int32
                        type: integer
                      revision:
                        default: 0
                        description: It rises with each change, so the newer of two copies can be told.
                        format: int32
                        type: integer
                      template:
                        description: >-
                          The hash of the template that was rolled out. Under a custom build ID, that can
                          change.
                        nullable: true
                        type: string
                      verbs:
                        description: The latest verbs that were handled.
                        items:
                          description: What became of one value of a verb.
                          properties:
                            message:
                              description: Why it did nothing.
                              type: string
                            outcome:
                              description: |-
                                A value that is `Done` or `Refused` never acts again. One that is `Ignored` names another
                                build than the target.
                              enum:
                              - Done
                              - Refused
                              - Ignored
                              type: string
                            value:
                              description: The annotation's value.
                              type: string
                            verb:
                              description: The verbs that act once.
                              enum:
                              - retry
                              - abort
                              - promote
                              - promote-full
                              type: string
                          required:
                          - outcome
                          - value
                          - verb
                          type: object
                        type: array
                      withdrawal:
                        description: The last time that the ramp was withdrawn for want of pods.
                        nullable: true
                        properties:
                          percentage:
                            description: The share that the ramp had, and resumes at.
                            format: int32
                            type: integer
                          rampingSince:
                            description: When the ramp was first set.
                            format: date-time
                            type: string
                          servedSeconds:
                            description: How much of the step's pause had run.
                            format: int64
                            type: integer
                          stepSince:
                            description: >-
                              When the withdrawn ramp was last changed, which tells it from the one that
                              resumes.
                            format: date-time
                            type: string
                        required:
                        - percentage
                        - rampingSince
                        - servedSeconds
                        - stepSince
                        type: object
                    type: object
                  scaling:
                    description: The size that `autoscaling` gives it, and why.
                    nullable: true
                    properties:
                      desiredReplicas:
                        description: How many pods it is to have.
                        format: int32
                        type: integer
                      reason:
                        description: What decided that.
                        enum:
                        - Backlog
                        - Slots
                        - Traffic
                        - Idle
                        - RateLimited
                        - NoHeartbeats
                        - Sessions
                        - Minimum
                        - Rollout
                        - ScaleDownDelay
                        - Unreadable
                        - OtherAutoscaler
                        type: string
                    required:
                    - desiredReplicas
                    - reason
                    type: object
                  status:
                    description: Its state in Temporal.
                    enum:
                    - NotRegistered
                    - Created
                    - Inactive
                    - Ramping
                    - Current
                    - Draining
                    - Drained
                    type: string
                  taskQueueCount:
                    description: How many task queues it has, once that is near Temporal's default limit.
                    format: int32
                    nullable: true
                    type: integer
                  taskQueues:
                    description: The task queues that it polls. Only for a target that is not current.
                    items:
                      properties:
                        name:
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  testWorkflows:
                    description: The gate's runs. Only for a target that is not current.
                    items:
                      properties:
                        error:
                          description: >-
                            Why the run did not complete, or why a task of an open run failed. Values from
                            a Secret are hidden.
                          nullable: true
                          type: string
                        runID:
                          type: string
                        status:
                          enum:
                          - Running
                          - Completed
                          - Failed
                          - Canceled
                          - Terminated
                          - TimedOut
                          type: string
                        taskQueue:
                          type: string
                        workflowID:
                          type: string
                      required:
                      - runID
                      - status
                      - taskQueue
                      - workflowID
                      type: object
                    type: array
                  unserved:
                    description: >-
                      Why no pod serves the workflows that are pinned to it. Only for a deprecated or
                      aborted version.
                    nullable: true
                    type: string
                  workerGroups:
                    description: Its groups, in place of `deployment`.
                    items:
                      properties:
                        autoscaler:
                          description: The autoscaler that holds its replica count.
                          nullable: true
                          type: string
                        autoscalerRemovedAt:
                          description: When its autoscaler went. For 30 seconds after that, the count is not lowered.
                          format: date-time
                          nullable: true
                          type: string
                        availableReplicas:
                          description: How many of its pods are available.
                          format: int32
                          nullable: true
                          type: integer
                        deployment:
                          description: Its Deployment, if it has one.
                          nullable: true
                          properties:
                            apiVersion:
                              default: ""
                              type: string
                            kind:
                              default: ""
                              type: string
                            name:
                              default: ""
                              type: string
                            namespace:
                              default: ""
                              type: string
                            uid:
                              default: ""
                              type: string
                          type: object
                        healthySince:
                          description: Since when its Deployment is available.
                          format: date-time
                          nullable: true
                          type: string
                        name:
                          description: The group.
                          type: string
                        replicas:
                          description: How many pods its Deployment is meant to have.
                          format: int32
                          nullable: true
                          type: integer
                        scaling:
                          description: The size that `autoscaling` gives it, and why.
                          nullable: true
                          properties:
                            desiredReplicas:
                              description: How many pods it is to have.
                              format: int32
                              type: integer
                            reason:
                              description: What decided that.
                              enum:
                              - Backlog
                              - Slots
                              - Traffic
                              - Idle
                              - RateLimited
                              - NoHeartbeats
                              - Sessions
                              - Minimum
                              - Rollout
                              - ScaleDownDelay
                              - Unreadable
                              - OtherAutoscaler
                              type: string
                          required:
                          - desiredReplicas
                          - reason
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                required:
                - buildID
                - status
                type: object
              deprecatedVersions:
                description: >-
                  Every other build of this resource, until it has gone from Kubernetes and from
                  Temporal.
                items:
                  properties:
                    analysis:
                      description: How its results compare with those of the build before. Only for the target.
                      nullable: true
                      properties:
                        checks:
                          description: Each check that was made.
                          items:
                            properties:
                              limit:
                                default: 0
                                format: int64
                                type: integer
                              name:
                                default: ""
                                type: string
                              value:
                                default: 0
                                description: What the build shows, above what the build before it predicts.
                                format: int64
                                type: integer
                              verdict:
                                default: Inconclusive
                                enum:
                                - Passed
                                - Failed
                                - Inconclusive
                                type: string
                            type: object
                          type: array
                        examples:
                          description: A few of the build's failing workflows.
                          items:
                            properties:
                              error:
                                default: ""
                                type: string
                              workflowID:
                                default: ""
                                type: string
                            type: object
                          type: array
                        message:
                          description: Why the verdict is what it is.
                          type: string
                        missingSignals:
                          description: The signals that the server or the SDK lacks, and that are left out.
                          items:
                            type: string
                          type: array
                        verdict:
                          default: Inconclusive
                          description: What the last look found.
                          enum:
                          - Passed
                          - Failed
                          - Inconclusive
                          type: string
                      type: object
                    autoscaler:
                      description: The autoscaler that holds its replica count. Without one, `spec.replicas` does.
                      nullable: true
                      type: string
                    autoscalerRemovedAt:
                      description: When its autoscaler went. For 30 seconds after that, the count is not lowered.
                      format: date-time
                      nullable: true
                      type: string
                    availableReplicas:
                      description: How many of its pods are available.
                      format: int32
                      nullable: true
                      type: integer
                    buildID:
                      description: The build.
                      type: string
                    changedImages:
                      description: >-
                        The images that were changed by hand, each as `container=image` or
                        `group/container=image`.
                      items:
                        type: string
                      type: array
                    connection:
                      description: >-
                        The connection that its pods use. A draining version keeps its own when
                        `connectionRef` changes.
                      nullable: true
                      type: string
                    deployment:
                      description: Its Deployment, if it has one and no groups.
                      nullable: true
                      properties:
                        apiVersion:
                          default: ""
                          type: string
                        kind:
                          default: ""
                          type: string
                        name:
                          default: ""
                          type: string
                        namespace:
                          default: ""
                          type: string
                        uid:
                          default: ""
                          type: string
                      type: object
                    drainedSince:
                      description: When its sunset delays began.
                      format: date-time
                      nullable: true
                      type: string
                    drainingSince:
                      description: When it stopped taking new work. Only for a deprecated or aborted version.
                      format: date-time
                      nullable: true
                      type: string
                    eligibleForDeletion:
                      description: >-
                        It has drained, has no pods, and no workflow is known to be pinned to it. Only
                        for a deprecated version.
                      nullable: true
                      type: boolean
                    gateRunToDelete:
                      description: >-
                        Temporal may hold a gate run of this build whose input came from a Secret. The
                        operator deletes it.
                      type: boolean
                    healthySince:
                      description: Since when its Deployments are all available.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      description: Why a version that is due to go is still here.
                      nullable: true
                      type: string
                    pinnedWorkflows:
                      description: >-
                        About how many open workflows are pinned to it. Only for a deprecated or
                        aborted version.
                      format: int64
                      nullable: true
                      type: integer
                    rampLastModifiedAt:
                      description: When its ramp last changed.
                      format: date-time
                      nullable: true
                      type: string
                    rampPercentage:
                      description: Its share of new workflows, while it ramps.
                      format: float
                      nullable: true
                      type: number
                    rampingSince:
                      description: When its ramp began.
                      format: date-time
                      nullable: true
                      type: string
                    replicas:
                      description: How many pods it is meant to have, in all groups.
                      format: int32
                      nullable: true
                      type: integer
                    rollout:
                      description: >-
                        What people and the analysis have decided about it. The version's metadata has
                        the same.
                      nullable: true
                      properties:
                        abort:
                          description: Why the build gets no traffic until a retry or a new template.
                          nullable: true
                          properties:
                            at:
                              description: >-
                                Time is a wrapper around time.Time which supports correct marshaling to YAML
                                and JSON.  Wrappers are provided for many of the factory methods that the time
                                package offers.
                              format: date-time
                              type: string
                            isComplete:
                              default: false
                              description: Whether its traffic has been taken away.
                              type: boolean
                            message:
                              description: Who or what aborted the build.
                              type: string
                          required:
                          - at
                          - message
                          type: object
                        judgedSince:
                          description: When a person last set a failure aside. What came before is not judged again.
                          format: date-time
                          nullable: true
                          type: string
                        pause:
                          description: Why a failed analysis holds the ramp until a person decides.
                          nullable: true
                          type: string
                        promoted:
                          description: A person has ended the steps up to this percentage. 100 stands for all of them.
                          format: int32
                          nullable: true
                          type: integer
                        retries:
                          default: 0
                          description: How often the build was retried. Each retry has gate runs of its own.
                          format: int32
                          type: integer
                        revision:
                          default: 0
                          description: It rises with each change, so the newer of two copies can be told.
                          format: int32
                          type: integer
                        template:
                          description: >-
                            The hash of the template that was rolled out. Under a custom build ID, that can
                            change.
                          nullable: true
                          type: string
                        verbs:
                          description: The latest verbs that were handled.
                          items:
                            description: What became of one value of a verb.
                            properties:
                              message:
                                description: Why it did nothing.
                                type: string
                              outcome:
                                description: |-
                                  A value that is `Done` or `Refused` never acts again. One that is `Ignored` names another
                                  build than the target.
                                enum:
                                - Done
                                - Refused
                                - Ignored
                                type: string
                              value:
                                description: The annotation's value.
                                type: string
                              verb:
                                description: The verbs that act once.
                                enum:
                                - retry
                                - abort
                                - promote
                                - promote-full
                                type: string
                            required:
                            - outcome
                            - value
                            - verb
                            type: object
                          type: array
                        withdrawal:
                          description: The last time that the ramp was withdrawn for want of pods.
                          nullable: true
                          properties:
                            percentage:
                              description: The share that the ramp had, and resumes at.
                              format: int32
                              type: integer
                            rampingSince:
                              description: When the ramp was first set.
                              format: date-time
                              type: string
                            servedSeconds:
                              description: How much of the step's pause had run.
                              format: int64
                              type: integer
                            stepSince:
                              description: >-
                                When the withdrawn ramp was last changed, which tells it from the one that
                                resumes.
                              format: date-time
                              type: string
                          required:
                          - percentage
                          - rampingSince
                          - servedSeconds
                          - stepSince
                          type: object
                      type: object
                    scaling:
                      description: The size that `autoscaling` gives it, and why.
                      nullable: true
                      properties:
                        desiredReplicas:
                          description: How many pods it is to have.
                          format: int32
                          type: integer
                        reason:
                          description: What decided that.
                          enum:
                          - Backlog
                          - Slots
                          - Traffic
                          - Idle
                          - RateLimited
                          - NoHeartbeats
                          - Sessions
                          - Minimum
                          - Rollout
                          - ScaleDownDelay
                          - Unreadable
                          - OtherAutoscaler
                          type: string
                      required:
                      - desiredReplicas
                      - reason
                      type: object
                    status:
                      description: Its state in Temporal.
                      enum:
                      - NotRegistered
                      - Created
                      - Inactive
                      - Ramping
                      - Current
                      - Draining
                      - Drained
                      type: string
                    taskQueueCount:
                      description: How many task queues it has, once that is near Temporal's default limit.
                      format: int32
                      nullable: true
                      type: integer
                    taskQueues:
                      description: The task queues that it polls. Only for a target that is not current.
                      items:
                        properties:
                          name:
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    testWorkflows:
                      description: The gate's runs. Only for a target that is not current.
                      items:
                        properties:
                          error:
                            description: >-
                              Why the run did not complete, or why a task of an open run failed. Values from
                              a Secret are hidden.
                            nullable: true
                            type: string
                          runID:
                            type: string
                          status:
                            enum:
                            - Running
                            - Completed
                            - Failed
                            - Canceled
                            - Terminated
                            - TimedOut
                            type: string
                          taskQueue:
                            type: string
                          workflowID:
                            type: string
                        required:
                        - runID
                        - status
                        - taskQueue
                        - workflowID
                        type: object
                      type: array
                    unserved:
                      description: >-
                        Why no pod serves the workflows that are pinned to it. Only for a deprecated or
                        aborted version.
                      nullable: true
                      type: string
                    workerGroups:
                      description: Its groups, in place of `deployment`.
                      items:
                        properties:
                          autoscaler:
                            description: The autoscaler that holds its replica count.
                            nullable: true
                            type: string
                          autoscalerRemovedAt:
                            description: When its autoscaler went. For 30 seconds after that, the count is not lowered.
                            format: date-time
                            nullable: true
                            type: string
                          availableReplicas:
                            description: How many of its pods are available.
                            format: int32
                            nullable: true
                            type: integer
                          deployment:
                            description: Its Deployment, if it has one.
                            nullable: true
                            properties:
                              apiVersion:
                                default: ""
                                type: string
                              kind:
                                default: ""
                                type: string
                              name:
                                default: ""
                                type: string
                              namespace:
                                default: ""
                                type: string
                              uid:
                                default: ""
                                type: string
                            type: object
                          healthySince:
                            description: Since when its Deployment is available.
                            format: date-time
                            nullable: true
                            type: string
                          name:
                            description: The group.
                            type: string
                          replicas:
                            description: How many pods its Deployment is meant to have.
                            format: int32
                            nullable: true
                            type: integer
                          scaling:
                            description: The size that `autoscaling` gives it, and why.
                            nullable: true
                            properties:
                              desiredReplicas:
                                description: How many pods it is to have.
                                format: int32
                                type: integer
                              reason:
                                description: What decided that.
                                enum:
                                - Backlog
                                - Slots
                                - Traffic
                                - Idle
                                - RateLimited
                                - NoHeartbeats
                                - Sessions
                                - Minimum
                                - Rollout
                                - ScaleDownDelay
                                - Unreadable
                                - OtherAutoscaler
                                type: string
                            required:
                            - desiredReplicas
                            - reason
                            type: object
                        required:
                        - name
                        type: object
                      type: array
                  required:
                  - buildID
                  - status
                  type: object
                type: array
              ignoredDeployments:
                description: >-
                  Deployments that have this worker's labels and are not its versions. They are
                  left alone.
                items:
                  type: string
                type: array
              lastModifierIdentity:
                description: Who last changed the Worker Deployment in Temporal.
                nullable: true
                type: string
              managerIdentity:
                description: The only identity from which Temporal takes routing changes.
                nullable: true
                type: string
              observedConnectionRef:
                description: The `connectionRef` through which the operator last read Temporal.
                nullable: true
                properties:
                  name:
                    description: >-
                      A Connection of either API group, or a TemporalConnection, in the same
                      Kubernetes namespace.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  objectRef:
                    description: "In place of `name`: a connection with its kind."
                    nullable: true
                    properties:
                      apiGroup:
                        description: Only `temporal.io`.
                        enum:
                        - temporal.io
                        - null
                        nullable: true
                        type: string
                      kind:
                        description: "`Connection` means the same as `connectionRef.name`."
                        enum:
                        - Connection
                        - ClusterConnection
                        type: string
                      name:
                        description: Its name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                      namespace:
                        description: "Refused: a reference never leads to another Kubernetes namespace."
                        maxLength: 63
                        nullable: true
                        type: string
                        x-kubernetes-validations:
                        - message: objectRef takes no namespace; to share a connection, use a ClusterConnection
                          rule: size(self) == 0
                    required:
                    - kind
                    - name
                    type: object
                type: object
              observedGeneration:
                description: The generation of the spec that the last pass saw.
                format: int64
                nullable: true
                type: integer
              routingHeldBy:
                description: Who has taken over the routing, while the operator holds back a change for them.
                nullable: true
                type: string
              strandedVersions:
                description: The builds that have pinned workflows and no Deployment.
                items:
                  type: string
                type: array
              targetVersion:
                description: The build of the present template.
                nullable: true
                properties:
                  analysis:
                    description: How its results compare with those of the build before. Only for the target.
                    nullable: true
                    properties:
                      checks:
                        description: Each check that was made.
                        items:
                          properties:
                            limit:
                              default: 0
                              format: int64
                              type: integer
                            name:
                              default: ""
                              type: string
                            value:
                              default: 0
                              description: What the build shows, above what the build before it predicts.
                              format: int64
                              type: integer
                            verdict:
                              default: Inconclusive
                              enum:
                              - Passed
                              - Failed
                              - Inconclusive
                              type: string
                          type: object
                        type: array
                      examples:
                        description: A few of the build's failing workflows.
                        items:
                          properties:
                            error:
                              default: ""
                              type: string
                            workflowID:
                              default: ""
                              type: string
                          type: object
                        type: array
                      message:
                        description: Why the verdict is what it is.
                        type: string
                      missingSignals:
                        description: The signals that the server or the SDK lacks, and that are left out.
                        items:
                          type: string
                        type: array
                      verdict:
                        default: Inconclusive
                        description: What the last look found.
                        enum:
                        - Passed
                        - Failed
                        - Inconclusive
                        type: string
                    type: object
                  autoscaler:
                    description: The autoscaler that holds its replica count. Without one, `spec.replicas` does.
                    nullable: true
                    type: string
                  autoscalerRemovedAt:
                    description: When its autoscaler went. For 30 seconds after that, the count is not lowered.
                    format: date-time
                    nullable: true
                    type: string
                  availableReplicas:
                    description: How many of its pods are available.
                    format: int32
                    nullable: true
                    type: integer
                  buildID:
                    description: The build.
                    type: string
                  changedImages:
                    description: >-
                      The images that were changed by hand, each as `container=image` or
                      `group/container=image`.
                    items:
                      type: string
                    type: array
                  connection:
                    description: >-
                      The connection that its pods use. A draining version keeps its own when
                      `connectionRef` changes.
                    nullable: true
                    type: string
                  deployment:
                    description: Its Deployment, if it has one and no groups.
                    nullable: true
                    properties:
                      apiVersion:
                        default: ""
                        type: string
                      kind:
                        default: ""
                        type: string
                      name:
                        default: ""
                        type: string
                      namespace:
                        default: ""
                        type: string
                      uid:
                        default: ""
                        type: string
                    type: object
                  drainedSince:
                    description: When its sunset delays began.
                    format: date-time
                    nullable: true
                    type: string
                  drainingSince:
                    description: When it stopped taking new work. Only for a deprecated or aborted version.
                    format: date-time
                    nullable: true
                    type: string
                  eligibleForDeletion:
                    description: >-
                      It has drained, has no pods, and no workflow is known to be pinned to it. Only
                      for a deprecated version.
                    nullable: true
                    type: boolean
                  gateRunToDelete:
                    description: >-
                      Temporal may hold a gate run of this build whose input came from a Secret. The
                      operator deletes it.
                    type: boolean
                  healthySince:
                    description: Since when its Deployments are all available.
                    format: date-time
                    nullable: true
                    type: string
                  message:
                    description: Why a version that is due to go is still here.
                    nullable: true
                    type: string
                  pinnedWorkflows:
                    description: >-
                      About how many open workflows are pinned to it. Only for a deprecated or
                      aborted version.
                    format: int64
                    nullable: true
                    type: integer
                  rampLastModifiedAt:
                    description: When its ramp last changed.
                    format: date-time
                    nullable: true
                    type: string
                  rampPercentage:
                    description: Its share of new workflows, while it ramps.
                    format: float
                    nullable: true
                    type: number
                  rampingSince:
                    description: When its ramp began.
                    format: date-time
                    nullable: true
                    type: string
                  replicas:
                    description: How many pods it is meant to have, in all groups.
                    format: int32
                    nullable: true
                    type: integer
                  rollout:
                    description: >-
                      What people and the analysis have decided about it. The version's metadata has
                      the same.
                    nullable: true
                    properties:
                      abort:
                        description: Why the build gets no traffic until a retry or a new template.
                        nullable: true
                        properties:
                          at:
                            description: >-
                              Time is a wrapper around time.Time which supports correct marshaling to YAML
                              and JSON.  Wrappers are provided for many of the factory methods that the time
                              package offers.
                            format: date-time
                            type: string
                          isComplete:
                            default: false
                            description: Whether its traffic has been taken away.
                            type: boolean
                          message:
                            description: Who or what aborted the build.
                            type: string
                        required:
                        - at
                        - message
                        type: object
                      judgedSince:
                        description: When a person last set a failure aside. What came before is not judged again.
                        format: date-time
                        nullable: true
                        type: string
                      pause:
                        description: Why a failed analysis holds the ramp until a person decides.
                        nullable: true
                        type: string
                      promoted:
                        description: A person has ended the steps up to this percentage. 100 stands for all of them.
                        format: int32
                        nullable: true
                        type: integer
                      retries:
                        default: 0
                        description: How often the build was retried. Each retry has gate runs of its own.
                        format: int32
                        type: integer
                      revision:
                        default: 0
                        description: It rises with each change, so the newer of two copies can be told.
                        format: int32
                        type: integer
                      template:
                        description: >-
                          The hash of the template that was rolled out. Under a custom build ID, that can
                          change.
                        nullable: true
                        type: string
                      verbs:
                        description: The latest verbs that were handled.
                        items:
                          description: What became of one value of a verb.
                          properties:
                            message:
                              description: Why it did nothing.
                              type: string
                            outcome:
                              description: |-
                                A value that is `Done` or `Refused` never acts again. One that is `Ignored` names another
                                build than the target.
                              enum:
                              - Done
                              - Refused
                              - Ignored
                              type: string
                            value:
                              description: The annotation's value.
                              type: string
                            verb:
                              description: The verbs that act once.
                              enum:
                              - retry
                              - abort
                              - promote
                              - promote-full
                              type: string
                          required:
                          - outcome
                          - value
                          - verb
                          type: object
                        type: array
                      withdrawal:
                        description: The last time that the ramp was withdrawn for want of pods.
                        nullable: true
                        properties:
                          percentage:
                            description: The share that the ramp had, and resumes at.
                            format: int32
                            type: integer
                          rampingSince:
                            description: When the ramp was first set.
                            format: date-time
                            type: string
                          servedSeconds:
                            description: How much of the step's pause had run.
                            format: int64
                            type: integer
                          stepSince:
                            description: >-
                              When the withdrawn ramp was last changed, which tells it from the one that
                              resumes.
                            format: date-time
                            type: string
                        required:
                        - percentage
                        - rampingSince
                        - servedSeconds
                        - stepSince
                        type: object
                    type: object
                  scaling:
                    description: The size that `autoscaling` gives it, and why.
                    nullable: true
                    properties:
                      desiredReplicas:
                        description: How many pods it is to have.
                        format: int32
                        type: integer
                      reason:
                        description: What decided that.
                        enum:
                        - Backlog
                        - Slots
                        - Traffic
                        - Idle
                        - RateLimited
                        - NoHeartbeats
                        - Sessions
                        - Minimum
                        - Rollout
                        - ScaleDownDelay
                        - Unreadable
                        - OtherAutoscaler
                        type: string
                    required:
                    - desiredReplicas
                    - reason
                    type: object
                  status:
                    description: Its state in Temporal.
                    enum:
                    - NotRegistered
                    - Created
                    - Inactive
                    - Ramping
                    - Current
                    - Draining
                    - Drained
                    type: string
                  taskQueueCount:
                    description: How many task queues it has, once that is near Temporal's default limit.
                    format: int32
                    nullable: true
                    type: integer
                  taskQueues:
                    description: The task queues that it polls. Only for a target that is not current.
                    items:
                      properties:
                        name:
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  testWorkflows:
                    description: The gate's runs. Only for a target that is not current.
                    items:
                      properties:
                        error:
                          description: >-
                            Why the run did not complete, or why a task of an open run failed. Values from
                            a Secret are hidden.
                          nullable: true
                          type: string
                        runID:
                          type: string
                        status:
                          enum:
                          - Running
                          - Completed
                          - Failed
                          - Canceled
                          - Terminated
                          - TimedOut
                          type: string
                        taskQueue:
                          type: string
                        workflowID:
                          type: string
                      required:
                      - runID
                      - status
                      - taskQueue
                      - workflowID
                      type: object
                    type: array
                  unserved:
                    description: >-
                      Why no pod serves the workflows that are pinned to it. Only for a deprecated or
                      aborted version.
                    nullable: true
                    type: string
                  workerGroups:
                    description: Its groups, in place of `deployment`.
                    items:
                      properties:
                        autoscaler:
                          description: The autoscaler that holds its replica count.
                          nullable: true
                          type: string
                        autoscalerRemovedAt:
                          description: When its autoscaler went. For 30 seconds after that, the count is not lowered.
                          format: date-time
                          nullable: true
                          type: string
                        availableReplicas:
                          description: How many of its pods are available.
                          format: int32
                          nullable: true
                          type: integer
                        deployment:
                          description: Its Deployment, if it has one.
                          nullable: true
                          properties:
                            apiVersion:
                              default: ""
                              type: string
                            kind:
                              default: ""
                              type: string
                            name:
                              default: ""
                              type: string
                            namespace:
                              default: ""
                              type: string
                            uid:
                              default: ""
                              type: string
                          type: object
                        healthySince:
                          description: Since when its Deployment is available.
                          format: date-time
                          nullable: true
                          type: string
                        name:
                          description: The group.
                          type: string
                        replicas:
                          description: How many pods its Deployment is meant to have.
                          format: int32
                          nullable: true
                          type: integer
                        scaling:
                          description: The size that `autoscaling` gives it, and why.
                          nullable: true
                          properties:
                            desiredReplicas:
                              description: How many pods it is to have.
                              format: int32
                              type: integer
                            reason:
                              description: What decided that.
                              enum:
                              - Backlog
                              - Slots
                              - Traffic
                              - Idle
                              - RateLimited
                              - NoHeartbeats
                              - Sessions
                              - Minimum
                              - Rollout
                              - ScaleDownDelay
                              - Unreadable
                              - OtherAutoscaler
                              type: string
                          required:
                          - desiredReplicas
                          - reason
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                required:
                - buildID
                - status
                type: object
              verbs:
                description: What became of each annotation that steers the rollout.
                items:
                  description: What became of one value of a verb.
                  properties:
                    message:
                      description: Why it did nothing.
                      type: string
                    outcome:
                      description: |-
                        A value that is `Done` or `Refused` never acts again. One that is `Ignored` names another
                        build than the target.
                      enum:
                      - Done
                      - Refused
                      - Ignored
                      type: string
                    value:
                      description: The annotation's value.
                      type: string
                    verb:
                      description: The verbs that act once.
                      enum:
                      - retry
                      - abort
                      - promote
                      - promote-full
                      type: string
                  required:
                  - outcome
                  - value
                  - verb
                  type: object
                type: array
              versionConflictToken:
                description: Temporal's token for the routing, in base64.
                nullable: true
                type: string
              versionCount:
                description: How many versions Temporal lists.
                format: int32
                nullable: true
                type: integer
              waitingFor:
                description: >-
                  What the rollout or the deletion waits for. The `Ready` condition has the
                  details.
                enum:
                - Pods
                - ImagePull
                - Autoscaler
                - Pollers
                - Gate
                - NewBuild
                - Promotion
                - Pause
                - Analysis
                - Resume
                - Routing
                - Handback
                - PinnedWorkflows
                - Cleanup
                - null
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: TemporalWorkerDeployment
        type: object
        x-kubernetes-validations:
        - message: the name must have at most 63 characters and no dot, which Temporal refuses
          optionalOldSelf: true
          rule: >-
            oldSelf.hasValue() || (size(self.metadata.name) <= 63 &&
            !self.metadata.name.contains('.'))
    served: true
    storage: true
    subresources:
      status: {}
