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
      responses:
        "200":
          description: The questions.
          content:
            application/json:
              schema: { $ref: "schema/sessions.json#/$defs/questions" }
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
