-- What people paste, and what webhooks and the purge look for.
CREATE INDEX [IX_Proposals_Branch_Newest] ON [dbo].[ChangeProposals] ([TenantId], [Branch], [UpdatedAt], [ProposalId]);
CREATE INDEX [IX_Proposals_PullRequest] ON [dbo].[ChangeProposals] ([TenantId], [PullRequestRef], [UpdatedAt], [ProposalId]);
CREATE INDEX [IX_Proposals_MergedCommit] ON [dbo].[ChangeProposals] ([TenantId], [MergedCommit]);
CREATE INDEX [IX_ProposalCommits_Commit] ON [dbo].[ProposalCommits] ([TenantId], [Commit]);
CREATE INDEX [IX_PipelineRuns_Tenant_Commit] ON [dbo].[PipelineRuns] ([TenantId], [Commit]);
CREATE INDEX [IX_PipelineRuns_External_Newest] ON [dbo].[PipelineRuns] ([TenantId], [ExternalRunRef], [StartedAt], [PipelineRunId]);
CREATE INDEX [IX_PipelineRuns_Completed] ON [dbo].[PipelineRuns] ([TenantId], [CompletedAt]);

-- What is known of a proposal beyond the specified columns.
CREATE TABLE [dbo].[ProposalDetails] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [ProposalId] uniqueidentifier NOT NULL,
    [BranchKey] nvarchar(64) NOT NULL,
    [CreatedAt] datetimeoffset NOT NULL,
    [Title] nvarchar(512) NULL,
    [Url] nvarchar(1000) NULL,
    [HeadCommit] nvarchar(64) NULL,
    [ReviewsJson] nvarchar(max) NOT NULL,
    [Checks] int NOT NULL,
    [MergedAt] datetimeoffset NULL,
    [ChecksAtMerge] int NULL,
    CONSTRAINT [PK_ProposalDetails] PRIMARY KEY ([TenantId], [ProposalId])
);
CREATE INDEX [IX_ProposalDetails_Branch] ON [dbo].[ProposalDetails] ([TenantId], [BranchKey], [CreatedAt], [ProposalId]);
CREATE INDEX [IX_ProposalDetails_Checks] ON [dbo].[ProposalDetails] ([TenantId], [Checks], [ProposalId]);
CREATE INDEX [IX_ProposalDetails_ChecksAtMerge] ON [dbo].[ProposalDetails] ([TenantId], [ChecksAtMerge], [ProposalId]);

-- Everything reported of a branch. A proposal's state is a function of its facts; one with no proposal waits.
CREATE TABLE [dbo].[ProposalFacts] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [FactId] nvarchar(64) NOT NULL,
    [BranchKey] nvarchar(64) NOT NULL,
    [ProposalId] uniqueidentifier NULL,
    [ReceivedAt] datetimeoffset NOT NULL,
    [FactJson] nvarchar(max) NOT NULL,
    CONSTRAINT [PK_ProposalFacts] PRIMARY KEY ([TenantId], [FactId])
);
CREATE INDEX [IX_ProposalFacts_Proposal] ON [dbo].[ProposalFacts] ([TenantId], [ProposalId], [ReceivedAt]);
CREATE INDEX [IX_ProposalFacts_Branch] ON [dbo].[ProposalFacts] ([TenantId], [BranchKey], [ProposalId], [ReceivedAt], [FactId]);

-- What is known of a pipeline run beyond the specified columns.
CREATE TABLE [dbo].[PipelineRunDetails] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [PipelineRunId] uniqueidentifier NOT NULL,
    [FactsJson] nvarchar(max) NOT NULL,
    CONSTRAINT [PK_PipelineRunDetails] PRIMARY KEY ([TenantId], [PipelineRunId])
);

CREATE TABLE [dbo].[WebhookEndpoints] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [EndpointId] uniqueidentifier NOT NULL,
    [ProjectId] nvarchar(64) NOT NULL,
    [System] int NOT NULL,
    [Name] nvarchar(128) NULL,
    [SecretsJson] nvarchar(2000) NOT NULL,
    [CreatedAt] datetimeoffset NOT NULL,
    [DeletedAt] datetimeoffset NULL,
    CONSTRAINT [PK_WebhookEndpoints] PRIMARY KEY ([TenantId], [EndpointId])
);
-- A delivery names no tenant.
CREATE UNIQUE INDEX [UX_WebhookEndpoints_Id] ON [dbo].[WebhookEndpoints] ([EndpointId]);
CREATE INDEX [IX_WebhookEndpoints_Newest] ON [dbo].[WebhookEndpoints] ([TenantId], [CreatedAt], [EndpointId]);

CREATE TABLE [dbo].[WebhookDeliveries] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [DeliveryId] uniqueidentifier NOT NULL,
    [EndpointId] uniqueidentifier NOT NULL,
    [Digest] nvarchar(64) NOT NULL,
    [ExternalId] nvarchar(128) NULL,
    [Event] nvarchar(128) NOT NULL,
    [Action] nvarchar(64) NULL,
    [Outcome] int NOT NULL,
    [Detail] nvarchar(1000) NULL,
    [FactId] nvarchar(64) NULL,
    [ProposalId] uniqueidentifier NULL,
    [PipelineRunId] uniqueidentifier NULL,
    [TimesReceived] int NOT NULL,
    [ReceivedAt] datetimeoffset NOT NULL,
    CONSTRAINT [PK_WebhookDeliveries] PRIMARY KEY ([TenantId], [DeliveryId])
);
CREATE UNIQUE INDEX [UX_WebhookDeliveries_Digest] ON [dbo].[WebhookDeliveries] ([TenantId], [Digest]);
CREATE INDEX [IX_WebhookDeliveries_Fact] ON [dbo].[WebhookDeliveries] ([TenantId], [FactId]);
CREATE INDEX [IX_WebhookDeliveries_Newest] ON [dbo].[WebhookDeliveries] ([TenantId], [ReceivedAt], [DeliveryId]);
CREATE INDEX [IX_WebhookDeliveries_Endpoint_Newest] ON [dbo].[WebhookDeliveries] ([TenantId], [EndpointId], [ReceivedAt], [DeliveryId]);
CREATE INDEX [IX_WebhookDeliveries_Outcome_Newest] ON [dbo].[WebhookDeliveries] ([TenantId], [Outcome], [ReceivedAt], [DeliveryId]);
CREATE INDEX [IX_WebhookDeliveries_External_Newest] ON [dbo].[WebhookDeliveries] ([TenantId], [ExternalId], [ReceivedAt], [DeliveryId]);

-- Apart from the deliveries, so that a list of those reads no payload. Gzip, in base 64: any bytes survive.
CREATE TABLE [dbo].[WebhookPayloads] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [DeliveryId] uniqueidentifier NOT NULL,
    [Size] int NOT NULL,
    [Packed] nvarchar(max) NOT NULL,
    CONSTRAINT [PK_WebhookPayloads] PRIMARY KEY ([TenantId], [DeliveryId])
);
