-- Argo CD's health check for a ValkeyCluster. docs/install.md says where it goes.
local status = obj.status or {}
if status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "Baton has not seen this generation yet" }
end

local holds = {}
for _, condition in ipairs(status.conditions or {}) do
  if condition.status == "True" then holds[condition.type] = condition end
end

if holds.Stalled then return { status = "Degraded", message = holds.Stalled.message } end
if holds.Ready then return { status = "Healthy", message = holds.Ready.message } end
if holds.Degraded then return { status = "Degraded", message = holds.Degraded.message } end

local progress = holds.Progressing or { message = "" }
local suspended = progress.reason == "Paused" or progress.reason == "OutsideWindow"
return { status = suspended and "Suspended" or "Progressing", message = progress.message }
