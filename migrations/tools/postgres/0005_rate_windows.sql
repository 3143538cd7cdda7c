-- Translated from ../sqlserver/0005_rate_windows.sql by `make generate`. Do not edit.

CREATE TABLE "ToolRateWindows" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ToolKey" varchar(80) COLLATE "C" NOT NULL,
    "WindowKey" varchar(100) COLLATE "C" NOT NULL,
    "Since" timestamptz NOT NULL,
    "Calls" integer NOT NULL,
    CONSTRAINT "PK_ToolRateWindows" PRIMARY KEY ("TenantId", "ToolKey", "WindowKey")
);
