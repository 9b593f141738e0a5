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
