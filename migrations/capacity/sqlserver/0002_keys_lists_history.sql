-- Keys that people choose belong to their tenant.
ALTER TABLE [dbo].[CapacityLeases] DROP CONSTRAINT [FK_CapacityLeases_WorkerPools_PoolId];
ALTER TABLE [dbo].[WorkerPools] DROP CONSTRAINT [PK_WorkerPools];
ALTER TABLE [dbo].[WorkerPools] ADD CONSTRAINT [PK_WorkerPools] PRIMARY KEY ([TenantId], [PoolId]);
ALTER TABLE [dbo].[CapacityLeases] WITH NOCHECK ADD CONSTRAINT [FK_CapacityLeases_WorkerPools_PoolId] FOREIGN KEY ([TenantId], [PoolId]) REFERENCES [dbo].[WorkerPools] ([TenantId], [PoolId]);

-- SQLite counts nulls as distinct, so UX_Quotas_Scope alone would let a tenant have two quotas of its own.
-- sqlite only: CREATE UNIQUE INDEX "UX_Quotas_Tenant" ON "Quotas" ("TenantId") WHERE "ProjectId" IS NULL;

-- One index for each newest-first list.
CREATE INDEX [IX_Leases_Newest] ON [dbo].[CapacityLeases] ([TenantId], [GrantedAt], [LeaseId]);
CREATE INDEX [IX_Leases_State_Newest] ON [dbo].[CapacityLeases] ([TenantId], [State], [GrantedAt], [LeaseId]);
CREATE INDEX [IX_Leases_Run_Newest] ON [dbo].[CapacityLeases] ([TenantId], [RunId], [GrantedAt], [LeaseId]);
CREATE INDEX [IX_Leases_Attempt_Newest] ON [dbo].[CapacityLeases] ([TenantId], [AttemptId], [GrantedAt], [LeaseId]);
CREATE INDEX [IX_Leases_Pool_Newest] ON [dbo].[CapacityLeases] ([TenantId], [PoolId], [GrantedAt], [LeaseId]);
CREATE INDEX [IX_Leases_Pool_State_Newest] ON [dbo].[CapacityLeases] ([TenantId], [PoolId], [State], [GrantedAt], [LeaseId]);
CREATE INDEX [IX_Leases_Project_Newest] ON [dbo].[CapacityLeases] ([TenantId], [ProjectId], [GrantedAt], [LeaseId]);
CREATE INDEX [IX_Leases_Project_State_Newest] ON [dbo].[CapacityLeases] ([TenantId], [ProjectId], [State], [GrantedAt], [LeaseId]);

-- Who did what, when and why.
CREATE TABLE [dbo].[CapacityHistory] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Subject] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    [EntryId] nvarchar(36) COLLATE Latin1_General_BIN2 NOT NULL,
    [At] datetimeoffset NOT NULL,
    [Actor] nvarchar(256) NOT NULL,
    [Action] nvarchar(64) NOT NULL,
    [FromState] nvarchar(32) NULL,
    [ToState] nvarchar(32) NULL,
    [Reason] nvarchar(1000) NULL,
    [Detail] nvarchar(1000) NULL,
    CONSTRAINT [PK_CapacityHistory] PRIMARY KEY ([TenantId], [Subject], [EntryId])
);

-- What each idempotency key created.
CREATE TABLE [dbo].[CapacityIdempotencyKeys] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Command] nvarchar(64) NOT NULL,
    [IdempotencyKey] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [RequestHash] nvarchar(64) NOT NULL,
    [Subject] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    CONSTRAINT [PK_CapacityIdempotencyKeys] PRIMARY KEY ([TenantId], [Command], [IdempotencyKey])
);
CREATE INDEX [IX_CapacityIdempotencyKeys_Subject] ON [dbo].[CapacityIdempotencyKeys] ([TenantId], [Subject]);

-- A transaction updates one of these rows to take its turn.
CREATE TABLE [dbo].[CapacityLocks] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Name] nvarchar(64) NOT NULL,
    CONSTRAINT [PK_CapacityLocks] PRIMARY KEY ([TenantId], [Name])
);
