/** Redocly's lint, through the library behind its command, which has no telemetry or update check. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { lint, loadConfig } from "@redocly/openapi-core";

test("openapi.yaml passes Redocly's lint", async () => {
  const config = await loadConfig({ configPath: "redocly.yaml" });
  const problems = await lint({ ref: "openapi.yaml", config });
  assert.deepEqual(
    problems.map(({ ruleId, location, message }) => `${ruleId} at ${location[0].pointer}: ${message}`),
    [],
  );
});
