# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workerresourcetemplates.temporal.io
spec:
  group: temporal.io
  names:
    categories:
    - temporal
    kind: WorkerResourceTemplate
    plural: workerresourcetemplates
    shortNames:
    - wrt
    singular: workerresourcetemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.workerDeploymentRef.name
      name: Worker
      type: string
    - jsonPath: .spec.template.kind
      name: Kind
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
        description: An object, such as an autoscaler, of which each version of a worker gets a copy.
        properties:
          spec:
            description: An object, such as an autoscaler, of which each version of a worker gets a copy.
            properties:
              template:
                description: Any namespaced object of an allowed kind, without a name or a namespace.
                properties:
                  apiVersion:
                    description: The API version of the copies.
                    maxLength: 317
                    type: string
                  kind:
                    description: The kind of the copies.
                    maxLength: 63
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: template.apiVersion is immutable; delete the template and create another
                  rule: "!has(oldSelf.apiVersion) || (has(self.apiVersion) && self.apiVersion == oldSelf.apiVersion)"
                - message: template.kind is immutable; delete the template and create another
                  rule: "!has(oldSelf.kind) || (has(self.kind) && self.kind == oldSelf.kind)"
              temporalWorkerDeploymentRef:
                description: The older spelling of `workerDeploymentRef`.
                nullable: true
                properties:
                  name:
                    description: Its name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              versionStatuses:
                description: Only versions in one of these states get a copy. Omitted or empty, all do.
                items:
                  enum:
                  - NotRegistered
                  - Created
                  - Inactive
                  - Ramping
                  - Current
                  - Draining
                  - Drained
                  type: string
                type: array
              workerDeploymentRef:
                description: The worker, of either kind.
                nullable: true
                properties:
                  name:
                    description: Its name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              workerGroup:
                description: >-
                  The group whose Deployments get a copy. Omitted, only builds that have no
                  groups get one.
                maxLength: 24
                minLength: 1
                nullable: true
                type: string
            required:
            - template
            type: object
            x-kubernetes-validations:
            - message: give exactly one of workerDeploymentRef and temporalWorkerDeploymentRef
              rule: has(self.workerDeploymentRef) != has(self.temporalWorkerDeploymentRef)
            - message: the worker that a template names is immutable; create another template
              rule: "(has(self.workerDeploymentRef) ? self.workerDeploymentRef.name : has(self.temporalWorkerDeploymentRef) ? self.temporalWorkerDeploymentRef.name : '') == (has(oldSelf.workerDeploymentRef) ? oldSelf.workerDeploymentRef.name : oldSelf.temporalWorkerDeploymentRef.name)"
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
              observedGeneration:
                description: The generation of the spec that the last pass saw.
                format: int64
                nullable: true
                type: integer
              versions:
                description: Each build that has a copy or should have one, by build ID.
                items:
                  properties:
                    applyError:
                      description: Why the copy could not be applied or deleted.
                      nullable: true
                      type: string
                    buildID:
                      description: The build.
                      type: string
                    failure:
                      description: What the copy's own conditions say is wrong with it, though it was applied.
                      nullable: true
                      type: string
                    lastAppliedGeneration:
                      default: 0
                      description: The generation of the template that the copy matches, or 0 after a failure.
                      format: int64
                      type: integer
                    lastAppliedHash:
                      description: Opaque. It is set while the copy exists.
                      nullable: true
                      type: string
                    lastTransitionTime:
                      description: When this entry last changed.
                      format: date-time
                      nullable: true
                      type: string
                    refused:
                      description: True if Kubernetes refused the copy, which waiting will not change.
                      type: boolean
                    resourceName:
                      default: ""
                      description: The name of its copy.
                      type: string
                  required:
                  - buildID
                  type: object
                type: array
            type: object
        required:
        - spec
        title: WorkerResourceTemplate
        type: object
    served: true
    storage: true
    subresources:
      status: {}
