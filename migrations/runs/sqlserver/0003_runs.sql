-- Sums of money are text, since SQLite keeps a decimal to only 15 digits. Digits and LastDigits are the id without its hyphens, and its end.
CREATE TABLE [dbo].[Runs] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RunId] uniqueidentifier NOT NULL,
    [Digits] nvarchar(32) COLLATE Latin1_General_BIN2 NOT NULL,
    [LastDigits] nvarchar(8) COLLATE Latin1_General_BIN2 NOT NULL,
    [State] int NOT NULL,
    [Title] nvarchar(256) NULL,
    [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NULL,
    [AgentReleaseId] nvarchar(256) COLLATE Latin1_General_BIN2 NULL,
    [StartedBy] nvarchar(256) NULL,
    [StartedAt] datetimeoffset NOT NULL,
    [EndedAt] datetimeoffset NULL,
    [EndReason] nvarchar(1000) NULL,
    [BudgetUsd] nvarchar(40) NULL,
    [TotalsJson] nvarchar(1000) NOT NULL,
    [LostAt] datetimeoffset NULL,
    [DueAt] datetimeoffset NULL,
    CONSTRAINT [PK_Runs] PRIMARY KEY ([TenantId], [RunId])
);
CREATE INDEX [IX_Runs_Newest] ON [dbo].[Runs] ([TenantId], [StartedAt], [RunId]);
CREATE INDEX [IX_Runs_State_Newest] ON [dbo].[Runs] ([TenantId], [State], [StartedAt], [RunId]);
CREATE INDEX [IX_Runs_Project_Newest] ON [dbo].[Runs] ([TenantId], [ProjectId], [StartedAt], [RunId]);
CREATE INDEX [IX_Runs_Project_State_Newest] ON [dbo].[Runs] ([TenantId], [ProjectId], [State], [StartedAt], [RunId]);
CREATE INDEX [IX_Runs_Release_Newest] ON [dbo].[Runs] ([TenantId], [AgentReleaseId], [StartedAt], [RunId]);
CREATE INDEX [IX_Runs_Digits] ON [dbo].[Runs] ([TenantId], [Digits], [RunId]);
CREATE INDEX [IX_Runs_LastDigits] ON [dbo].[Runs] ([TenantId], [LastDigits], [RunId]);
CREATE INDEX [IX_Runs_Due] ON [dbo].[Runs] ([DueAt], [TenantId]);

-- What each lease, proposal and rollout adds to its run, so that hearing of one again adds nothing. A lease has HeldSince while it is held.
CREATE TABLE [dbo].[RunParts] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [PartId] uniqueidentifier NOT NULL,
    [RunId] uniqueidentifier NOT NULL,
    [TotalsJson] nvarchar(1000) NOT NULL,
    [HeldSince] datetimeoffset NULL,
    [PricePerHourUsd] nvarchar(40) NULL,
    CONSTRAINT [PK_RunParts] PRIMARY KEY ([TenantId], [PartId])
);
CREATE INDEX [IX_RunParts_Run] ON [dbo].[RunParts] ([TenantId], [RunId], [HeldSince]);

-- What runUsageReport was told.
CREATE TABLE [dbo].[RunUsages] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RunId] uniqueidentifier NOT NULL,
    [IdempotencyKey] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [Model] nvarchar(256) NOT NULL,
    [InputTokens] int NULL,
    [OutputTokens] int NULL,
    [CostUsd] nvarchar(40) NOT NULL,
    [ReportedAt] datetimeoffset NOT NULL,
    CONSTRAINT [PK_RunUsages] PRIMARY KEY ([TenantId], [RunId], [IdempotencyKey])
);
CREATE INDEX [IX_RunUsages_Newest] ON [dbo].[RunUsages] ([TenantId], [RunId], [ReportedAt], [IdempotencyKey]);

-- The sums of the runs that began on one day, in one project, with one release. An empty id stands for none.
CREATE TABLE [dbo].[RunDays] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Day] int NOT NULL,
    [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [AgentReleaseId] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    [TotalsJson] nvarchar(1000) NOT NULL,
    CONSTRAINT [PK_RunDays] PRIMARY KEY ([TenantId], [Day], [ProjectId], [AgentReleaseId])
);

-- Every project that has been named. Folded is its id in lower case.
CREATE TABLE [dbo].[RunProjects] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Folded] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    CONSTRAINT [PK_RunProjects] PRIMARY KEY ([TenantId], [Folded], [ProjectId])
);
