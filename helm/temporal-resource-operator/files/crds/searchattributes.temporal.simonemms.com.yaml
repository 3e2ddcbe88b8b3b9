# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: searchattributes.temporal.simonemms.com
spec:
  group: temporal.simonemms.com
  names:
    categories:
    - temporal
    kind: SearchAttribute
    plural: searchattributes
    shortNames:
    - tsa
    singular: searchattribute
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.name
      name: Attribute
      type: string
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .status.temporalNamespace
      name: Temporal NS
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
        description: A custom search attribute of a Temporal namespace.
        properties:
          spec:
            description: A custom search attribute of a Temporal namespace.
            properties:
              connectionRef:
                description: The Connection to the Service. Immutable.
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
                - message: connectionRef.name is immutable
                  rule: self.name == oldSelf.name
                - message: "connectionRef.namespace is immutable. Rename this resource too: the new one takes the object over"
                  rule: >-
                    has(self.__namespace__) == has(oldSelf.__namespace__) &&
                    (!has(self.__namespace__) || self.__namespace__ == oldSelf.__namespace__)
              deletionPolicy:
                default: Delete
                description: |-
                  What deleting the resource does to an attribute that it created. `Delete` removes it only
                  if nothing uses it, `Purge` removes it all the same, and `Orphan` leaves it.
                enum:
                - Delete
                - Orphan
                - Purge
                type: string
              name:
                description: The name in Temporal, case-sensitive. Immutable.
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: name is immutable
                  rule: self == oldSelf
              namespaceRef:
                description: The Namespace resource that the attribute belongs to. Immutable.
                nullable: true
                properties:
                  name:
                    default: ""
                    description: The name of the resource.
                    maxLength: 253
                    type: string
                type: object
                x-kubernetes-validations:
                - message: namespaceRef.name is required
                  rule: has(self.name) && size(self.name) > 0
                - message: "namespaceRef.name is immutable. If the Namespace resource was renamed, rename this resource too: the new one takes the object over, and nothing is lost"
                  rule: self.name == oldSelf.name
              temporalNamespace:
                description: The namespace's name in Temporal, in place of `namespaceRef`. Immutable.
                maxLength: 1000
                minLength: 1
                nullable: true
                type: string
                x-kubernetes-validations:
                - message: temporalNamespace is immutable
                  rule: self == oldSelf
              type:
                description: The type of its values. Immutable.
                enum:
                - Bool
                - Datetime
                - Double
                - Int
                - Keyword
                - KeywordList
                - Text
                type: string
                x-kubernetes-validations:
                - message: type is immutable
                  rule: self == oldSelf
            required:
            - connectionRef
            - name
            - type
            type: object
            x-kubernetes-validations:
            - message: set either namespaceRef or temporalNamespace
              rule: has(self.namespaceRef) != has(self.temporalNamespace)
            - message: "namespaceRef and temporalNamespace are immutable. Rename this resource too: the new one takes the object over"
              rule: has(self.namespaceRef) == has(oldSelf.namespaceRef)
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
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
        title: SearchAttribute
        type: object
    served: true
    storage: true
    subresources:
      status: {}
