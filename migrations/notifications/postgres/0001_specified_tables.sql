-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

;
