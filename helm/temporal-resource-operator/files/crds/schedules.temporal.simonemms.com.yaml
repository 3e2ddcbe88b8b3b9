# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: schedules.temporal.simonemms.com
spec:
  group: temporal.simonemms.com
  names:
    categories:
    - temporal
    kind: Schedule
    plural: schedules
    shortNames:
    - tsc
    singular: schedule
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.scheduleId
      name: Schedule ID
      type: string
    - jsonPath: .status.temporalNamespace
      name: Temporal NS
      type: string
    - jsonPath: .spec.action.workflow.type
      name: Workflow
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
    - jsonPath: .status.nextRun
      name: Next Run
      priority: 1
      type: string
    - jsonPath: .spec.action.workflow.taskQueue
      name: Task Queue
      priority: 1
      type: string
    - jsonPath: .status.paused
      name: Paused
      priority: 1
      type: string
    - jsonPath: .spec.schedule.timeZone
      name: Time Zone
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A Temporal Schedule, which starts a workflow at set times.
        properties:
          spec:
            description: A Temporal Schedule, which starts a workflow at set times.
            properties:
              action:
                description: What it does.
                properties:
                  workflow:
                    description: |-
                      The workflow to start. A field that is omitted here is removed in Temporal, unless it is a
                      payload that the operator cannot read, or the retry policy.
                    properties:
                      input:
                        description: >-
                          The arguments, each as JSON text. Omitting it keeps encrypted input, which `[]`
                          clears.
                        items:
                          type: string
                        nullable: true
                        type: array
                      memo:
                        additionalProperties:
                          type: string
                        description: |-
                          Each run's memo; each value is JSON text. Omitting a key keeps an encrypted value, which
                          `{}` clears.
                        nullable: true
                        type: object
                      priority:
                        description: Each run's place in the task queue.
                        nullable: true
                        properties:
                          fairnessKey:
                            description: The group that shares the queue fairly with other groups; up to 64 bytes.
                            maxLength: 64
                            minLength: 1
                            nullable: true
                            type: string
                            x-kubernetes-validations:
                            - message: fairnessKey must be at most 64 bytes
                              rule: size(bytes(self)) <= 64
                          fairnessWeight:
                            description: The group's share, as a decimal in quotes, from "0.001" to "1000".
                            maxLength: 64
                            nullable: true
                            pattern: ^([0-9]+[.]?[0-9]*|[.][0-9]+)$
                            type: string
                            x-kubernetes-validations:
                            - message: fairnessWeight must be from 0.001 to 1000
                              rule: double(self) >= 0.001 && double(self) <= 1000.0
                          key:
                            description: From 1, the most urgent, to 5.
                            format: int32
                            maximum: 5.0
                            minimum: 1.0
                            nullable: true
                            type: integer
                        type: object
                      retryPolicy:
                        description: How a failed run is retried. Unmanaged when omitted; `{}` clears it.
                        nullable: true
                        properties:
                          backoffCoefficient:
                            description: Each wait is this many times the last; 1 or more. 2 when omitted.
                            format: double
                            minimum: 1.0
                            nullable: true
                            type: number
                          initialInterval:
                            description: The wait before the first retry. 1s when omitted.
                            maxLength: 32
                            nullable: true
                            pattern: >-
                              ^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                            type: string
                          maximumAttempts:
                            description: The most attempts, with the first. There is no limit when it is 0 or omitted.
                            format: int32
                            minimum: 0.0
                            nullable: true
                            type: integer
                          maximumInterval:
                            description: The longest wait. 100 times `initialInterval` when omitted.
                            maxLength: 32
                            nullable: true
                            pattern: >-
                              ^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                            type: string
                          nonRetryableErrorTypes:
                            description: The types of error that are never retried.
                            items:
                              type: string
                            nullable: true
                            type: array
                        type: object
                      searchAttributes:
                        description: Each run's search attributes. The namespace must have them.
                        items:
                          properties:
                            name:
                              description: The attribute's name in Temporal.
                              maxLength: 255
                              minLength: 1
                              type: string
                            type:
                              description: The attribute's type.
                              enum:
                              - Bool
                              - Datetime
                              - Double
                              - Int
                              - Keyword
                              - KeywordList
                              - Text
                              type: string
                            value:
                              description: "JSON text of that type. A string needs its quotes: `'\"gold\"'`."
                              minLength: 1
                              type: string
                          required:
                          - name
                          - type
                          - value
                          type: object
                        nullable: true
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      staticDetails:
                        description: Longer Markdown that Temporal's UI shows for each run.
                        nullable: true
                        type: string
                      staticSummary:
                        description: One line of Markdown that Temporal's UI shows for each run.
                        nullable: true
                        type: string
                      taskQueue:
                        description: The task queue that its workers poll.
                        maxLength: 1000
                        minLength: 1
                        type: string
                      timeouts:
                        description: Time limits of each run.
                        nullable: true
                        properties:
                          execution:
                            description: For the workflow with all its retries and continuations.
                            maxLength: 32
                            nullable: true
                            pattern: >-
                              ^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                            type: string
                            x-kubernetes-validations:
                            - message: execution must be at least 1ns
                              rule: "timestamp(self.indexOf('d') < 0 ? 0 : 86400 * int(self.substring(0, self.indexOf('d')))) + duration(self.endsWith('d') ? '0s' : self.substring(self.indexOf('d') + 1)) >= timestamp(0) + duration('1ns')"
                          run:
                            description: For one run of the workflow.
                            maxLength: 32
                            nullable: true
                            pattern: >-
                              ^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                            type: string
                            x-kubernetes-validations:
                            - message: run must be at least 1ns
                              rule: "timestamp(self.indexOf('d') < 0 ? 0 : 86400 * int(self.substring(0, self.indexOf('d')))) + duration(self.endsWith('d') ? '0s' : self.substring(self.indexOf('d') + 1)) >= timestamp(0) + duration('1ns')"
                          task:
                            description: For one workflow task.
                            maxLength: 32
                            nullable: true
                            pattern: >-
                              ^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                            type: string
                            x-kubernetes-validations:
                            - message: task must be at least 1ns
                              rule: "timestamp(self.indexOf('d') < 0 ? 0 : 86400 * int(self.substring(0, self.indexOf('d')))) + duration(self.endsWith('d') ? '0s' : self.substring(self.indexOf('d') + 1)) >= timestamp(0) + duration('1ns')"
                        type: object
                      type:
                        description: The workflow type.
                        maxLength: 1000
                        minLength: 1
                        type: string
                      workflowId:
                        description: Each run's ID is this and its time. `scheduleId` when omitted.
                        maxLength: 979
                        minLength: 1
                        nullable: true
                        type: string
                    required:
                    - taskQueue
                    - type
                    type: object
                required:
                - workflow
                type: object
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
                  `Delete` and `Purge` remove a schedule that this resource created when the resource is
                  deleted. `Orphan` leaves it. Workflows that it started run on either way.
                enum:
                - Delete
                - Orphan
                - Purge
                type: string
              memo:
                additionalProperties:
                  type: string
                description: |-
                  The schedule's own memo; each value is JSON text. Unmanaged when omitted. Many servers
                  cannot change it after creation.
                nullable: true
                type: object
              namespaceRef:
                description: The Namespace resource that the schedule belongs to. Immutable.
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
              notes:
                description: Another place for `state.notes`. If both are set, they must be the same.
                nullable: true
                type: string
              policies:
                description: What happens when runs overlap, are missed or fail.
                nullable: true
                properties:
                  catchupWindow:
                    description: How late a missed run may still start; 10s or more. Unmanaged when omitted.
                    maxLength: 32
                    nullable: true
                    pattern: >-
                      ^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                    x-kubernetes-validations:
                    - message: catchupWindow must be at least 10s
                      rule: "timestamp(self.indexOf('d') < 0 ? 0 : 86400 * int(self.substring(0, self.indexOf('d')))) + duration(self.endsWith('d') ? '0s' : self.substring(self.indexOf('d') + 1)) >= timestamp(0) + duration('10s')"
                  overlap:
                    description: >-
                      What to do when a run is due while the last one is still open. `Skip` when
                      omitted.
                    enum:
                    - Skip
                    - BufferOne
                    - BufferAll
                    - CancelOther
                    - TerminateOther
                    - AllowAll
                    type: string
                  pauseOnFailure:
                    description: Whether a failed run pauses the schedule. False when omitted.
                    nullable: true
                    type: boolean
                type: object
              schedule:
                description: "When it runs: at every time that a calendar, an interval or a cron string gives."
                properties:
                  calendars:
                    description: Times of the calendar. A time matches one when every field does.
                    items:
                      properties:
                        comment:
                          description: What the calendar is for.
                          maxLength: 200
                          nullable: true
                          type: string
                        dayOfMonth:
                          description: 1 to 31. All when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 31.0
                                minimum: 1.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 31.0
                                minimum: 1.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        dayOfWeek:
                          description: >-
                            0 (Sunday) to 6. All when omitted. The status refuses a 7, and gives the
                            spelling that works.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 7.0
                                minimum: 0.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 7.0
                                minimum: 0.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        hour:
                          description: 0 to 23. 0 when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 23.0
                                minimum: 0.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 23.0
                                minimum: 0.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        minute:
                          description: 0 to 59. 0 when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 59.0
                                minimum: 0.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 59.0
                                minimum: 0.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        month:
                          description: 1 to 12. All when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 12.0
                                minimum: 1.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 12.0
                                minimum: 1.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        second:
                          description: 0 to 59. 0 when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 59.0
                                minimum: 0.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 59.0
                                minimum: 0.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        year:
                          description: 2000 to 2100. All when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 2100.0
                                minimum: 2000.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 2100.0
                                minimum: 2000.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                      type: object
                    minItems: 1
                    type: array
                  cron:
                    description: |-
                      Cron strings of five fields, six (with a year) or seven (with a leading second), or
                      `@daily` and the like, or `@every 6h/5m`. `CRON_TZ=` may lead, and a `#` comment follow.
                    items:
                      maxLength: 1000
                      minLength: 1
                      type: string
                    minItems: 1
                    type: array
                  endAt:
                    description: Nothing runs after this time.
                    format: date-time
                    nullable: true
                    type: string
                  excludeCalendars:
                    description: |-
                      Times to skip. An omitted hour, minute or second means 0 here too, so a whole day needs
                      their full ranges. One with no time of day that would let a run through is refused.
                    items:
                      properties:
                        comment:
                          description: What the calendar is for.
                          maxLength: 200
                          nullable: true
                          type: string
                        dayOfMonth:
                          description: 1 to 31. All when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 31.0
                                minimum: 1.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 31.0
                                minimum: 1.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        dayOfWeek:
                          description: >-
                            0 (Sunday) to 6. All when omitted. The status refuses a 7, and gives the
                            spelling that works.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 7.0
                                minimum: 0.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 7.0
                                minimum: 0.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        hour:
                          description: 0 to 23. 0 when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 23.0
                                minimum: 0.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 23.0
                                minimum: 0.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        minute:
                          description: 0 to 59. 0 when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 59.0
                                minimum: 0.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 59.0
                                minimum: 0.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        month:
                          description: 1 to 12. All when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 12.0
                                minimum: 1.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 12.0
                                minimum: 1.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        second:
                          description: 0 to 59. 0 when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 59.0
                                minimum: 0.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 59.0
                                minimum: 0.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                        year:
                          description: 2000 to 2100. All when omitted.
                          items:
                            properties:
                              end:
                                description: The last value. `start` when omitted.
                                format: int32
                                maximum: 2100.0
                                minimum: 2000.0
                                type: integer
                              start:
                                description: The first value.
                                format: int32
                                maximum: 2100.0
                                minimum: 2000.0
                                type: integer
                              step:
                                description: The distance between values. 1 when omitted.
                                format: int32
                                maximum: 2147483647.0
                                minimum: 1.0
                                type: integer
                            required:
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: end must not be below start
                              rule: "!has(self.end) || self.end >= self.start"
                          minItems: 1
                          type: array
                      type: object
                    minItems: 1
                    type: array
                  intervals:
                    description: Fixed periods, counted from the Unix epoch.
                    items:
                      properties:
                        every:
                          description: The period; 1s or more.
                          maxLength: 32
                          pattern: >-
                            ^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                          type: string
                          x-kubernetes-validations:
                          - message: every must be at least 1s
                            rule: "timestamp(self.indexOf('d') < 0 ? 0 : 86400 * int(self.substring(0, self.indexOf('d')))) + duration(self.endsWith('d') ? '0s' : self.substring(self.indexOf('d') + 1)) >= timestamp(0) + duration('1s')"
                        offset:
                          description: How far into each period the run falls; less than `every`.
                          maxLength: 32
                          nullable: true
                          pattern: >-
                            ^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                          type: string
                      required:
                      - every
                      type: object
                      x-kubernetes-validations:
                      - message: offset must be less than every
                        rule: "!has(self.offset) || timestamp(self.offset.indexOf('d') < 0 ? 0 : 86400 * int(self.offset.substring(0, self.offset.indexOf('d')))) + duration(self.offset.endsWith('d') ? '0s' : self.offset.substring(self.offset.indexOf('d') + 1)) < timestamp(self.every.indexOf('d') < 0 ? 0 : 86400 * int(self.every.substring(0, self.every.indexOf('d')))) + duration(self.every.endsWith('d') ? '0s' : self.every.substring(self.every.indexOf('d') + 1))"
                    maxItems: 1000
                    minItems: 1
                    type: array
                  jitter:
                    description: Delays each run by a random time up to this.
                    maxLength: 32
                    nullable: true
                    pattern: >-
                      ^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                  startAt:
                    description: Nothing runs before this time.
                    format: date-time
                    nullable: true
                    type: string
                  timeZone:
                    description: >-
                      The IANA zone of calendars and cron strings, such as `Europe/London`. UTC when
                      omitted.
                    maxLength: 255
                    minLength: 1
                    nullable: true
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set at least one of calendars, intervals and cron
                  rule: has(self.calendars) || has(self.intervals) || has(self.cron)
                - message: endAt must be after startAt
                  rule: "!has(self.startAt) || !has(self.endAt) || self.endAt > self.startAt"
              scheduleId:
                description: The ID in Temporal, unique in the namespace. Immutable.
                maxLength: 977
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: scheduleId is immutable
                  rule: self == oldSelf
              searchAttributes:
                description: >-
                  The schedule's own search attributes. Unmanaged when omitted; an empty list
                  clears them.
                items:
                  properties:
                    name:
                      description: The attribute's name in Temporal.
                      maxLength: 255
                      minLength: 1
                      type: string
                    type:
                      description: The attribute's type.
                      enum:
                      - Bool
                      - Datetime
                      - Double
                      - Int
                      - Keyword
                      - KeywordList
                      - Text
                      type: string
                    value:
                      description: "JSON text of that type. A string needs its quotes: `'\"gold\"'`."
                      minLength: 1
                      type: string
                  required:
                  - name
                  - type
                  - value
                  type: object
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              state:
                description: The pause, its note and the run limit. What is omitted is unmanaged.
                nullable: true
                properties:
                  notes:
                    description: A note on the state. Enforced when set.
                    nullable: true
                    type: string
                  paused:
                    description: Enforced when set. Omit it, and a pause made by hand or by a failure stays.
                    nullable: true
                    type: boolean
                  remainingActions:
                    description: |-
                      How many more runs may start. It is set at creation and when this value changes, and is
                      never refilled.
                    format: int64
                    minimum: 0.0
                    nullable: true
                    type: integer
                type: object
              temporalNamespace:
                description: The namespace's name in Temporal, in place of `namespaceRef`. Immutable.
                maxLength: 1000
                minLength: 1
                nullable: true
                type: string
                x-kubernetes-validations:
                - message: temporalNamespace is immutable
                  rule: self == oldSelf
            required:
            - action
            - connectionRef
            - schedule
            - scheduleId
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
              finished:
                description: Why the schedule will start nothing more. It is then not made again.
                enum:
                - RunLimit
                - EndAt
                - null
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
              nextRun:
                description: |-
                  The time of the next run, or `within 15m` while runs follow each other more closely than
                  that. Absent when it is paused or has no run left.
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
              paused:
                description: Whether the schedule is paused in Temporal.
                nullable: true
                type: boolean
              restore:
                description: What a restore needs beyond the spec, as of the last read. It holds no payload.
                nullable: true
                properties:
                  catchupWindow:
                    description: Its catch-up window, unless that is Temporal's default.
                    nullable: true
                    type: string
                  countedUntil:
                    description: The time of the next of those runs, from which the count is out of date.
                    format: date-time
                    nullable: true
                    type: string
                  lastRun:
                    description: The time of the last of those runs, once Temporal shows it.
                    format: date-time
                    nullable: true
                    type: string
                  notes:
                    description: The note on its state.
                    nullable: true
                    type: string
                  remainingActions:
                    description: How many runs its limit still allowed. Absent when it has no limit.
                    format: int64
                    nullable: true
                    type: integer
                  settings:
                    description: >-
                      Its retry policy, versioning override and the like, in Temporal's encoding and
                      base64.
                    nullable: true
                    type: string
                  unsaved:
                    description: >-
                      What it had that is not kept here. Unless the spec declares all of it, a
                      restore is paused.
                    items:
                      type: string
                    type: array
                type: object
              runLimit:
                description: Which `state.remainingActions` has been set, so that it is not set again.
                nullable: true
                properties:
                  declared:
                    description: The value of `state.remainingActions` that was last acted on.
                    format: int64
                    type: integer
                  raising:
                    description: While a raise is under way, the count that it replaces.
                    format: int64
                    nullable: true
                    type: integer
                required:
                - declared
                type: object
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
        title: Schedule
        type: object
    served: true
    storage: true
    subresources:
      status: {}
