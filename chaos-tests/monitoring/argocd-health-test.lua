local check = assert(loadfile("manifests/gitops/argocd-health.lua"))

local function expect(health, generation, conditions)
  obj = { metadata = { generation = 2 }, status = { observedGeneration = generation, conditions = {} } }
  for type, reason in pairs(conditions) do
    table.insert(obj.status.conditions, { type = type, status = "True", reason = reason, message = reason })
  end
  table.insert(obj.status.conditions, { type = conditions.Stalled and "Ready" or "Stalled", status = "False" })
  local found = check().status
  assert(found == health, "expected " .. health .. ", found " .. found)
end

expect("Progressing", -1, {})
expect("Progressing", 1, { Ready = "UpToDate" })
expect("Healthy", 2, { Ready = "UpToDate" })
expect("Progressing", 2, { Progressing = "Rolling" })
expect("Suspended", 2, { Progressing = "Paused" })
expect("Degraded", 2, { Progressing = "Repairing", Degraded = "CopiesMissing" })
expect("Degraded", 2, { Stalled = "PodStuck" })
