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
      description: Seconds, of waiting and of work, after which the call fails with the code `time_limit`.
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
  /v1/datasets:
    get:
      operationId: listDatasets
      summary: List datasets, oldest first
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of datasets.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/page" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: createDataset
      summary: Upload a table, or declare one that starts empty
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/NewId"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Charset"
        - $ref: "#/components/parameters/Separator"
        - $ref: "#/components/parameters/Header"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/LastRow"
        - name: missing
          in: query
          description: The words that mean no value, separated by commas; empty for none.
          schema: { type: string, default: "NA,N/A,n/a,#N/A,NaN,nan,NULL,null,?,\\N,<NA>,NaT,#NULL!" }
        - name: case
          in: query
          description: Whether letter case tells states apart.
          schema: { $ref: "schema/datasets.json#/$defs/case" }
        - name: key
          in: query
          description: The column of a record's id, by which it can be corrected.
          schema: { type: string }
        - name: weight
          in: query
          description: The column that says how many times each row counts.
          schema: { type: string }
        - name: interventions
          in: query
          description: The column that names the variables set by intervention in each row.
          schema: { type: string }
        - name: use
          in: query
          description: The only columns to learn from, separated by commas.
          schema: { type: string }
        - name: ignore
          in: query
          description: Columns to store and leave out of learning.
          schema: { type: string }
        - name: category
          in: query
          description: Columns whose values are all states, never cut into bins.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/datasets.json#/$defs/create" }
          text/csv:
            schema: { type: string }
          application/x-ndjson:
            schema: { type: string }
      responses:
        "201":
          description: The dataset, with what was made of each column.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/dataset" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getDataset
      summary: A dataset and its variables
      tags: [Datasets]
      responses:
        "200":
          description: The dataset.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/dataset" }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      operationId: treatDataset
      summary: Change how columns are treated
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/datasets.json#/$defs/patch" }
      responses:
        "200":
          description: The dataset.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/dataset" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteDataset
      summary: Erase a dataset that nothing uses
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}/rows:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: exportRows
      summary: Every row as it was sent, in order of arrival
      tags: [Datasets]
      parameters:
        - name: bom
          in: query
          description: Start with the byte order mark by which Excel knows UTF-8.
          schema: { type: boolean, default: false }
      responses:
        "200":
          description: CSV that is safe to open in a spreadsheet.
          content:
            text/csv:
              schema: { type: string }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: appendRows
      summary: Add rows, as one batch
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Charset"
        - $ref: "#/components/parameters/Separator"
        - $ref: "#/components/parameters/Header"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/LastRow"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/datasets.json#/$defs/rows" }
          text/csv:
            schema: { type: string }
          application/x-ndjson:
            schema: { type: string }
      responses:
        "200":
          description: The batch.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/appended" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}/rows/{key}:
    parameters:
      - $ref: "#/components/parameters/Id"
      - { name: key, in: path, required: true, schema: { type: string } }
    get:
      operationId: getRow
      summary: The row with this key
      tags: [Datasets]
      responses:
        "200":
          description: The row.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/stored_row" }
        default: { $ref: "#/components/responses/Problem" }
    put:
      operationId: replaceRow
      summary: Replace a row, and erase its old values
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Charset"
        - $ref: "#/components/parameters/Separator"
        - $ref: "#/components/parameters/Header"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/LastRow"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/datasets.json#/$defs/row" }
          text/csv:
            schema: { type: string }
          application/x-ndjson:
            schema: { type: string }
      responses:
        "200":
          description: It is replaced.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/replaced" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteRow
      summary: Erase a row
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}/batches:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: listBatches
      summary: List the batches that brought its rows, oldest first
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of batches.
          content:
            application/json:
              schema: { $ref: "schema/datasets.json#/$defs/batches" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/datasets/{id}/batches/{batch}:
    parameters:
      - $ref: "#/components/parameters/Id"
      - { name: batch, in: path, required: true, schema: { type: integer } }
    delete:
      operationId: withdrawBatch
      summary: Erase a batch's rows
      tags: [Datasets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions:
    post:
      operationId: createSession
      summary: Start a session
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/NewId"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/sessions.json#/$defs/create" }
      responses:
        "201":
          description: Its first state.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/state" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listSessions
      summary: List sessions, oldest first
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of sessions.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/page" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getSession
      summary: A session's state
      tags: [Sessions]
      responses:
        "200":
          description: The session's state.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/state" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteSession
      summary: Delete a session, its reports and the sets that it made
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/settings:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getSessionSettings
      summary: The fields that it was made with
      tags: [Sessions]
      responses:
        "200":
          description: Its fields, less the two ids, with the defaults filled in.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/create" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/observations:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: addObservations
      summary: Append rows to the session's dataset
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Charset"
        - $ref: "#/components/parameters/Separator"
        - $ref: "#/components/parameters/Header"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/LastRow"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/datasets.json#/$defs/rows" }
          text/csv:
            schema: { type: string }
          application/x-ndjson:
            schema: { type: string }
      responses:
        "200":
          description: The state, with the rows' `batch`.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/state" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/evidence:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: addEvidence
      summary: Report on one pair of variables, or on several
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/sessions.json#/$defs/evidence" }
      responses:
        "200":
          description: The state, with the number of the last `report`.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/state" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listEvidence
      summary: The log of reports, oldest first
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of the log.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/reports" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/evidence/{number}:
    parameters:
      - $ref: "#/components/parameters/Id"
      - { name: number, in: path, required: true, schema: { type: integer, minimum: 1 } }
    get:
      operationId: getReport
      summary: One report
      tags: [Sessions]
      responses:
        "200":
          description: The report.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/report" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: withdrawReport
      summary: Withdraw a report; the one that it replaced stands again
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200":
          description: The session's state.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/state" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/events:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: streamSession
      summary: The state now, and again after each change
      tags: [Sessions]
      responses:
        "200":
          description: Server-sent events. Each one's data is a state, and its id the version.
          content:
            text/event-stream: { schema: { type: string } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/candidates:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: listSessionCandidates
      summary: The candidates with their scores, the most probable first
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of candidates.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/candidates" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/questions:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: listQuestions
      summary: The open questions, and what each answer is worth
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      responses:
        "200":
          description: The questions.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/questions" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/history:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getSessionHistory
      summary: The top candidates' probabilities as rows and reports arrived
      tags: [Sessions]
      parameters:
        - name: top
          in: query
          description: How many candidates to follow.
          schema: { type: integer, minimum: 1, maximum: 50, default: 5 }
        - name: points
          in: query
          description: The most points for rows, and the most for reports.
          schema: { type: integer, minimum: 1, maximum: 500, default: 50 }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      responses:
        "200":
          description: The history.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/history" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/check:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: checkSession
      summary: Wait for the check for a better graph, if one is due
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      responses:
        "200":
          description: The session's state.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/state" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/renew:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: renewSession
      summary: Make new candidates from the present rows and reports
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      responses:
        "200":
          description: The session's state.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/state" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/renewals:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: listRenewals
      summary: The sets that it has moved to, oldest first
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of renewals.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/renewals" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/candidate-sets:
    post:
      operationId: createCandidateSet
      summary: Make a set from a list, a pog or a dataset
      tags: [Candidate sets]
      parameters:
        - $ref: "#/components/parameters/NewId"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/candidate_sets.json#/$defs/create" }
      responses:
        "201":
          description: The set, with its first 1,000 candidates.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "schema/candidate_sets.json#/$defs/set" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listCandidateSets
      summary: List candidate sets, oldest first
      tags: [Candidate sets]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of sets, without their candidates.
          content:
            application/json:
              schema: { $ref: "schema/candidate_sets.json#/$defs/page" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/candidate-sets/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getCandidateSet
      summary: A set, with a page of its candidates
      tags: [Candidate sets]
      parameters:
        - name: limit
          in: query
          description: The most candidates on the page.
          schema: { type: integer, minimum: 1, maximum: 1000, default: 1000 }
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: The set.
          content:
            application/json:
              schema: { $ref: "schema/candidate_sets.json#/$defs/set" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteCandidateSet
      summary: Delete a set that no session uses
      tags: [Candidate sets]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/candidate-sets/{id}/candidates/{index}:
    parameters:
      - $ref: "#/components/parameters/Id"
      - { name: index, in: path, required: true, schema: { type: integer, minimum: 0 } }
    get:
      operationId: getCandidate
      summary: One candidate, by its position from 0
      tags: [Candidate sets]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      responses:
        "200":
          description: The candidate.
          content:
            application/json:
              schema: { $ref: "schema/candidate_sets.json#/$defs/candidate" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/policies:
    post:
      operationId: solvePolicy
      summary: Solve a session's policy ahead of time
      description: >-
        Takes a session's fields, and stores the advice for the likeliest first answers of such a
        session. A repeat adds to the same policy, and answers with `cached` true.
      tags: [Policies]
      parameters:
        - $ref: "#/components/parameters/NewId"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/sessions.json#/$defs/create" }
      responses:
        "201":
          description: The policy.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "schema/policies.json#/$defs/policy" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listPolicies
      summary: List the cached policies, oldest first
      tags: [Policies]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of policies.
          content:
            application/json:
              schema: { $ref: "schema/policies.json#/$defs/page" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/policies/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getPolicy
      summary: A cached policy
      tags: [Policies]
      responses:
        "200":
          description: The policy.
          content:
            application/json:
              schema: { $ref: "schema/policies.json#/$defs/policy" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deletePolicy
      summary: Drop a policy from the cache
      description: Sessions that use it are not affected, and solve it again when they need to.
      tags: [Policies]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/learn:
    post:
      operationId: learn
      summary: Learn a structure from a dataset's rows alone
      tags: [Learning]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with one graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - name: graph
          in: query
          description: Answers with this graph alone. With a format it is `pog` if left out, or `dag` for `model`.
          schema: { enum: [pog, dag, consensus] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/learn.json#/$defs/request" }
      responses:
        "200":
          description: What was learned.
          content:
            application/json:
              schema: { $ref: "schema/learn.json#/$defs/reply" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/convert:
    post:
      operationId: convertGraph
      summary: A graph in another format, or as a picture
      tags: [Graphs]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/convert_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The same graph.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/graph" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/pog:
    post:
      operationId: getPog
      summary: The pog of a graph's equivalence class, under any knowledge
      tags: [Graphs]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/pog_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The pog.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/pog" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/close:
    post:
      operationId: closePog
      summary: Close a pog under Meek's rules
      tags: [Graphs]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/pog_only_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The closed pog.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/closed" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/dag:
    post:
      operationId: extendPog
      summary: One DAG of a pog
      tags: [Graphs]
      parameters:
        - name: format
          in: query
          description: Any but `json` answers with the graph alone. Left out, Accept decides.
          schema: { enum: [json, model, csv, dot, svg] }
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/pog_only_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The DAG.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/dag" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/dags:
    post:
      operationId: listDags
      summary: Count, list and sample a pog's DAGs
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/dags_request" }
          text/plain:
            schema: { type: string, description: The graph alone as a model string or an edge CSV. }
      responses:
        "200":
          description: The count and the DAGs.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/dags" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/separation:
    post:
      operationId: testSeparation
      summary: Whether given nodes separate two sets
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/separation_request" }
      responses:
        "200":
          description: The answer, with an active trail if there is one.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/separation" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/blanket:
    post:
      operationId: getBlanket
      summary: A node's Markov blanket
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/blanket_request" }
      responses:
        "200":
          description: The blanket and its parts.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/blanket" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/compare:
    post:
      operationId: compareGraphs
      summary: Compare a graph with the truth
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/compare_request" }
      responses:
        "200":
          description: The figures, and the edges behind each.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/comparison" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/graphs/score:
    post:
      operationId: scoreGraph
      summary: A graph's score on a dataset
      tags: [Graphs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "schema/graphs.json#/$defs/score_request" }
      responses:
        "200":
          description: The score.
          content:
            application/json:
              schema: { $ref: "schema/graphs.json#/$defs/score" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/networks:
    post:
      operationId: createNetwork
      summary: Fit a network to a dataset, or import one
      tags: [Networks]
      parameters:
        - name: format
          in: query
          description: Of the body.
          schema: { enum: [json, bif, net], default: json }
        - $ref: "#/components/parameters/NewId"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "schema/networks.json#/$defs/fit"
                - $ref: "schema/networks.json#/$defs/import"
          text/plain:
            schema: { type: string, description: A BIF or Hugin NET file. }
      responses:
        "201":
          description: The network.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/network" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listNetworks
      summary: List networks, oldest first
      tags: [Networks]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of networks, without their tables.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/page" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/networks/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getNetwork
      summary: A network, or its graph alone
      tags: [Networks]
      parameters:
        - name: format
          in: query
          description: The first three hold the network, and the rest its graph alone.
          schema: { enum: [json, bif, net, model, csv, dot, svg], default: json }
      responses:
        "200":
          description: The network.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/network" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteNetwork
      summary: Delete a network
      tags: [Networks]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { description: It is gone. }
        default: { $ref: "#/components/responses/Problem" }
  /v1/networks/{id}/query:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: queryNetwork
      summary: Probabilities for one case or a batch
      tags: [Networks]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        content:
          application/json:
            schema: { $ref: "schema/networks.json#/$defs/query" }
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/answers" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/networks/{id}/sample:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: sampleNetwork
      summary: Draw rows
      tags: [Networks]
      requestBody:
        content:
          application/json:
            schema: { $ref: "schema/networks.json#/$defs/sample" }
      responses:
        "200":
          description: A header and the rows, sent as they are drawn.
          content:
            text/csv: { schema: { type: string } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/networks/{id}/log-likelihood:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: weighDataset
      summary: The log-likelihood of a dataset
      tags: [Networks]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        content:
          application/json:
            schema: { $ref: "schema/networks.json#/$defs/held_out" }
      responses:
        "200":
          description: The natural logarithm.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/log_likelihood" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/query:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: querySession
      summary: Probabilities averaged over a session's candidates
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        content:
          application/json:
            schema: { $ref: "schema/networks.json#/$defs/query" }
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/answers" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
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
  /:
    get:
      operationId: getDashboard
      summary: The dashboard's page
      tags: [Dashboard]
      security: []
      responses:
        "200":
          description: The page, under a strict Content-Security-Policy.
          content:
            text/html: {}
        default: { $ref: "#/components/responses/Problem" }
  /web/{folder}/{file}:
    get:
      operationId: getDashboardFile
      summary: One of the dashboard's modules, style sheets and pictures
      tags: [Dashboard]
      security: []
      parameters:
        - { name: folder, in: path, required: true, schema: { type: string } }
        - { name: file, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The file.
          content:
            text/javascript: {}
            text/css: {}
            image/svg+xml: {}
        default: { $ref: "#/components/responses/Problem" }
  /examples/{file}:
    get:
      operationId: getExample
      summary: The synthetic table that the dashboard offers as its example
      tags: [Dashboard]
      security: []
      parameters:
        - { name: file, in: path, required: true, schema: { enum: [clinic.csv] } }
      responses:
        "200":
          description: The table.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
