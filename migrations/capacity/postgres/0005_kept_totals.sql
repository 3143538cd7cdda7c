-- Translated from ../sqlserver/0005_kept_totals.sql by `make generate`. Do not edit.

ALTER TABLE "CapacityCounters" ADD "TotalsJson" text COLLATE "C";
