-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "ChangeProposals" (
    "ProposalId" text COLLATE NOCASE NOT NULL,
    "TenantId" text NOT NULL,
    "ProjectId" text NOT NULL,
    "RunId" text COLLATE NOCASE NOT NULL,
    "AttemptId" text COLLATE NOCASE NOT NULL,
    "AgentReleaseId" text NOT NULL,
    "ChangeSetRef" text NOT NULL,
    "System" int NOT NULL,
    "Repository" text NOT NULL,
    "Branch" text NOT NULL,
    "PullRequestRef" text,
    "State" int NOT NULL,
    "ReviewersJson" text,
    "MergedCommit" text,
    "UpdatedAt" text NOT NULL,
    CONSTRAINT "PK_ChangeProposals" PRIMARY KEY ("ProposalId")
);
CREATE INDEX "IX_Proposals_Run" ON "ChangeProposals" ("RunId");
CREATE INDEX "IX_Proposals_Repo_State" ON "ChangeProposals" ("TenantId", "Repository", "State");
CREATE TABLE "ProposalCommits" (
    "ProposalId" text COLLATE NOCASE NOT NULL,
    "Commit" text NOT NULL,
    "TenantId" text NOT NULL,
    "AuthoredAt" text NOT NULL,
    "TrailerJson" text NOT NULL,
    CONSTRAINT "PK_ProposalCommits" PRIMARY KEY ("ProposalId", "Commit"),
    CONSTRAINT "FK_ProposalCommits_ChangeProposals_ProposalId" FOREIGN KEY ("ProposalId") REFERENCES "ChangeProposals" ("ProposalId")
);
CREATE TABLE "PipelineRuns" (
    "PipelineRunId" text COLLATE NOCASE NOT NULL,
    "TenantId" text NOT NULL,
    "ProjectId" text NOT NULL,
    "System" int NOT NULL,
    "ExternalRunRef" text NOT NULL,
    "DefinitionRef" text NOT NULL,
    "ProposalId" text COLLATE NOCASE,
    "Commit" text NOT NULL,
    "State" int NOT NULL,
    "StagesJson" text NOT NULL,
    "StartedAt" text NOT NULL,
    "CompletedAt" text,
    CONSTRAINT "PK_PipelineRuns" PRIMARY KEY ("PipelineRunId"),
    CONSTRAINT "FK_PipelineRuns_ChangeProposals_ProposalId" FOREIGN KEY ("ProposalId") REFERENCES "ChangeProposals" ("ProposalId")
);
CREATE UNIQUE INDEX "UX_PipelineRuns_External" ON "PipelineRuns" ("TenantId", "System", "ExternalRunRef");
CREATE INDEX "IX_PipelineRuns_Commit" ON "PipelineRuns" ("Commit");
CREATE TABLE "PipelineResults" (
    "PipelineRunId" text COLLATE NOCASE NOT NULL,
    "Kind" int NOT NULL,
    "TenantId" text NOT NULL,
    "Passed" boolean NOT NULL,
    "SummaryJson" text NOT NULL,
    "ArtifactRef" text,
    CONSTRAINT "PK_PipelineResults" PRIMARY KEY ("PipelineRunId", "Kind"),
    CONSTRAINT "FK_PipelineResults_PipelineRuns_PipelineRunId" FOREIGN KEY ("PipelineRunId") REFERENCES "PipelineRuns" ("PipelineRunId")
);
