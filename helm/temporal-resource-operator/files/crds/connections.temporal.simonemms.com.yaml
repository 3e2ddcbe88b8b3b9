# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: connections.temporal.simonemms.com
spec:
  group: temporal.simonemms.com
  names:
    categories:
    - temporal
    kind: Connection
    plural: connections
    singular: connection
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.address
      name: Address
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
        description: Where a Temporal Service is, and how to authenticate to it.
        properties:
          spec:
            description: Where a Temporal Service is, and how to authenticate to it.
            properties:
              address:
                description: The `host:port` of the Service's gRPC endpoint.
                minLength: 1
                type: string
              allowPlaintextCredentials:
                description: >-
                  Lets an API key or a token travel without TLS, for a service mesh that encrypts
                  the traffic.
                nullable: true
                type: boolean
              cloud:
                description: |-
                  `{}` makes this a Connection to Temporal Cloud's Ops API, which `address` then names. It
                  needs an API key.
                nullable: true
                type: object
              codec:
                description: The codec server that encodes the payloads of schedules and gates.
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
              credentials:
                description: Credentials in the clear, for development. Excludes `credentialsSecretRef`.
                nullable: true
                properties:
                  apiKey:
                    description: Sent as a bearer token.
                    nullable: true
                    type: string
                  caCert:
                    description: Certificate authorities to trust besides the system's, in PEM.
                    nullable: true
                    type: string
                  clientCert:
                    description: The client certificate and its chain, in PEM. Needs `clientKey`.
                    nullable: true
                    type: string
                  clientKey:
                    description: "The certificate's private key, in PEM: PKCS#1, PKCS#8 or EC."
                    nullable: true
                    type: string
                type: object
              credentialsSecretRef:
                description: |-
                  A Secret with any of `apiKey`, `clientCert` (or `tls.crt`), `clientKey` (or `tls.key`)
                  and `caCert` (or `ca.crt`).
                nullable: true
                properties:
                  name:
                    default: ""
                    description: The name of the resource.
                    maxLength: 253
                    type: string
                type: object
                x-kubernetes-validations:
                - message: credentialsSecretRef.name is required
                  rule: has(self.name) && size(self.name) > 0
              grants:
                description: |-
                  What resources in other Kubernetes namespaces may do through this Connection. With none, it
                  serves only its own.
                items:
                  description: |-
                    Lets resources in other Kubernetes namespaces use the Connection. In a pattern, `*` stands for
                    any text and `{namespace}` for the resource's Kubernetes namespace.
                  properties:
                    endpoints:
                      description: Patterns of the names that a NexusEndpoint may have.
                      items:
                        type: string
                      type: array
                    kinds:
                      description: The kinds that they may declare, such as `Schedule`.
                      items:
                        type: string
                      minItems: 1
                      type: array
                    kubernetesNamespaces:
                      description: Patterns of the Kubernetes namespaces that get the grant.
                      items:
                        type: string
                      minItems: 1
                      type: array
                    temporalNamespaces:
                      description: Patterns of the Temporal namespaces that those may be, live in or lead to.
                      items:
                        type: string
                      type: array
                    urls:
                      description: Patterns of the URLs that a NexusEndpoint may lead to.
                      items:
                        type: string
                      type: array
                  required:
                  - kinds
                  - kubernetesNamespaces
                  type: object
                type: array
              oauth2:
                description: |-
                  Makes the operator get its tokens by OAuth 2's client credentials grant, with `clientID` and
                  `clientSecret` from the Secret. Pods get neither those nor a token.
                nullable: true
                properties:
                  audience:
                    description: Sent as the `audience` parameter, for a server that needs one.
                    nullable: true
                    type: string
                  scopes:
                    description: The scopes to ask for.
                    items:
                      type: string
                    type: array
                  tokenURL:
                    description: The token endpoint, such as `https://login.example.com/oauth2/token`.
                    maxLength: 2048
                    minLength: 1
                    type: string
                required:
                - tokenURL
                type: object
              ownerScope:
                description: |-
                  Names this cluster in owner markers, so that after a rebuild from Git its resources adopt
                  what their predecessors created.
                maxLength: 253
                minLength: 1
                nullable: true
                type: string
              tls:
                description: |-
                  Turns TLS on. A server name, a CA, a client certificate, an API key or `oauth2` also turns
                  it on.
                nullable: true
                type: boolean
              tlsServerName:
                description: |-
                  The name to verify on the server's certificate, if it is not the host in `address`. It is
                  also sent as `:authority`.
                nullable: true
                type: string
              useProxy:
                description: >-
                  Makes the operator follow its own `HTTPS_PROXY` and `NO_PROXY` for this
                  Connection.
                nullable: true
                type: boolean
            required:
            - address
            type: object
            x-kubernetes-validations:
            - message: credentials and credentialsSecretRef are mutually exclusive
              rule: "!(has(self.credentials) && has(self.credentialsSecretRef))"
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
              service:
                description: The Service that last answered.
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
            type: object
        required:
        - spec
        title: Connection
        type: object
    served: true
    storage: true
    subresources:
      status: {}
