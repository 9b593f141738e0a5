/** The main job, through a client whose types are generated from openapi.yaml. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import createClient from "openapi-fetch";
import { Daemon } from "../browser/rig.js";
import type { components, paths } from "./api.js";

type Schemas = components["schemas"];

const CLINIC = readFileSync("examples/clinic.csv", "utf8");
const TRUTH = readFileSync("examples/clinic.bif", "utf8");
const asText = (type: string) => ({ bodySerializer: String, headers: { "Content-Type": type } });
const at = (id: string) => ({ path: { id } });

async function connect(context: TestContext) {
  const daemon = await new Daemon().start();
  context.after(() => daemon.remove());
  return createClient<paths>({ baseUrl: daemon.url });
}

async function ok<Data>(call: Promise<{ data?: Data; error?: Schemas["Problem"] }>) {
  const { data, error } = await call;
  assert.ok(data, error?.detail);
  return data;
}

/** Narrows a reply that could also be a job or another format, by a member that only it has. */
function having<Reply, Key extends string>(key: Key, reply: Reply) {
  assert.ok(reply instanceof Object && key in reply, `no ${key} in ${JSON.stringify(reply)}`);
  return reply as Extract<Reply, Record<Key, unknown>>;
}

function findingOn([from, to]: string[], truth: Schemas["Graph"]): Schemas["NewReport"]["finding"] {
  const has = (u: string, v: string) => truth.directed.some((edge) => edge[0] === u && edge[1] === v);
  return has(from, to) ? "forward" : has(to, from) ? "backward" : "absent";
}

test("a table and a few answers give the true graph, and a prediction", async (context) => {
  const pogd = await connect(context);
  const params = { query: { format: "bif" } } as const;
  const imported = await ok(pogd.POST("/v1/networks", { params, body: TRUTH, ...asText("text/plain") }));
  const truth = having("graph", imported);

  const { id: dataset, rows } = await ok(pogd.POST("/v1/datasets", { body: CLINIC, ...asText("text/csv") }));
  assert.equal(rows, 2000);

  const learned = having("pog", await ok(pogd.POST("/v1/learn", { body: { dataset } })));
  const compared = await ok(
    pogd.POST("/v1/graphs/compare", { body: { graph: learned.pog, truth: truth.graph } }),
  );
  assert.equal(having("shd", compared).shd, 0);

  let state = having("posterior", await ok(pogd.POST("/v1/sessions", { body: { dataset } })));
  const session = at(state.id);
  assert.notDeepEqual(state.pog.undirected, []);
  while (state.next.between) {
    const body = { between: state.next.between, finding: findingOn(state.next.between, truth.graph) };
    state = await ok(pogd.POST("/v1/sessions/{id}/evidence", { params: session, body }));
  }
  assert.deepEqual(state.pog, truth.graph);

  for (let attempt = 0; attempt < 2; attempt++) {
    const params = { ...session, header: { "Idempotency-Key": "visit-2001" } };
    const body = { Salt: "high", Stroke: null };
    assert.equal((await ok(pogd.POST("/v1/sessions/{id}/observations", { params, body }))).rows, 2001);
  }

  const body: Schemas["Query"] = { targets: ["Hypertension"], given: { Snoring: "yes" } };
  const [estimate, actual] = [
    await ok(pogd.POST("/v1/sessions/{id}/query", { params: session, body })),
    await ok(pogd.POST("/v1/networks/{id}/query", { params: at(truth.id), body })),
  ].map((reply) => having("method", reply).marginals?.Hypertension.yes ?? NaN);
  assert.ok(Math.abs(estimate - actual) < 0.05, `${estimate} against ${actual}`);
});

test("treatments, jobs and errors are typed too", async (context) => {
  const pogd = await connect(context);
  const { id } = await ok(pogd.POST("/v1/datasets", { body: { rows: [{ A: "Y" }, { A: "no" }] } }));
  const body = { variables: [{ name: "A", aliases: { Y: "yes", refused: null } }] };
  const treated = await ok(pogd.PATCH("/v1/datasets/{id}", { params: at(id), body }));
  assert.deepEqual(treated.variables[0].states, ["no", "yes"]);

  const params = { header: { Prefer: "respond-async" } };
  let job = having("status", await ok(pogd.POST("/v1/learn", { params, body: { dataset: id } })));
  while (job.status === "queued" || job.status === "running") {
    await sleep(10);
    job = await ok(pogd.GET("/v1/jobs/{id}", { params: at(job.id) }));
  }
  assert.equal(job.status, "done");

  // @ts-expect-error The compiler refuses what the daemon does.
  const { error } = await pogd.POST("/v1/sessions", { body: { dataset: id, likelihood: "bde" } });
  assert.equal(error?.code, "invalid");
});
