-- Each name under which a provider has shown a repository's id.
CREATE TABLE [dbo].[RepositoryNames] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RepositoryKey] nvarchar(64) NOT NULL,
    [Path] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    [NameKey] nvarchar(64) NOT NULL,
    CONSTRAINT [PK_RepositoryNames] PRIMARY KEY ([TenantId], [RepositoryKey], [Path])
);
CREATE INDEX [IX_RepositoryNames_Name] ON [dbo].[RepositoryNames] ([TenantId], [NameKey]);

-- What a pull request's report is found by, where its branch is not its proposal's.
ALTER TABLE [dbo].[ProposalFacts] ADD [PullKey] nvarchar(64) NULL;
ALTER TABLE [dbo].[ProposalFacts] ADD [PullHead] nvarchar(64) NULL;
ALTER TABLE [dbo].[ProposalFacts] ADD [StrayKey] nvarchar(64) NULL;
CREATE INDEX [IX_ProposalFacts_Pull] ON [dbo].[ProposalFacts] ([TenantId], [PullKey]);
CREATE INDEX [IX_ProposalFacts_Head] ON [dbo].[ProposalFacts] ([TenantId], [PullHead]);
CREATE INDEX [IX_ProposalFacts_Stray] ON [dbo].[ProposalFacts] ([TenantId], [StrayKey]);

ALTER TABLE [dbo].[ProposalDetails] ADD [Author] nvarchar(128) NULL;
ALTER TABLE [dbo].[ProposalDetails] ADD [HeadSince] datetimeoffset NULL;
ALTER TABLE [dbo].[ProposalDetails] ADD [HeadAt] datetimeoffset NULL;
ALTER TABLE [dbo].[ProposalDetails] ADD [MadeBy] nvarchar(16) NULL;

-- The number of the pull request for which a merge queue ran the pipeline.
ALTER TABLE [dbo].[PipelineRunDetails] ADD [QueuedPull] int NULL;
CREATE INDEX [IX_PipelineRunDetails_Queued] ON [dbo].[PipelineRunDetails] ([TenantId], [QueuedPull]);

ALTER TABLE [dbo].[WebhookEndpoints] ADD [AgentLoginsJson] nvarchar(max) NULL;
ALTER TABLE [dbo].[WebhookEndpoints] ADD [RefusedRequests] int NOT NULL DEFAULT (0);
ALTER TABLE [dbo].[WebhookEndpoints] ADD [LastRefusedAt] datetimeoffset NULL;
