# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespaces.temporal.simonemms.com
spec:
  group: temporal.simonemms.com
  names:
    categories:
    - temporal
    kind: Namespace
    plural: namespaces
    shortNames:
    - tns
    singular: namespace
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.connectionRef.name
      name: Connection
      type: string
    - jsonPath: .spec.retention
      name: Retention
      type: string
    - jsonPath: .status.ownership
      name: Ownership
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
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A Temporal namespace.
        properties:
          spec:
            description: A Temporal namespace.
            properties:
              archival:
                description: Archival of closed workflows. What is omitted is unmanaged.
                nullable: true
                properties:
                  history:
                    description: Archival of workflow histories. Unmanaged when omitted.
                    nullable: true
                    properties:
                      enabled:
                        description: Whether to archive.
                        type: boolean
                      uri:
                        description: >-
                          Where to. The Service's default when omitted. Temporal never changes one that
                          it holds.
                        minLength: 1
                        nullable: true
                        type: string
                    required:
                    - enabled
                    type: object
                  visibility:
                    description: Archival of visibility records. Unmanaged when omitted.
                    nullable: true
                    properties:
                      enabled:
                        description: Whether to archive.
                        type: boolean
                      uri:
                        description: >-
                          Where to. The Service's default when omitted. Temporal never changes one that
                          it holds.
                        minLength: 1
                        nullable: true
                        type: string
                    required:
                    - enabled
                    type: object
                type: object
              cloud:
                description: Settings that only Temporal Cloud has. What is omitted is unmanaged.
                nullable: true
                properties:
                  apiKeyAuth:
                    description: Whether clients may use API keys. A new namespace with no `mtls` gets `true`.
                    nullable: true
                    type: boolean
                  deleteProtection:
                    description: While this is on, the namespace cannot be deleted. Declaring `false` lifts it.
                    nullable: true
                    type: boolean
                  mtls:
                    description: Lets clients use certificates.
                    nullable: true
                    properties:
                      acceptedClientCA:
                        description: The authorities whose client certificates are accepted, in PEM.
                        minLength: 1
                        type: string
                      certificateFilters:
                        description: >-
                          A client certificate must match one of these, if there are any. Unmanaged when
                          omitted.
                        items:
                          description: A certificate matches if it has every value that is set here.
                          properties:
                            commonName:
                              description: The subject's CN.
                              type: string
                            organization:
                              description: The subject's O.
                              type: string
                            organizationalUnit:
                              description: The subject's OU.
                              type: string
                            subjectAlternativeName:
                              description: One of the certificate's alternative names.
                              type: string
                          type: object
                        nullable: true
                        type: array
                    required:
                    - acceptedClientCA
                    type: object
                  regions:
                    description: |-
                      One or two regions, such as `aws-us-east-1`. The first starts active, and one that is named
                      twice holds both replicas. Needed to create the namespace, and never changed afterwards.
                    items:
                      minLength: 1
                      type: string
                    maxItems: 2
                    minItems: 1
                    nullable: true
                    type: array
                type: object
              connectionRef:
                description: >-
                  The Connection to the Service. Repointing it leaves the namespace on the old
                  Service.
                properties:
                  name:
                    default: ""
                    description: The name of the resource.
                    maxLength: 253
                    type: string
                  namespace:
                    description: >-
                      Its Kubernetes namespace, if that is another. One of its `grants` must cover
                      this resource.
                    maxLength: 63
                    minLength: 1
                    nullable: true
                    type: string
                type: object
                x-kubernetes-validations:
                - message: connectionRef.name is required
                  rule: has(self.name) && size(self.name) > 0
              data:
                additionalProperties:
                  type: string
                description: >-
                  Keys to set in the namespace's data. Other keys are left alone; Temporal
                  removes none.
                maxProperties: 1000
                type: object
                x-kubernetes-validations:
                - message: data keys that start with temporal.simonemms.com/ are reserved for owner markers
                  rule: self.all(key, !key.startsWith('temporal.simonemms.com/'))
              deletionPolicy:
                default: Delete
                description: |-
                  What deleting the resource does to a namespace that it created. `Delete` removes it only if
                  it is empty, `Purge` removes it with its history, and `Orphan` leaves it.
                enum:
                - Delete
                - Orphan
                - Purge
                type: string
              description:
                description: Unmanaged when omitted. Temporal cannot clear it.
                minLength: 1
                nullable: true
                type: string
              name:
                description: The name in Temporal, if it is not `metadata.name`. Immutable.
                maxLength: 1000
                minLength: 1
                nullable: true
                type: string
              ownerEmail:
                description: Unmanaged when omitted. Temporal cannot clear it.
                minLength: 1
                nullable: true
                type: string
              replication:
                description: Makes the namespace global, which cannot be undone. Unmanaged when omitted.
                nullable: true
                properties:
                  clusters:
                    description: The clusters that hold the namespace, by their names in Temporal.
                    items:
                      type: string
                    maxItems: 100
                    minItems: 1
                    type: array
                  initialActiveCluster:
                    description: |-
                      Where a new namespace is active. The Connection's cluster when omitted. It never changes
                      the active cluster of one that exists.
                    minLength: 1
                    nullable: true
                    type: string
                required:
                - clusters
                type: object
              retention:
                description: |-
                  How long closed workflows are kept, from 1 to 90 days. When omitted, a new namespace gets
                  72h and an existing one keeps what it has.
                maxLength: 32
                nullable: true
                type: string
              unboundedRetention:
                description: Lifts the 1 to 90 days to what a self-hosted server allows.
                nullable: true
                type: boolean
            required:
            - connectionRef
            type: object
            x-kubernetes-validations:
            - message: name is immutable
              rule: >-
                has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name ==
                oldSelf.name)
            - message: retention must be a duration from 1 to 90 days, such as 7d, 72h or 1d12h
              rule: "!has(self.retention) || (has(self.unboundedRetention) && self.unboundedRetention) || (size(self.retention) > 0 && self.retention != '+' && self.retention.matches('^[+]?([0-9]{1,4}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))*$') && [self.retention.indexOf('d')].all(i, [timestamp(i < 0 ? 0 : 86400 * int(self.retention.substring(0, i))) + duration(self.retention.endsWith('d') ? '0s' : self.retention.substring(i + 1))].all(t, t >= timestamp(86400) && t <= timestamp(7776000))))"
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              activeCluster:
                description: The cluster where a global namespace is active.
                nullable: true
                type: string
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
              connection:
                description: The Connection that led to that Service.
                nullable: true
                type: string
              createdId:
                description: >-
                  The server's ID of the endpoint that this resource made, or of its attribute's
                  namespace.
                nullable: true
                type: string
              failedUpdate:
                description: >-
                  On Temporal Cloud, why the last operation failed, while the state is
                  `UPDATE_FAILED`.
                nullable: true
                type: string
              global:
                description: >-
                  True if the namespace is global. Such a namespace is never restored as a local
                  one.
                type: boolean
              grpcAddress:
                description: |-
                  On Temporal Cloud, the address that clients and workers dial: the one for API keys if the
                  namespace takes those, and otherwise the one for client certificates.
                nullable: true
                type: string
              inheritedMarkers:
                description: The owner markers of the resources that handed the object over to this one.
                items:
                  type: string
                type: array
              intent:
                description: >-
                  A digest of the create that is under way, for an object that can carry no
                  marker.
                nullable: true
                type: string
              leftInPlace:
                description: >-
                  Why the object stays, once the deletion of this resource has decided that it
                  does.
                nullable: true
                type: string
              namespaceId:
                description: "On Temporal Cloud, the name that clients and workers use: `<name>.<account>`."
                nullable: true
                type: string
              observedGeneration:
                description: The generation of the spec that the last pass saw.
                format: int64
                nullable: true
                type: integer
              operation:
                description: The write that the Service is still carrying out.
                nullable: true
                properties:
                  action:
                    description: What it does.
                    enum:
                    - Describe
                    - Create
                    - Update
                    - Delete
                    type: string
                  id:
                    description: The Service's ID for it.
                    type: string
                required:
                - action
                - id
                type: object
              ownership:
                description: Whether this resource made the object. Only what it made is ever deleted.
                enum:
                - Creating
                - Adopted
                - Created
                - null
                nullable: true
                type: string
              passive:
                description: True while the namespace is passive on the Connection's cluster.
                type: boolean
              service:
                description: The Service that `ownership` holds for.
                nullable: true
                properties:
                  address:
                    description: Where it was reached. It counts only where an ID is absent.
                    type: string
                  id:
                    description: The cluster ID, or the Cloud account. Absent if the credentials may not read it.
                    nullable: true
                    type: string
                required:
                - address
                type: object
              temporalNamespace:
                description: >-
                  The Temporal name that `namespaceRef` or `temporalNamespace` gave. Deletion
                  goes by it.
                nullable: true
                type: string
              temporalNamespaceId:
                description: >-
                  The server's ID of the resource's Temporal namespace. An edited address must
                  lead to it.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: Namespace
        type: object
    served: true
    storage: true
    subresources:
      status: {}
