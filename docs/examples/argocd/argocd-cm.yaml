# Merge this key into Argo CD's own argocd-cm; see docs/gitops.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations: |
    "temporal.simonemms.com/*": &temporal
      health.lua: |
        local status = obj.status or {}
        local conditions = {}
        for _, condition in ipairs(status.conditions or {}) do
          if condition.observedGeneration == obj.metadata.generation then
            conditions[condition.type] = condition
          end
        end
        local ready, stalled = conditions.Ready, conditions.Stalled
        if ready == nil then
          return { status = "Progressing", message = "The operator has not reported on this change yet." }
        end

        local rollsOut = ready.reason == "WaitingForPromotion" or ready.reason == "Ramping"
        local needsPerson = status.waitingFor == "Promotion" or status.waitingFor == "Handback"
          or status.waitingFor == "Resume"
        local health = "Progressing"
        if stalled ~= nil and stalled.status == "True" then
          health = "Degraded"
        elseif ready.reason == "Paused" or ready.reason == "DeletingPendingMigration" or (rollsOut and needsPerson) then
          health = "Suspended"
        elseif ready.status == "True" then
          health = "Healthy"
        end
        local cause = stalled or ready
        return { status = health, message = cause.reason .. ": " .. cause.message }
    "temporal.io/*": *temporal
