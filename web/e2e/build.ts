import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    programs: { rungraph: string };
    scratch: string;
  }
}

/** Builds the programs that the tests run. rungraph serves the dist that it was built with. */
export default function build(project: TestProject) {
  const scratch = mkdtempSync(join(tmpdir(), "rungraph-e2e-"));
  const goBuild = (source: string, name: string) => {
    const program = join(scratch, name);
    execFileSync("go", ["build", "-o", program, source], { cwd: "..", stdio: "inherit" });
    return program;
  };
  const given = process.env.RUNGRAPH_BINARY;
  project.provide("scratch", scratch);
  project.provide("programs", {
    rungraph: given ? resolve(given) : goBuild(".", "rungraph"),
  });
  return () => rmSync(scratch, { recursive: true });
}
