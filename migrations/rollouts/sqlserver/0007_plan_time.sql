-- A filter on time finds a rollout that never started by when it was planned.
CREATE INDEX [IX_RolloutStatuses_Planned] ON [dbo].[RolloutStatuses] ([TenantId], [PlannedAt]);
