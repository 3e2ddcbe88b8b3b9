metadata:
  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: a}]
spec:
  restartPolicy: Always
  dnsPolicy: ClusterFirst
  os: {name: linux}
  imagePullSecrets: [{name: a}]
  hostAliases: [{ip: 192.0.2.1, hostnames: [a]}]
  readinessGates: [{conditionType: a}]
  schedulingGates: [{name: a}]
  resourceClaims: [{name: a, resourceClaimName: a}]
  securityContext:
    sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
    seccompProfile: {type: RuntimeDefault}
    appArmorProfile: {type: RuntimeDefault}
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: a, operator: Exists}]
            matchFields: [{key: metadata.name, operator: In, values: [a]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: a, labelSelector: {matchExpressions: [{key: a, operator: Exists}]}}
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, podAffinityTerm: {topologyKey: a}}
  containers:
    - name: worker
      image: a
      imagePullPolicy: Always
      ports: [{containerPort: 80, protocol: TCP}]
      resources: {limits: {memory: 1Gi}, claims: [{name: a}]}
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      env:
        - {name: A, valueFrom: {configMapKeyRef: {name: a, key: a}}}
        - {name: B, valueFrom: {secretKeyRef: {name: a, key: a}}}
        - {name: C, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: D, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
      envFrom: [{configMapRef: {name: a}}, {secretRef: {name: a}}]
      livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: a, value: a}]}}
      readinessProbe: {tcpSocket: {port: 80}}
      startupProbe: {grpc: {port: 80}}
      lifecycle: {preStop: {sleep: {seconds: 1}}}
      volumeMounts: [{name: empty, mountPath: /a}]
      volumeDevices: [{name: claim, devicePath: /b}]
  volumes:
    - {name: empty, emptyDir: {sizeLimit: 1Gi}}
    - {name: claim, persistentVolumeClaim: {claimName: a}}
    - {name: aws, awsElasticBlockStore: {volumeID: a}}
    - {name: azure-disk, azureDisk: {diskName: a.vhd, diskURI: "https://a.example/a.vhd"}}
    - {name: azure-file, azureFile: {secretName: a, shareName: a}}
    - {name: cephfs, cephfs: {monitors: [a], secretRef: {name: a}}}
    - {name: cinder, cinder: {volumeID: a, secretRef: {name: a}}}
    - {name: config, configMap: {name: a, items: [{key: a, path: a}]}}
    - {name: csi, csi: {driver: a, nodePublishSecretRef: {name: a}}}
    - {name: downward, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.name}}]}}
    - {name: flex, flexVolume: {driver: a, secretRef: {name: a}}}
    - {name: gce, gcePersistentDisk: {pdName: a}}
    - {name: git, gitRepo: {repository: a}}
    - {name: gluster, glusterfs: {endpoints: a, path: a}}
    - {name: host, hostPath: {path: /a}}
    - {name: iscsi, iscsi: {targetPortal: a, iqn: "iqn.2020-01.example.a:b", lun: 1, secretRef: {name: a}}}
    - {name: nfs, nfs: {server: a, path: /a}}
    - {name: photon, photonPersistentDisk: {pdID: a}}
    - {name: portworx, portworxVolume: {volumeID: a}}
    - {name: quobyte, quobyte: {registry: "a:1", volume: a}}
    - {name: rbd, rbd: {monitors: [a], image: a, secretRef: {name: a}}}
    - {name: scaleio, scaleIO: {gateway: a, system: a, volumeName: a, secretRef: {name: a}}}
    - {name: secret, secret: {secretName: a, items: [{key: a, path: a}]}}
    - {name: storageos, storageos: {volumeName: a, secretRef: {name: a}}}
    - {name: vsphere, vsphereVolume: {volumePath: a}}
    - name: projected
      projected:
        sources: [{configMap: {name: a}}, {secret: {name: a}}, {serviceAccountToken: {path: a}}]
    - name: ephemeral
      ephemeral:
        volumeClaimTemplate:
          spec:
            accessModes: [ReadWriteOnce]
            resources: {requests: {storage: 1Gi}}
            dataSource: {kind: PersistentVolumeClaim, name: a}
            dataSourceRef: {kind: PersistentVolumeClaim, name: a}
