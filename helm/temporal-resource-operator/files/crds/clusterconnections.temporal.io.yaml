# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterconnections.temporal.io
spec:
  group: temporal.io
  names:
    kind: ClusterConnection
    plural: clusterconnections
    singular: clusterconnection
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.hostPort
      name: Host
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
        description: How the operator and the workers reach a Temporal Service.
        properties:
          spec:
            description: How the operator and the workers reach a Temporal Service.
            properties:
              apiKeySecretRef:
                description: The key of a Secret that holds an API key.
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
              hostPort:
                description: The `host:port` of the Service's gRPC endpoint.
                pattern: ^[a-zA-Z0-9.-]+:[0-9]+$
                type: string
              mutualTLSSecretRef:
                description: >-
                  A Secret with `tls.crt` and `tls.key`. Its `ca.crt`, if any, adds to the
                  system's roots.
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
              tls:
                description: How to verify the server. Either field turns TLS on, as does either credential.
                nullable: true
                properties:
                  caCertSecretRef:
                    description: >-
                      A Secret with the private certificate authority that signed the server's
                      certificate.
                    nullable: true
                    properties:
                      key:
                        description: The key that holds the PEM, if it is not `ca.crt`.
                        nullable: true
                        type: string
                      name:
                        description: The Secret's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  serverName:
                    description: >-
                      The name to verify on the server's certificate, if it is not the host in
                      `hostPort`.
                    nullable: true
                    pattern: ^[a-zA-Z0-9.-]+$
                    type: string
                type: object
            required:
            - hostPort
            type: object
            x-kubernetes-validations:
            - message: only one of mutualTLSSecretRef and apiKeySecretRef may be set
              rule: "!(has(self.mutualTLSSecretRef) && has(self.apiKeySecretRef))"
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
            type: object
        required:
        - spec
        title: ClusterConnection
        type: object
    served: true
    storage: true
    subresources:
      status: {}
