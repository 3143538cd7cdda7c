-- When the gates are next judged, for a rollout that waits for that before a wave, and why the last try gave no verdict.
ALTER TABLE [dbo].[RolloutStatuses] ADD [JudgeAt] datetimeoffset NULL;
ALTER TABLE [dbo].[RolloutStatuses] ADD [Unjudged] nvarchar(1000) NULL;
CREATE INDEX [IX_RolloutStatuses_Judge] ON [dbo].[RolloutStatuses] ([JudgeAt], [TenantId]);

CREATE TABLE [dbo].[RolloutProductGates] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [ProductId] nvarchar(128) NOT NULL,
    [GatesJson] nvarchar(1000) NOT NULL,
    CONSTRAINT [PK_RolloutProductGates] PRIMARY KEY ([TenantId], [ProductId])
);

-- The commits that a rollout carries. One that the plan did not list is the merged commit of a proposal of its source run.
CREATE TABLE [dbo].[RolloutChanges] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RolloutId] uniqueidentifier NOT NULL,
    [Commit] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Position] int NOT NULL,
    [Listed] bit NOT NULL,
    [ProposalId] uniqueidentifier NULL,
    [RunId] uniqueidentifier NULL,
    [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NULL,
    CONSTRAINT [PK_RolloutChanges] PRIMARY KEY ([TenantId], [RolloutId], [Commit])
);
CREATE INDEX [IX_RolloutChanges_Commit] ON [dbo].[RolloutChanges] ([TenantId], [Commit]);
CREATE INDEX [IX_RolloutChanges_Proposal] ON [dbo].[RolloutChanges] ([TenantId], [ProposalId]);
CREATE INDEX [IX_RolloutChanges_Run] ON [dbo].[RolloutChanges] ([TenantId], [RunId]);

-- The agent releases and the tool versions that a rollout's changes were made with.
CREATE TABLE [dbo].[RolloutMakers] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RolloutId] uniqueidentifier NOT NULL,
    [Maker] nvarchar(270) COLLATE Latin1_General_BIN2 NOT NULL,
    CONSTRAINT [PK_RolloutMakers] PRIMARY KEY ([TenantId], [RolloutId], [Maker])
);
CREATE INDEX [IX_RolloutMakers_Maker] ON [dbo].[RolloutMakers] ([TenantId], [Maker], [RolloutId]);

-- A rollout's last verdicts and its overrides. DueAt is set while its changes are to be linked again, or its evidence is to be made.
CREATE TABLE [dbo].[RolloutDossiers] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RolloutId] uniqueidentifier NOT NULL,
    [Revision] int NOT NULL,
    [Attests] bit NOT NULL,
    [DueAt] datetimeoffset NULL,
    [GatesJson] nvarchar(max) NULL,
    [OverridesJson] nvarchar(max) NULL,
    CONSTRAINT [PK_RolloutDossiers] PRIMARY KEY ([TenantId], [RolloutId])
);
CREATE INDEX [IX_RolloutDossiers_Due] ON [dbo].[RolloutDossiers] ([DueAt], [TenantId]);

-- The changes of earlier rollouts are linked in the background. They get no evidence, since their lineage was not taken at their start.
INSERT INTO [dbo].[RolloutDossiers] ([TenantId], [RolloutId], [Revision], [Attests], [DueAt])
SELECT [TenantId], [RolloutId], 0, '0', [StartedAt] FROM [dbo].[Rollouts] WHERE [SourceRunId] IS NOT NULL;

-- The lineage as it was at the start, until it is a part of the signed envelope.
CREATE TABLE [dbo].[RolloutEvidences] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RolloutId] uniqueidentifier NOT NULL,
    [LineageJson] nvarchar(max) NULL,
    [EnvelopeJson] nvarchar(max) NULL,
    [SignedAt] datetimeoffset NULL,
    CONSTRAINT [PK_RolloutEvidences] PRIMARY KEY ([TenantId], [RolloutId])
);

CREATE TABLE [dbo].[RolloutEvidenceKeys] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [KeyId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [PublicKeyPem] nvarchar(1000) NOT NULL,
    [SealedKey] nvarchar(1000) NOT NULL,
    [CreatedAt] datetimeoffset NOT NULL,
    CONSTRAINT [PK_RolloutEvidenceKeys] PRIMARY KEY ([TenantId], [KeyId])
);

CREATE INDEX [IX_RolloutStatuses_Undoes] ON [dbo].[RolloutStatuses] ([TenantId], [UndoesRolloutId]);
