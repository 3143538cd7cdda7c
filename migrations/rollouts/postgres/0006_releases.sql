-- Translated from ../sqlserver/0006_releases.sql by `make generate`. Do not edit.

ALTER TABLE "RolloutStatuses" ADD "JudgeAt" timestamptz;
ALTER TABLE "RolloutStatuses" ADD "Unjudged" varchar(1000) COLLATE "C";
CREATE INDEX "IX_RolloutStatuses_Judge" ON "RolloutStatuses" ("JudgeAt", "TenantId");
CREATE TABLE "RolloutProductGates" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ProductId" varchar(128) COLLATE "C" NOT NULL,
    "GatesJson" varchar(1000) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_RolloutProductGates" PRIMARY KEY ("TenantId", "ProductId")
);
CREATE TABLE "RolloutChanges" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RolloutId" uuid NOT NULL,
    "Commit" varchar(64) COLLATE "C" NOT NULL,
    "Position" integer NOT NULL,
    "Listed" boolean NOT NULL,
    "ProposalId" uuid,
    "RunId" uuid,
    "ProjectId" varchar(64) COLLATE "C",
    CONSTRAINT "PK_RolloutChanges" PRIMARY KEY ("TenantId", "RolloutId", "Commit")
);
CREATE INDEX "IX_RolloutChanges_Commit" ON "RolloutChanges" ("TenantId", "Commit");
CREATE INDEX "IX_RolloutChanges_Proposal" ON "RolloutChanges" ("TenantId", "ProposalId");
CREATE INDEX "IX_RolloutChanges_Run" ON "RolloutChanges" ("TenantId", "RunId");
CREATE TABLE "RolloutMakers" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RolloutId" uuid NOT NULL,
    "Maker" varchar(270) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_RolloutMakers" PRIMARY KEY ("TenantId", "RolloutId", "Maker")
);
CREATE INDEX "IX_RolloutMakers_Maker" ON "RolloutMakers" ("TenantId", "Maker", "RolloutId");
CREATE TABLE "RolloutDossiers" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RolloutId" uuid NOT NULL,
    "Revision" integer NOT NULL,
    "Attests" boolean NOT NULL,
    "DueAt" timestamptz,
    "GatesJson" text COLLATE "C",
    "OverridesJson" text COLLATE "C",
    CONSTRAINT "PK_RolloutDossiers" PRIMARY KEY ("TenantId", "RolloutId")
);
CREATE INDEX "IX_RolloutDossiers_Due" ON "RolloutDossiers" ("DueAt", "TenantId");
INSERT INTO "RolloutDossiers" ("TenantId", "RolloutId", "Revision", "Attests", "DueAt")
SELECT "TenantId", "RolloutId", 0, '0', "StartedAt" FROM "Rollouts" WHERE "SourceRunId" IS NOT NULL;
CREATE TABLE "RolloutEvidences" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RolloutId" uuid NOT NULL,
    "LineageJson" text COLLATE "C",
    "EnvelopeJson" text COLLATE "C",
    "SignedAt" timestamptz,
    CONSTRAINT "PK_RolloutEvidences" PRIMARY KEY ("TenantId", "RolloutId")
);
CREATE TABLE "RolloutEvidenceKeys" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "KeyId" varchar(64) COLLATE "C" NOT NULL,
    "PublicKeyPem" varchar(1000) COLLATE "C" NOT NULL,
    "SealedKey" varchar(1000) COLLATE "C" NOT NULL,
    "CreatedAt" timestamptz NOT NULL,
    CONSTRAINT "PK_RolloutEvidenceKeys" PRIMARY KEY ("TenantId", "KeyId")
);
CREATE INDEX "IX_RolloutStatuses_Undoes" ON "RolloutStatuses" ("TenantId", "UndoesRolloutId");
