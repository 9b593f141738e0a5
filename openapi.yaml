openapi: 3.1.0
info:
  title: pogd
  version: 0.1.0
  summary: Learns the structure of Bayesian networks as evidence arrives.
  description: |
    An unknown field or query parameter is an error. Every write is all or nothing, and on disk
    before its reply. Any body may be sent with `Content-Encoding: gzip`. Logarithms are natural,
    and a higher score is better.
servers:
  - url: /
security:
  - {}
  - token: []
tags:
  - name: Datasets
    description: Tables of rows, and how each column becomes a variable.
  - name: Learning
    description: A structure from a dataset's rows alone.
  - name: Candidate sets
    description: The DAGs that a session chooses among, with their priors.
  - name: Sessions
    description: A posterior over candidates that follows rows and reports, and says what to ask next.
  - name: Policies
    description: The cached plans by which sessions choose a question or stop.
  - name: Networks
    description: DAGs with tables of probabilities, to query, sample and export.
  - name: Graphs
    description: Tools that compute on the graph that is sent, and store nothing.
  - name: Jobs
    description: "Long work that was sent with `Prefer: respond-async`."
  - name: Operations
    description: Health, metrics, and the files that the daemon serves.
components:
  # Names for generated clients.
  schemas:
    Problem: { $ref: "schema/common.json#/$defs/problem" }
    Graph: { $ref: "schema/graphs.json#/$defs/graph" }
    GraphInput: { $ref: "schema/graphs.json#/$defs/graph_in" }
    NewDataset: { $ref: "schema/datasets.json#/$defs/create" }
    Dataset: { $ref: "schema/datasets.json#/$defs/dataset" }
    DatasetPage: { $ref: "schema/datasets.json#/$defs/page" }
    Row: { $ref: "schema/datasets.json#/$defs/row" }
    LearnRequest: { $ref: "schema/learn.json#/$defs/request" }
    LearnResult: { $ref: "schema/learn.json#/$defs/result" }
    NewCandidateSet: { $ref: "schema/candidate_sets.json#/$defs/create" }
    CandidateSet: { $ref: "schema/candidate_sets.json#/$defs/set" }
    CandidateSetPage: { $ref: "schema/candidate_sets.json#/$defs/page" }
    NewSession: { $ref: "schema/sessions.json#/$defs/create" }
    Session: { $ref: "schema/sessions.json#/$defs/state" }
    SessionPage: { $ref: "schema/sessions.json#/$defs/page" }
    NewReport: { $ref: "schema/sessions.json#/$defs/report_request" }
    Report: { $ref: "schema/sessions.json#/$defs/report" }
    Policy: { $ref: "schema/policies.json#/$defs/policy" }
    PolicyPage: { $ref: "schema/policies.json#/$defs/page" }
    Network: { $ref: "schema/networks.json#/$defs/network" }
    NetworkPage: { $ref: "schema/networks.json#/$defs/page" }
    Query: { $ref: "schema/networks.json#/$defs/query" }
    Answers: { $ref: "schema/networks.json#/$defs/answers" }
    Job: { $ref: "schema/jobs.json#/$defs/job" }
    JobPage: { $ref: "schema/jobs.json#/$defs/page" }
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed when the daemon runs with `--token-file`.
  parameters:
    Id:
      name: id
      in: path
      required: true
      schema: { $ref: "schema/common.json#/$defs/id" }
    NewId:
      name: id
      in: query
      description: The id to give it. A random one if left out; 409 if it is taken.
      schema: { $ref: "schema/common.json#/$defs/id" }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        A repeat within a week changes nothing and answers with the same ids. The same key on
        another request is a 422.
      schema: { type: string, minLength: 1, maxLength: 255 }
    Limit:
      name: limit
      in: query
      description: The most items on a page.
      schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
    After:
      name: after
      in: query
      description: The `next` of the page before.
      schema: { type: integer, minimum: 0 }
    Prefer:
      name: Prefer
      in: header
      description: "`respond-async` answers 202 with a job."
      schema: { type: string }
    TimeLimit:
      name: time_limit
      in: query
      description: Seconds of work after which the call fails with the code `time_limit`.
      schema: { type: number, exclusiveMinimum: 0 }
    Charset:
      name: charset
      in: query
      description: >-
        The rows' encoding, by any name that iconv knows. If left out it is UTF-8 or, for a CSV,
        that of the dataset's first upload.
      schema: { type: string }
    Separator:
      name: separator
      in: query
      description: What separates a CSV's fields.
      schema: { enum: [auto, comma, semicolon, tab, bar], default: auto }
    Header:
      name: header
      in: query
      description: The line of a CSV's header. If left out, it is the first below any title.
      schema: { type: integer, minimum: 1, maximum: 1000 }
    Decimal:
      name: decimal
      in: query
      description: The decimal mark. Naming it also reads thousands separators.
      schema: { enum: [auto, point, comma], default: auto }
    LastRow:
      name: last_row
      in: query
      description: "`keep` accepts a CSV's last row even if it looks like totals or a note."
      schema: { enum: [check, keep], default: check }
  headers:
    Location:
      description: The path of what was made.
      schema: { type: string }
  responses:
    Problem:
      description: An error. Its `detail` names the place and the cause.
      content:
        application/problem+json:
          schema: { $ref: "schema/common.json#/$defs/problem" }
    Job:
      description: The job.
      content:
        application/json:
          schema: { $ref: "schema/jobs.json#/$defs/job" }
    Deleted:
      description: It is deleted.
    Healthy:
      description: All is well.
      content:
        application/json:
          schema: { $ref: "schema/common.json#/$defs/health" }
paths:
  /v1/jobs:
    get:
      operationId: listJobs
      summary: List jobs, oldest first
      tags: [Jobs]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of jobs.
          content:
            application/json:
              schema: { $ref: "schema/jobs.json#/$defs/page" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/jobs/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getJob
      summary: A job's status, progress and result
      tags: [Jobs]
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteJob
      summary: Cancel an unfinished job, or delete one that has ended
      tags: [Jobs]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200": { $ref: "#/components/responses/Job" }
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/jobs/{id}/result:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getJobResult
      summary: The reply that the job's call would have got, in its own format
      tags: [Jobs]
      responses:
        "200":
          description: The reply.
          content:
            "*/*": {}
        default: { $ref: "#/components/responses/Problem" }
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the daemon is running
      tags: [Operations]
      security: []
      responses:
        "200": { $ref: "#/components/responses/Healthy" }
        default: { $ref: "#/components/responses/Problem" }
  /readyz:
    get:
      operationId: getReadiness
      summary: Whether it can take writes; 503 while the database fails
      tags: [Operations]
      security: []
      responses:
        "200": { $ref: "#/components/responses/Healthy" }
        default: { $ref: "#/components/responses/Problem" }
  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics for Prometheus
      tags: [Operations]
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: { type: string }
        default: { $ref: "#/components/responses/Problem" }
  /openapi.yaml:
    get:
      operationId: getOpenApi
      summary: This document
      tags: [Operations]
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml: { schema: { type: string } }
        default: { $ref: "#/components/responses/Problem" }
  /schema/{file}:
    get:
      operationId: getSchema
      summary: A JSON Schema that this document refers to
      tags: [Operations]
      parameters:
        - { name: file, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: JSON Schema 2020-12.
          content:
            application/json:
              schema: { type: object, additionalProperties: true }
        default: { $ref: "#/components/responses/Problem" }
