# Merge this key into Argo CD's own argocd-cm; see docs/operations.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations: |
    "temporal.simonemms.com/*": &temporal
      health.lua: |
        local waiting = {
          ConnectionNotFound = true, ConnectionNotReady = true, NamespaceNotFound = true,
          NamespaceNotReady = true, OperationPending = true, WaitingForPollers = true,
          Ramping = true, Deleting = true, WaitingForPods = true,
          WorkerDeploymentNotFound = true, Restoring = true, WaitingForDependants = true,
        }
        local suspended = { Paused = true, WaitingForPromotion = true, DeletingPendingMigration = true }
        for _, ready in ipairs((obj.status or {}).conditions or {}) do
          if ready.type == "Ready" and ready.observedGeneration == obj.metadata.generation then
            local status = "Degraded"
            if ready.reason == "WaitingForPromotion" and obj.status.waitingFor == "NewBuild" then
              status = "Degraded" -- The gate failed.
            elseif suspended[ready.reason] then
              status = "Suspended"
            elseif ready.status == "True" then
              status = "Healthy"
            elseif waiting[ready.reason] then
              status = "Progressing"
            end
            return { status = status, message = ready.reason .. ": " .. ready.message }
          end
        end
        return { status = "Progressing", message = "The operator has not reported on this change yet." }
    "temporal.io/*": *temporal
