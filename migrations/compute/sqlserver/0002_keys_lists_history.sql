-- Keys that people choose belong to their tenant.
ALTER TABLE [dbo].[PoolModelCache] DROP CONSTRAINT [FK_PoolModelCache_ComputePools_PoolId];
ALTER TABLE [dbo].[ComputePools] DROP CONSTRAINT [PK_ComputePools];
ALTER TABLE [dbo].[ComputePools] ADD CONSTRAINT [PK_ComputePools] PRIMARY KEY ([TenantId], [PoolId]);
ALTER TABLE [dbo].[PoolModelCache] DROP CONSTRAINT [PK_PoolModelCache];
ALTER TABLE [dbo].[PoolModelCache] ADD CONSTRAINT [PK_PoolModelCache] PRIMARY KEY ([TenantId], [PoolId], [Model]);
ALTER TABLE [dbo].[PoolModelCache] WITH NOCHECK ADD CONSTRAINT [FK_PoolModelCache_ComputePools_PoolId] FOREIGN KEY ([TenantId], [PoolId]) REFERENCES [dbo].[ComputePools] ([TenantId], [PoolId]);

-- One index for each newest-first list.
CREATE INDEX [IX_Placements_Newest] ON [dbo].[PlacementDecisions] ([TenantId], [DecidedAt], [PlacementId]);
CREATE INDEX [IX_Placements_Outcome_Newest] ON [dbo].[PlacementDecisions] ([TenantId], [Outcome], [DecidedAt], [PlacementId]);
CREATE INDEX [IX_Placements_Run_Newest] ON [dbo].[PlacementDecisions] ([TenantId], [RunId], [DecidedAt], [PlacementId]);
CREATE INDEX [IX_Placements_Pool_Newest] ON [dbo].[PlacementDecisions] ([TenantId], [ChosenPoolId], [DecidedAt], [PlacementId]);
CREATE INDEX [IX_Placements_Deployment_Newest] ON [dbo].[PlacementDecisions] ([TenantId], [DeploymentId], [DecidedAt], [PlacementId]);

-- Who did what, when and why.
CREATE TABLE [dbo].[ComputeHistory] (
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
    CONSTRAINT [PK_ComputeHistory] PRIMARY KEY ([TenantId], [Subject], [EntryId])
);

-- What each idempotency key created.
CREATE TABLE [dbo].[ComputeIdempotencyKeys] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Command] nvarchar(64) NOT NULL,
    [IdempotencyKey] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [RequestHash] nvarchar(64) NOT NULL,
    [Subject] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    CONSTRAINT [PK_ComputeIdempotencyKeys] PRIMARY KEY ([TenantId], [Command], [IdempotencyKey])
);
CREATE INDEX [IX_ComputeIdempotencyKeys_Subject] ON [dbo].[ComputeIdempotencyKeys] ([TenantId], [Subject]);

-- A transaction updates one of these rows to take its turn.
CREATE TABLE [dbo].[ComputeLocks] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Name] nvarchar(64) NOT NULL,
    CONSTRAINT [PK_ComputeLocks] PRIMARY KEY ([TenantId], [Name])
);
